// The text of a part of the page as one string, with the way back from an offset in it to a place in the document.

import { flatChildren } from "./flat-tree.js";
import { currentVisibility } from "./visibility/visibility.js";
import { LEAF, NEVER_RENDERED, infoOf } from "./walk/element-info.js";

/** @typedef {{ text: string, pieces: { node: Text, start: number }[] }} TextMap */

/** @param {string} display */
export const isInlineDisplay = (display) => /^(inline|contents|ruby)/.test(display);

/**
 * Returns the visible text nodes in an element, with null wherever a line ends between them.
 * @param {Element} element
 * @returns {(Text | null)[]}
 */
export function textNodesIn(element) {
  const { tag, traits, style } = infoOf(element);
  if (traits & (NEVER_RENDERED | LEAF) || tag === "select" || style.display === "none") return [];
  const inside = [...flatChildren(element)].flatMap((child) => {
    if (child instanceof Element) return textNodesIn(child);
    return child instanceof Text && (!child.data.trim() || currentVisibility().showsText(child)) ? [child] : [];
  });
  return tag !== "br" && isInlineDisplay(style.display) ? inside : [null, ...inside, null];
}

/**
 * @param {(Text | null)[]} nodes Null is a line break.
 * @returns {TextMap}
 */
export function textMapOf(nodes) {
  /** @type {TextMap} */
  const map = { text: "", pieces: [] };
  for (const node of nodes) {
    if (node) map.pieces.push({ node, start: map.text.length });
    map.text += node?.data ?? "\n";
  }
  return map;
}

/**
 * @param {TextMap} map It is not empty.
 * @param {number} start
 * @param {number} end
 */
export function rangeIn({ pieces }, start, end) {
  const range = new Range();
  const first = pieces.findLast((it) => it.start <= start) ?? pieces[0];
  const last = end > start ? (pieces.findLast((it) => it.start < end) ?? first) : first;
  range.setStart(first.node, Math.max(0, Math.min(start - first.start, first.node.length)));
  range.setEnd(last.node, Math.max(0, Math.min(end - last.start, last.node.length)));
  return range;
}
