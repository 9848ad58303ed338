// The ids of this document's elements. Rust turns them into the session's ids.

import { elementAt, flatClosest } from "./flat-tree.js";

/** @import { UiNode } from "./walk/node.js" */

/** Each element's ids: its own, then those of its runs of text. @type {WeakMap<Element, number[]>} */
const ids = new WeakMap();
/** How many ids have been given out. */
export let idCount = 0;

/** The elements that a selector has matched, which the walk therefore reports. @type {WeakSet<Element>} */
export const matchedElements = new WeakSet();

/** The nodes of the last read. @type {Map<number, UiNode>} */
export const currentNodes = new Map();

/**
 * @param {Element} element
 * @param {number} run
 */
export function idOf(element, run = 0) {
  let own = ids.get(element);
  if (!own) ids.set(element, (own = []));
  return (own[run] ??= idCount++);
}

/** @param {Element} element */
export function reportedId(element) {
  return ids.get(element)?.find((id) => currentNodes.has(id)) ?? null;
}

/**
 * Moves a node whose element was re-rendered to its replacement: the same thing, in the same place and the same row.
 * @param {UiNode} node
 */
export function followReplacement(node) {
  const old = node.element;
  if (old.isConnected || node.standIn !== old) return;
  const { left, top, right, bottom } = node.edges;
  /** @param {Element} element */
  const rowOf = (element) => flatClosest(element, (above) => above.textContent !== element.textContent);
  const isReplacement = (/** @type {Element} */ element) =>
    element.localName === old.localName && element.id === old.id && element.textContent === old.textContent;
  const found = flatClosest(elementAt((left + right) / 2, (top + bottom) / 2), isReplacement);
  const row = old.id ? null : rowOf(old);
  if (!found || (row && row.textContent !== rowOf(found)?.textContent)) return;
  [node.element, node.standIn, node.span] = [found, found, null];
}

/** Rust looks for this message. */
const STALE = "foveal: stale element";

/** @param {number} id */
export function nodeFor(id) {
  const node = currentNodes.get(id);
  if (!node?.element.isConnected) throw new Error(STALE);
  return node;
}

/**
 * Like `nodeFor`, but follows a re-rendered element to its replacement, which suits the pointer.
 * @param {number} id
 */
export function targetFor(id) {
  const node = currentNodes.get(id);
  if (node) followReplacement(node);
  return nodeFor(id);
}

/** What the last selector matched, shown or not. @type {Map<number, Element>} */
export const lastMatches = new Map();

/** @param {number} id */
export function elementFor(id) {
  const matched = lastMatches.get(id);
  return matched?.isConnected ? matched : nodeFor(id).element;
}
