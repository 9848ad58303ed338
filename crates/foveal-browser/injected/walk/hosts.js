// Collects elements that may host a declarative closed shadow root. Rust inspects each of them once.

const MOST_HOST_CANDIDATES = 300;

/** @type {WeakSet<Element>} */
const considered = new WeakSet();
/** @type {Element[]} */
export const hostCandidates = [];
let candidateCount = 0;

/**
 * A likely host is a custom element, an empty element that has a size, or one whose child names a slot.
 * @param {Element} element
 */
export function considerAsHost(element) {
  const first = element.firstElementChild;
  const isLikely = first ? first.slot !== "" : !element.firstChild || !element.textContent?.trim();
  if (!(isLikely || element.localName.includes("-")) || considered.has(element)) return;
  considered.add(element);
  if (candidateCount >= MOST_HOST_CANDIDATES) return;
  const { width, height } = element.getBoundingClientRect();
  if (width > 8 && height > 8) {
    hostCandidates.push(element);
    candidateCount++;
  }
}
