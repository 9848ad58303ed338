// Elements that may host a closed shadow root which came with the HTML. Rust looks into each of them once.

const MAY_HOST = /^(div|span|p|section|article|aside|header|footer|main|nav|.*-.*)$/;
const MOST_SUSPECTS = 300;

/** @type {WeakSet<Element>} */
const considered = new WeakSet();
/** @type {Element[]} */
export const suspects = [];
let suspectCount = 0;

/** @param {string} tag */
export function mayHost(tag) {
  return MAY_HOST.test(tag);
}

/**
 * A host shows as a custom element, as a box that is larger than the nothing in it, or by a child that names a slot.
 * @param {Element} element
 */
export function considerAsHost(element) {
  const first = element.firstElementChild;
  const isLikely = first ? first.slot !== "" : !element.firstChild || !element.textContent?.trim();
  if (!(isLikely || element.localName.includes("-")) || considered.has(element)) return;
  considered.add(element);
  if (suspectCount >= MOST_SUSPECTS) return;
  const { width, height } = element.getBoundingClientRect();
  if (width > 8 && height > 8) {
    suspects.push(element);
    suspectCount++;
  }
}
