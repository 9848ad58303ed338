// Caches what is known about an element, from one walk to the next.

export const NEVER_RENDERED = 1;
/** The element's children are not reported. */
export const LEAF = 1 << 1;
export const SCROLLS = 1 << 2;
export const MAY_HOST_ROOT = 1 << 3;
export const CUSTOM = 1 << 4;
/** Its children may have no box although their style gives them one. */
export const MAY_HIDE_CHILDREN = 1 << 5;

const HOST_TAGS = /^(div|span|p|section|article|aside|header|footer|main|nav|body|.*-.*)$/;
/** @type {(tags: string, traits: number) => [string, number][]} */
const having = (tags, traits) => tags.split(" ").map((tag) => [tag, traits]);
const TRAITS = new Map([
  ...having("script style head template noscript defs title desc rt rp", NEVER_RENDERED),
  ...having("input img canvas video audio iframe frame embed progress meter option", LEAF),
  ...having("textarea", LEAF | SCROLLS),
  ...having("details object select optgroup", MAY_HIDE_CHILDREN),
]);

/**
 * @typedef {object} ElementInfo
 * @property {string} tag
 * @property {number} traits
 * @property {CSSStyleDeclaration} style It is live, and costs more to make than to ask.
 * @property {import("./subtrees.js").Subtree | undefined} subtree What a walk has found in it.
 * @property {unknown} layout What, apart from their own sizes, the layout of the subtrees in it depends on.
 */

/** This world has its own object for each element, so the page sees nothing of this. */
const ELEMENT_INFO = Symbol();

/**
 * @param {Element & { [ELEMENT_INFO]?: ElementInfo }} element
 * @returns {ElementInfo}
 */
export function infoOf(element) {
  if (element[ELEMENT_INFO]) return element[ELEMENT_INFO];
  const tag = element.localName;
  let traits = TRAITS.get(tag) ?? (HOST_TAGS.test(tag) ? MAY_HOST_ROOT : 0);
  if (tag.includes("-")) traits |= CUSTOM | MAY_HIDE_CHILDREN;
  if (!(element instanceof HTMLElement)) traits |= MAY_HIDE_CHILDREN;
  return (element[ELEMENT_INFO] = {
    tag,
    traits,
    style: getComputedStyle(element),
    subtree: undefined,
    layout: undefined,
  });
}
