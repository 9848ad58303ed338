// Scrolls with no input: to a part of an element, out from under the bars that stick to a scroller's edges, or by a distance.

import { elementAt, flatClosest, flatContains, flatParent } from "../flat-tree.js";
import { askHooks, askHooksAbout } from "../hooks-channel.js";
import { nodeFor } from "../registry.js";
import {
  edgesOf,
  meets,
  overlap,
  pageScroller,
  scrollStateOf,
  viewportEdges,
  viewportOverflowSource,
} from "../walk/clip.js";

/** @import { Edges } from "../walk/node.js" */

/** The distance between the points at which a scroller is tested for bars. */
const PROBE_STEP = 6;

/**
 * Returns the boxes that scroll an element, the innermost first, each with its part of the viewport.
 * @param {Element} element
 */
function scrollersOf(element) {
  const scrollers = [];
  for (let box = /** @type {Element | null} */ (element); box; box = flatParent(box)) {
    if (box !== pageScroller() && scrollStateOf(box, getComputedStyle(box)))
      scrollers.push({ scroller: box, view: () => overlap(edgesOf(/** @type {Element} */ (box)), viewportEdges()) });
  }
  return [...scrollers, { scroller: pageScroller(), view: viewportEdges }];
}

/** @param {Edges} box */
const centreOf = ({ left, top, right, bottom }) => [(left + right) / 2, (top + bottom) / 2];

/**
 * @param {Element} element
 * @param {() => Edges} measure
 */
export function scrollToBox(element, measure) {
  for (const { scroller, view } of scrollersOf(element)) {
    const [box, area] = [measure(), view()];
    if (meets(box, area) || !meets(area, area)) continue;
    const [[x, y], [middleX, middleY]] = [centreOf(box), centreOf(area)];
    const isBeside = box.right < area.left || box.left > area.right;
    scroller.scrollBy({ left: isBeside ? x - middleX : 0, top: y - middleY, behavior: "instant" });
  }
}

/**
 * Returns the middle of the longest stretch in which the test holds.
 * @param {number} from
 * @param {number} to
 * @param {(at: number) => boolean} isFree
 */
function middleOfLongestGap(from, to, isFree) {
  let [start, longest] = [from, [from, from]];
  for (let at = from + 1; at < to; at += PROBE_STEP) {
    if (!isFree(at)) start = at + PROBE_STEP;
    else if (at - start >= longest[1] - longest[0]) longest = [start, at];
  }
  return longest[1] > longest[0] ? (longest[0] + longest[1]) / 2 : null;
}

/**
 * Scrolls a box into the widest gap between sticky headers, footers and columns.
 * @param {Element} element
 * @param {() => Edges} measure
 */
export function scrollClear(element, measure) {
  /** @type {(x: number, y: number) => boolean} */
  const isFree = (x, y) => {
    const bar = flatClosest(elementAt(x, y), (it) => /sticky|fixed/.test(getComputedStyle(it).position));
    return !bar || flatContains(bar, element);
  };
  for (const { scroller, view } of scrollersOf(element)) {
    const { left, top, right, bottom } = view();
    for (const isDown of [true, false, true]) {
      const [x, y] = centreOf(measure());
      if (flatContains(element, elementAt(x, y))) return;
      const gap = isDown
        ? middleOfLongestGap(top, bottom, (at) => isFree(x, at))
        : middleOfLongestGap(left, right, (at) => isFree(at, y));
      if (gap !== null) scroller.scrollBy({ [isDown ? "top" : "left"]: (isDown ? y : x) - gap, behavior: "instant" });
    }
  }
}

/**
 * @param {number} id
 * @param {[number, number]} offset
 */
export function setScrollOffset(id, [x, y]) {
  const { element } = nodeFor(id);
  (element === document.documentElement ? pageScroller() : element).scrollTo({ left: x, top: y, behavior: "instant" });
}

/**
 * Does what a turn of the wheel at a point would, unless the page listens to the wheel or has a say in where it ends.
 * @param {number} id
 * @param {[number, number]} at
 * @param {[number, number]} by
 */
export function scrollWithoutWheel(id, [x, y], [left, top]) {
  const { element } = nodeFor(id);
  const isPage = element === document.documentElement;
  const { overflowX, overflowY } = getComputedStyle(isPage ? viewportOverflowSource() : element);
  const isFree =
    !/hidden|clip/.test(top ? overflowY : overflowX) && getComputedStyle(element).scrollSnapType === "none";
  const hit = window === window.top ? elementAt(x, y) : null;
  if (!isFree || !hit || hit.matches("embed, object") || !askHooksAbout("ignoresWheel", hit)) return false;
  (isPage ? pageScroller() : element).scrollBy({ left, top, behavior: "instant" });
  return true;
}

/**
 * Whether the element's document may learn of a scroll, and so draw more.
 * @param {number} id
 */
export function noticesScrolling(id) {
  return askHooks("watchesScrolling") || !askHooksAbout("ignoresScrolling", nodeFor(id).element);
}
