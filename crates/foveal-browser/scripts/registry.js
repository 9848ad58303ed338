// The ids of this document's elements. Rust turns them into the session's ids.

/** @typedef {import("./walk/node.js").UiNode} UiNode */

/** Each element's ids: its own, then those of its runs of text. @type {WeakMap<Element, number[]>} */
const ids = new WeakMap();
let issued = 0;

/** What a selector has asked for, and the walk therefore reports. @type {WeakSet<Element>} */
export const pinned = new WeakSet();

/** The nodes of the last read. @type {Map<number, UiNode>} */
export const current = new Map();

/**
 * @param {Element} element
 * @param {number} run
 */
export function idOf(element, run = 0) {
  let own = ids.get(element);
  if (!own) ids.set(element, (own = []));
  return (own[run] ??= issued++);
}

export function issuedCount() {
  return issued;
}

/** @param {Element} element */
export function reportedId(element) {
  return ids.get(element)?.find((id) => current.has(id)) ?? null;
}

/** Rust looks for this message. */
const STALE = "foveal: stale element";

/** @param {number} id */
export function nodeFor(id) {
  const node = current.get(id);
  if (!node?.element.isConnected) throw new Error(STALE);
  return node;
}
