// Decides whether something opaque is painted over an element, so that a person cannot see it.

import { flatClosest, flatContains, flatParent } from "../flat-tree.js";
import { nodeFor } from "../registry.js";
import { describeElement } from "../act/aim.js";
import { boxesOfWords } from "../act/words.js";
import { edgesOf, encloses, meets, overlap, pageScroller, scrollStateOf, viewportEdges } from "../walk/clip.js";
import { findings } from "../walk/findings.js";
import { UNPLACED } from "../walk/node.js";
import { comparePaintOrder } from "../walk/stacking.js";
import { coloursIn, parseColour } from "./colour.js";
import { currentVisibility } from "./visibility.js";

/** @import { Edges, Visit } from "../walk/node.js" */

/** Through a cover of at least this opacity, nothing can be read. */
const OPAQUE = 0.97;
const POINTS_ACROSS = [0.15, 0.5, 0.85];
/** A bar stands at most this far from its scroller's edge. */
const BAR_GAP = 8;

/** The opaque elements of the last read, once they have been asked for. @type {WeakMap<Visit[], Visit[]>} */
const opaqueVisits = new WeakMap();

/** @param {Visit} visit */
function isOpaque({ element, style, opacity, shown }) {
  if (!shown || opacity < OPAQUE) return false;
  const image = style.backgroundImage;
  const stops = image.includes("gradient") ? coloursIn(image) : [];
  const isPhoto =
    element instanceof HTMLImageElement &&
    element.naturalWidth > 0 &&
    /\.jpe?g\b|image\/jpeg/i.test(element.currentSrc);
  const isFilled =
    parseColour(style.backgroundColor)[3] >= OPAQUE || (stops.length > 0 && stops.every((it) => it[3] >= OPAQUE));
  const isSolid = isPhoto || (isFilled && !style.backgroundClip.includes("text") && style.maskImage === "none");
  return isSolid && style.mixBlendMode === "normal" && style.clipPath === "none";
}

/**
 * @param {Visit} cover
 * @param {Visit} covered
 */
function isPaintedOver(cover, covered) {
  const order = comparePaintOrder(cover, covered);
  if (order) return order > 0;
  // A background in the flow is painted under all text in the flow, and a positioned box over it.
  if (!cover.plane || cover.plane === covered.plane || flatContains(cover.plane.element, covered.element)) return false;
  const follows = covered.element.compareDocumentPosition(cover.element) & Node.DOCUMENT_POSITION_FOLLOWING;
  return !covered.plane || flatContains(covered.plane.element, cover.element) || follows !== 0;
}

/**
 * Whether the cover stays at a scroller's edge, and the element can be scrolled out from under it.
 * @param {Visit} cover
 * @param {Element} element
 * @param {Edges} box
 */
function canBeScrolledClear(cover, element, box) {
  const bar = flatClosest(cover.element, (it) => /sticky|fixed/.test(getComputedStyle(it).position));
  if (!bar || flatContains(bar, element)) return false;
  const inner = flatClosest(flatParent(element), (it) => scrollStateOf(it, getComputedStyle(it)));
  const [scroller, view] = inner ? [inner, edgesOf(inner)] : [pageScroller(), viewportEdges()];
  const { left, top, right, bottom } = edgesOf(bar);
  const [below, beyond] = [scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop, scroller.scrollLeft];
  const [atTop, atBottom] = [top - view.top <= BAR_GAP, view.bottom - bottom <= BAR_GAP];
  return (
    (atTop && !atBottom && scroller.scrollTop >= bottom - box.bottom) ||
    (atBottom && !atTop && below >= box.top - top) ||
    (left - view.left <= BAR_GAP && right < view.right - BAR_GAP && beyond >= right - box.right)
  );
}

/**
 * Returns the element, of those around a box of text, whose ::before or ::after is painted over all of that box.
 * @param {Element} holder
 * @param {Edges} box
 */
function ownerOfCoverOver(holder, box) {
  // What is positioned further in would be painted over the cover.
  const owner = flatClosest(holder, (it) => getComputedStyle(it).position !== "static");
  const covers = (/** @type {Element} */ element, /** @type {string} */ pseudo) => {
    const style = getComputedStyle(element, pseudo);
    if (style.content === "none" || style.position !== "absolute" || Number(style.zIndex) < 0) return false;
    const isPlain = ["transform", "scale", "translate", "clip-path", "mask-image"].every(
      (it) => style.getPropertyValue(it) === "none",
    );
    const isShown = style.display !== "none" && style.visibility === "visible" && style.mixBlendMode === "normal";
    const [x, y, width, height] = [style.left, style.top, style.width, style.height].map(parseFloat);
    const [left, top] = [edgesOf(element).left + element.clientLeft + x, edgesOf(element).top + element.clientTop + y];
    const inner = { left: box.left + 2, top: box.top + 2, right: box.right - 2, bottom: box.bottom - 2 };
    const opacity = Number(style.opacity) * parseColour(style.backgroundColor)[3];
    return (
      isPlain &&
      isShown &&
      opacity >= OPAQUE &&
      encloses({ left, top, right: left + width, bottom: top + height }, inner)
    );
  };
  const isRaised = (/** @type {Element} */ it) => it === owner || getComputedStyle(it).zIndex !== "auto";
  const isUnder = owner && flatClosest(holder, isRaised) === owner;
  return isUnder && ["::before", "::after"].some((pseudo) => covers(owner, pseudo)) ? owner : undefined;
}

/**
 * Describes what hides the words of an element, or all of it, if anything does.
 * @param {number} id
 * @param {string | null} words
 */
export function opaqueCoverOf(id, words) {
  const node = nodeFor(id);
  if (node.flags & UNPLACED) return null;
  const visibility = currentVisibility();
  visibility.adopt(findings.visits);
  const found = node.role === "input" ? [] : boxesOfWords(node, { intent: "point", words });
  const holder = node.span?.[0].parentElement ?? node.standIn;
  const covered = visibility.visitOf(holder) ?? node.visit;
  // Few elements are opaque, and a colour is quicker to get than a box.
  const opaque = opaqueVisits.get(findings.visits) ?? findings.visits.filter(isOpaque);
  opaqueVisits.set(findings.visits, opaque);
  const isAPart = (/** @type {Element} */ element) =>
    flatContains(element, holder) || (!node.span && flatContains(node.standIn, element));
  /** @type {Element | undefined} */
  let cover;
  const isHidden = (found.length ? found : [node.edges]).every((box) => {
    cover = node.role === "txt" ? ownerOfCoverOver(holder, box) : undefined;
    if (cover) return true;
    const covers = opaque.flatMap((visit) => {
      const element = visit.element;
      const hides =
        meets(edgesOf(element), box) &&
        !isAPart(element) &&
        isPaintedOver(visit, covered) &&
        !canBeScrolledClear(visit, holder, box);
      // Where both are out of view in one scroller, neither is cut off.
      return hides
        ? {
            element,
            edges: overlap(edgesOf(element), visit.clip === covered.clip ? visit.clip.reach : visit.clip.view),
          }
        : [];
    });
    return POINTS_ACROSS.every((share) => {
      const [x, y] = [box.left + (box.right - box.left) * share, (box.top + box.bottom) / 2];
      cover = covers.find(({ edges }) => encloses(edges, { left: x, top: y - 2, right: x, bottom: y + 2 }))?.element;
      return cover !== undefined;
    });
  });
  return isHidden && cover ? describeElement(cover) : null;
}
