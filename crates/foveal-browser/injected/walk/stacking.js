// Paint order, worked out from the stacking rules. Hit tests cannot give it: inert content is invisible to them.

import { elementAt, flatContains } from "../flat-tree.js";

/** @import { Visit } from "./node.js" */

/** @type {WeakMap<EventTarget, number>} */
const topLayerOrder = new WeakMap();
let topLayerCount = 0;

window.addEventListener(
  "beforetoggle",
  (event) => event.target && topLayerOrder.set(event.target, ++topLayerCount),
  true,
);

/**
 * @param {Element} element
 * @returns {number} Its position in the top layer, or 0.
 */
export function topLayerPosition(element) {
  const mayBeThere =
    element.localName === "dialog" || element.hasAttribute("popover") || element === document.fullscreenElement;
  if (!mayBeThere || !element.matches(":modal, :popover-open")) return 0;
  if (!topLayerOrder.has(element)) topLayerOrder.set(element, ++topLayerCount);
  const position = topLayerOrder.get(element) ?? 0;
  if (!element.matches(":modal") || position === topLayerCount) return position;
  // Toggle events do not leave a shadow tree, but only the top modal takes the pointer.
  const isTopModal = flatContains(element, elementAt(1, 1));
  return isTopModal && element.getRootNode() !== document ? topLayerCount + 0.5 : position;
}

/** @param {Visit} visit */
function formsContext({ style, position, parent, topLayer }) {
  if (topLayer || position === "fixed" || position === "sticky") return true;
  if (style.zIndex !== "auto" && (position !== "static" || /flex|grid/.test(parent?.style.display ?? ""))) return true;
  return (
    style.opacity !== "1" ||
    style.transform !== "none" ||
    style.translate !== "none" ||
    style.scale !== "none" ||
    style.filter !== "none" ||
    style.backdropFilter !== "none" ||
    style.clipPath !== "none" ||
    style.isolation === "isolate" ||
    /paint|layout|strict|content/.test(style.contain) ||
    /transform|opacity/.test(style.willChange)
  );
}

/**
 * Returns pairs of z-index and document order, one for each stacking context from the root to this visit.
 * @param {Visit} visit
 * @returns {number[]}
 */
function pathTo(visit) {
  if (visit.topLayer) return [Infinity, visit.topLayer];
  return [...contextPath(visit.parent), Number(visit.style.zIndex) || 0, visit.order];
}

/**
 * Returns the path of the stacking context that the visit's children are painted in.
 * @param {Visit | null} visit
 * @returns {number[]}
 */
function contextPath(visit) {
  if (!visit?.parent) return [];
  return (visit.stackingPath ??= formsContext(visit) ? pathTo(visit) : contextPath(visit.parent));
}

/**
 * Compares two visits by their z-indexes and stacking contexts.
 * @param {Visit} one
 * @param {Visit} other
 * @returns {number} Above 0 if the first is painted over the second, and 0 if only their document order decides.
 */
export function comparePaintOrder(one, other) {
  const [first, second] = [one, other].map((visit) => {
    while (visit.parent && visit.position === "static" && !formsContext(visit)) visit = visit.parent;
    return visit.parent ? pathTo(visit) : [];
  });
  // What is not positioned lies over the negative z-indexes and under all the others.
  const unpositioned = -0.5;
  for (let at = 0; at < first.length || at < second.length; at += 2) {
    const [own, others] = [first[at] ?? unpositioned, second[at] ?? unpositioned];
    if (own !== others) return own < others ? -1 : 1;
    if (first[at + 1] !== second[at + 1]) break;
  }
  return 0;
}

/**
 * Gives each plane its rank.
 * @param {Set<Visit>} planes
 * @returns {number} The rank of content that is in no plane.
 */
export function rankPlanes(planes) {
  // A plane's own content lies over its negative children and under all the others.
  const ownContent = [0, -1];
  const keyed = [...planes].map((plane) => ({
    plane: /** @type {Visit | null} */ (plane),
    key: [...pathTo(plane), ...ownContent],
  }));
  keyed.push({ plane: null, key: ownContent });
  keyed.sort((a, b) => {
    const at = a.key.findIndex((part, index) => part !== b.key[index]);
    return at < 0 ? 0 : a.key[at] < b.key[at] ? -1 : 1;
  });
  keyed.forEach(({ plane }, rank) => plane && (plane.rank = rank));
  return keyed.findIndex(({ plane }) => !plane);
}
