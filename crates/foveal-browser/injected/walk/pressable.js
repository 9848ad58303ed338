// Detects elements that respond to the pointer although they have no role.

import { withPointerListener } from "../hooks-channel.js";
import { areaOf } from "./clip.js";
import { FLOATING, PRESSABLE } from "./node.js";

/** @import { UiNode, Visit } from "./node.js" */

export const NO_HINT = 0;
/** A listener may be there for the element's descendants, so it counts only on something small and plain. */
const WEAK_HINT = 1;
const CURSOR_HINT = 2;

const HANDLER_ATTRIBUTES =
  "[onclick], [onmousedown], [onmouseup], [onpointerdown], [ondblclick], [oncontextmenu], [draggable=true]";
const TALLEST_ROW = 96;
const MOST_TEXTS = 8;
const WIDEST_STRIP = 16;

/** @param {Visit} visit */
export function hasPointerCursor(visit) {
  return (visit.hasPointerCursor ??= visit.style.cursor === "pointer");
}

/** @param {CSSStyleDeclaration} style */
export function letsPointerThrough(style) {
  return style.pointerEvents === "none" || /** @type {any} */ (style).interactivity === "inert";
}

/** @param {UiNode} node */
export function isInert({ standIn, visit }) {
  return letsPointerThrough(standIn === visit.element ? visit.style : getComputedStyle(standIn));
}

/** @param {Visit} visit */
export function pressableHint(visit) {
  const { element, parent, inControl, hasAttributes } = visit;
  if (!parent?.parent || element.localName === "label") return NO_HINT;
  const listens = withPointerListener.has(element) || (hasAttributes && element.matches(HANDLER_ATTRIBUTES));
  if (inControl) return listens ? WEAK_HINT : NO_HINT;
  if (hasPointerCursor(visit) && (!hasPointerCursor(parent) || listens || parent.delegates)) return CURSOR_HINT;
  const takesFocus = hasAttributes && Number(element.getAttribute("tabindex") ?? -1) >= 0;
  if (!listens && !takesFocus && !parent.delegates) return NO_HINT;
  return visit.style.cursor.endsWith("-resize") || /^(scrollbar|separator)$/.test(element.role ?? "")
    ? NO_HINT
    : WEAK_HINT;
}

/**
 * Whether an empty box has the shape of a scrollbar, its thumb or a splitter, and does not show the pointing hand.
 * @param {UiNode} node
 */
export function isStrip({ edges, visit }) {
  const sides = [edges.right - edges.left, edges.bottom - edges.top];
  return Math.min(...sides) <= WIDEST_STRIP && Math.max(...sides) >= 3 * WIDEST_STRIP && !hasPointerCursor(visit);
}

/**
 * Whether the element is a list of similar items, so that its listener or cursor is really meant for them.
 * @param {Element} element
 * @param {boolean} isInAList
 */
export function holdsItems(element, isInAList) {
  if (/^(ul|ol|table|tbody)$/.test(element.localName)) return true;
  const [first, second] = element.children;
  if (element.childElementCount < 3 || first.localName !== second.localName || first.className !== second.className)
    return false;
  const last = /** @type {Element} */ (element.lastElementChild);
  const isColumn = first.getBoundingClientRect().bottom <= second.getBoundingClientRect().top + 1;
  return (
    isColumn &&
    last.localName === first.localName &&
    (isInAList || withPointerListener.has(element)) &&
    first.getBoundingClientRect().height <= TALLEST_ROW
  );
}

/**
 * @param {UiNode[]} nodes
 * @param {{ texts: number, operables: number }} count
 */
function countContent(nodes, count) {
  for (const node of nodes) {
    if (count.texts + count.operables > 4 * MOST_TEXTS) break;
    if (node.isOperable) {
      count.operables++;
    } else if (!(node.flags & FLOATING && node.children.some((child) => child.flags & PRESSABLE))) {
      if (node.text) count.texts++;
      countContent(node.children, count);
    }
  }
  return count;
}

/**
 * Whether an element with this hint is pressable, given its size and its children.
 * @param {number} hint
 * @param {UiNode} node
 */
export function isPressable(hint, { edges, children }) {
  const { texts, operables } = countContent(children, { texts: 0, operables: 0 });
  const share = areaOf(edges) / (innerWidth * innerHeight);
  if (operables && !texts) return false;
  if (hint === CURSOR_HINT) return share < 0.5 || (texts > 0 && share < 0.85);
  if (operables)
    return edges.bottom - edges.top <= TALLEST_ROW && edges.right - edges.left > 4 * TALLEST_ROW && operables <= 4;
  return texts <= MOST_TEXTS && share < 0.25;
}
