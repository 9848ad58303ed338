// Words inside an element: where they are drawn, and how they are selected.

import { flatClosest } from "../flat-tree.js";
import { nodeFor } from "../registry.js";
import { rangeIn, textMapOf, textNodesIn } from "../text-map.js";
import { areaOf, edgesOf, overlap, viewportEdges } from "../walk/clip.js";
import { drawnTextNodes } from "../walk/editors.js";
import { ENTRY_EDITOR, SECRET } from "../walk/node.js";

/** @import { Edges, UiNode } from "../walk/node.js" */
/** @import { Intent } from "./aim.js" */

/** What a plain character of a name also stands for, as in `core::matching`. @type {Record<string, string>} */
const LOOKALIKES = { "-": "[\\p{Pd}−]", "'": "['‘’]", '"': '["“”]', " ": "\\s+" };

/**
 * Returns the field whose own value is the node's text, if there is one.
 * @param {UiNode} node
 */
function nativeField({ element, standIn }) {
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  return isField && element === standIn ? element : null;
}

/** @param {UiNode} node */
function textMapFor(node) {
  if (node.flags & ENTRY_EDITOR && node.standIn !== node.element) return textMapOf(drawnTextNodes(node.standIn));
  const nodes = textNodesIn(node.standIn);
  const [first, last] = (node.span ?? []).map((text) => nodes.indexOf(text));
  return textMapOf(first >= 0 && last >= 0 ? nodes.slice(first, last + 1) : nodes);
}

/**
 * Returns the start and the end of the best match of the words in a text.
 * @param {string} text
 * @param {string} words
 */
export function findWords(text, words) {
  const plain = words
    .trim()
    .replace(/\s+/g, " ")
    .replace(/[\p{Pd}−]/gu, "-");
  const pattern = Array.from(plain, (c) => LOOKALIKES[c] ?? c.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")).join("\u00ad?");
  const shapes = [`(?<=^[^\\S\\n]*)${pattern}(?=\\s*$)`, `(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])`, pattern];
  for (const shape of shapes) {
    const found = new RegExp(shape, "mu").exec(text) ?? new RegExp(shape, "imu").exec(text);
    if (found) return [found.index, found.index + found[0].length];
  }
  return null;
}

/**
 * Returns a box on a character of a field's value. The browser tells only which character is at a point, so this searches.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {number} offset
 * @returns {Edges[]}
 */
function boxInField(field, offset) {
  const { left, top, right, bottom } = overlap(edgesOf(field), viewportEdges());
  /** @type {(x: number, y: number) => number} */
  const offsetAt = (x, y) => {
    const caret = document.caretPositionFromPoint(x, y);
    return caret?.offsetNode === field ? caret.offset : NaN;
  };
  /** @type {(low: number, high: number, isPast: (at: number) => boolean) => number} */
  const bisect = (low, high, isPast) => {
    while (high - low > 1) [low, high] = isPast((low + high) / 2) ? [low, (low + high) / 2] : [(low + high) / 2, high];
    return high;
  };
  const [end, middle] = [left + field.clientWidth - 2, (top + bottom) / 2];
  if (offset < offsetAt(left + 3, top + 4) || offset > offsetAt(end, bottom - 4)) {
    const reaches = (/** @type {number} */ at) => ((field.scrollTop = at), offsetAt(end, middle) >= offset);
    field.scrollTop = bisect(0, field.scrollHeight, reaches);
  }
  const y =
    field instanceof HTMLInputElement ? middle : bisect(top + 2, bottom - 2, (at) => offsetAt(end, at) >= offset) + 4;
  const x = bisect(left + 2, right - 2, (at) => offsetAt(at, y) >= offset) + 2;
  return Math.abs(offsetAt(x, y) - offset) <= 1 ? [{ left: x - 1, top: y - 1, right: x + 1, bottom: y + 1 }] : [];
}

/**
 * Returns the boxes of the words or the caret position that the pointer is meant for, if the intent names one.
 * @param {UiNode} node
 * @param {Intent} intent
 * @returns {Edges[]}
 */
export function boxesOfWords(node, intent) {
  if (intent.intent === "caret") return caretBoxes(node, intent.offset);
  if (intent.intent !== "point" || !intent.words || node.flags & SECRET) return [];
  const isButton = node.role === "btn" && node.subrole !== "generic";
  const namesTheField = node.role !== "input" || findWords(`${node.label}\n${node.placeholder}`, intent.words);
  if (isButton || (node.value !== null && namesTheField)) return [];
  const field = nativeField(node);
  const map = field ? null : textMapFor(node);
  const found = findWords(map?.text ?? field?.value ?? "", intent.words);
  if (!found) return [];
  if (field) return boxInField(field, Math.floor((found[0] + found[1]) / 2));
  return map ? [...rangeIn(map, found[0], found[1]).getClientRects()].filter((box) => areaOf(box) > 0) : [];
}

/**
 * @param {UiNode} node
 * @param {number} offset
 * @returns {Edges[]}
 */
function caretBoxes(node, offset) {
  const map = textMapFor(node);
  if (!map.pieces.length) return [];
  const isAtAnEnd = (map.text[offset] ?? "\n") === "\n";
  const { left, top, right, bottom } = isAtAnEnd
    ? edgesOf(rangeIn(map, offset - 1, offset))
    : edgesOf(rangeIn(map, offset, offset + 1));
  const x = isAtAnEnd ? right - 1.5 : left + 1.5;
  return [{ left: x - 1, top, right: x + 1, bottom }];
}

/**
 * Returns the text in which `selectRange` counts.
 * @param {number} id
 */
export function selectableText(id) {
  const node = nodeFor(id);
  return node.flags & SECRET ? "" : (nativeField(node)?.value ?? textMapFor(node).text);
}

/**
 * @param {number} id
 * @param {number} start
 * @param {number} end
 * @returns {boolean} False for an editor that draws its own selection, which only the pointer can set.
 */
export function selectRange(id, start, end) {
  const node = nodeFor(id);
  const field = nativeField(node);
  if (field) {
    field.focus();
    // Email and number fields have no selection range, so the selection is moved as keys would move it.
    if (field.selectionStart !== null) field.setSelectionRange(start, end);
    else selectByCharacters(field, start, end);
    return true;
  }
  if (node.flags & ENTRY_EDITOR && node.standIn !== node.element) return false;
  const { startContainer, startOffset, endContainer, endOffset } = rangeIn(textMapFor(node), start, end);
  const holder = startContainer.parentElement;
  holder?.scrollIntoView({ block: "nearest", behavior: "instant" });
  const editor = flatClosest(holder, (it) => it.hasAttribute("contenteditable") && it.matches(":read-write"));
  if (editor instanceof HTMLElement) editor.focus({ preventScroll: true });
  // Keys such as Ctrl+C would go to a field that has the focus.
  else if (document.activeElement instanceof HTMLElement && document.activeElement.matches(":read-write"))
    document.activeElement.blur();
  window.focus();
  getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
  return true;
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {number} start
 * @param {number} end
 */
function selectByCharacters(field, start, end) {
  field.select();
  getSelection()?.modify("move", "backward", "documentboundary");
  for (let at = 0; at < end; at++) getSelection()?.modify(at < start ? "move" : "extend", "forward", "character");
}
