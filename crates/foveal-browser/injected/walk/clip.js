// Works out what overflow and the viewport hide: which boxes are in view, and which can never be scrolled to.

import { findings } from "./findings.js";

/** @import { Edges } from "./node.js" */

/**
 * @typedef {object} Clip
 * @property {Edges} view What is in view now.
 * @property {Edges} reach What scrolling could bring into view.
 * @property {Edges} floatingReach The same for a floating box, which is out of reach once a hidden overflow cuts it off.
 */

/** @type {Edges} */
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
/** @type {Clip} */
export const FULLY_CLIPPED = { view: NOWHERE, reach: NOWHERE, floatingReach: NOWHERE };
/** A hidden overflow this tall may be scrolled by the page's own script; a lower one just cuts. */
const SCRIPTED_SCROLLER_HEIGHT = 100;

/**
 * @param {Edges} a
 * @param {Edges} b
 * @returns {Edges}
 */
export function overlap(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/**
 * @param {Edges} a
 * @param {Edges} b
 * @returns {Edges}
 */
export function union(a, b) {
  return {
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  };
}

/**
 * Whether two rectangles overlap by more than one pixel each way.
 * @param {Edges} a
 * @param {Edges} b
 */
export function meets(a, b) {
  return (
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1
  );
}

/**
 * Like `meets`, where the answer decides whether something is reported.
 * @param {Edges} box
 * @param {Edges} reach
 */
export function isInReach(box, reach) {
  const isThere = meets(box, reach);
  if (!isThere) findings.misses++;
  return isThere;
}

/**
 * @param {Edges} edges
 * @param {number} across
 * @param {number} down
 * @returns {Edges}
 */
export function movedBy({ left, top, right, bottom }, across, down) {
  return { left: left + across, top: top + down, right: right + across, bottom: bottom + down };
}

/**
 * @param {Edges} outer
 * @param {Edges} inner
 */
export function encloses(outer, inner) {
  return (
    inner.left >= outer.left && inner.top >= outer.top && inner.right <= outer.right && inner.bottom <= outer.bottom
  );
}

/** @param {Edges} edges */
export function areaOf({ left, top, right, bottom }) {
  return Math.max(0, right - left) * Math.max(0, bottom - top);
}

/**
 * Returns a plain copy of the bounding box, since each use of a DOMRect is a call into the browser.
 * @param {Element | Range} subject
 * @returns {Edges}
 */
export function edgesOf(subject) {
  const { left, top, right, bottom } = subject.getBoundingClientRect();
  return { left, top, right, bottom };
}

/** @returns {Edges} */
export function viewportEdges() {
  if (!visualViewport || !isPinchZoomed()) return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  // Its own width and height leave out the scroll bars, which a picture includes.
  const { offsetLeft: left, offsetTop: top, scale } = visualViewport;
  return { left, top, right: left + innerWidth / scale, bottom: top + innerHeight / scale };
}

export function isPinchZoomed() {
  return (visualViewport?.scale ?? 1) > 1.001;
}

/** @param {number} length */
const hundredths = (length) => Math.round(length * 100) / 100;

/**
 * Returns x, y, width and height, which is how Rust takes a rectangle.
 * @param {Edges} edges
 */
export function rectOf({ left, top, right, bottom }) {
  return [hundredths(left), hundredths(top), hundredths(right - left), hundredths(bottom - top)];
}

/**
 * Returns the rectangle of a scroller's whole content, at its current offset.
 * @param {Element} scroller
 * @param {Edges} box
 * @param {string} direction
 * @returns {Edges}
 */
function scrollArea(scroller, box, direction) {
  // Scroll offsets know nothing of zoom or transforms.
  const laidOut = scroller !== pageScroller() && scroller instanceof HTMLElement ? scroller.offsetHeight : 0;
  const scale = laidOut ? (box.bottom - box.top) / laidOut : 1;
  const lengths = [scroller.scrollLeft, scroller.scrollTop, scroller.scrollWidth, scroller.scrollHeight];
  const [scrollLeft, scrollTop, scrollWidth, scrollHeight] = lengths.map((length) => length * scale);
  const width = Math.max(scrollWidth, box.right - box.left);
  const left = direction === "rtl" ? box.right - scrollLeft - width : box.left - scrollLeft;
  return {
    left,
    top: box.top - scrollTop,
    right: left + width,
    bottom: Math.max(box.bottom, box.top - scrollTop + scrollHeight),
  };
}

export function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/** Returns the element whose overflow applies to the viewport. */
export function viewportOverflowSource() {
  const root = document.documentElement;
  return getComputedStyle(root).overflow === "visible" && document.body ? document.body : root;
}

export function pageEdges() {
  const layout = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  return scrollArea(pageScroller(), layout, getComputedStyle(document.body ?? document.documentElement).direction);
}

/** @returns {Clip} */
export function pageClip() {
  const view = viewportEdges();
  const reach = pageEdges();
  const cutsAcross = /hidden|clip/.test(getComputedStyle(viewportOverflowSource()).overflowX);
  return { view, reach, floatingReach: cutsAcross ? { ...reach, left: view.left, right: view.right } : reach };
}

/**
 * Returns where a person can read text. Only a script can scroll across a page that hides its overflow that way.
 * @param {Clip} clip
 * @returns {Edges}
 */
export function readingArea({ reach, floatingReach }) {
  if (floatingReach.left === reach.left && floatingReach.right === reach.right) return reach;
  return { left: floatingReach.left, top: reach.top, right: floatingReach.right, bottom: reach.bottom };
}

/** @param {string} overflow */
function scrolls(overflow) {
  return overflow === "auto" || overflow === "scroll";
}

/** @param {Element} element */
export function scrollOffsets(element) {
  return `${element.scrollLeft} ${element.scrollTop}`;
}

/**
 * Returns the clip inside a box whose overflow is not visible.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Edges} box
 * @param {Clip} outer
 * @returns {Clip}
 */
export function clipInside(element, style, box, outer) {
  const { overflowX, overflowY } = style;
  const cut = { ...box };
  if (overflowX === "visible") Object.assign(cut, { left: outer.reach.left, right: outer.reach.right });
  if (overflowY === "visible") Object.assign(cut, { top: outer.reach.top, bottom: outer.reach.bottom });
  if (!isInReach(cut, outer.reach)) return FULLY_CLIPPED;

  const scrollsAcross = scrolls(overflowX);
  const scrollsDown = scrolls(overflowY);
  const scripted = overflowY === "hidden" && box.bottom - box.top >= SCRIPTED_SCROLLER_HEIGHT;
  const view = overlap(cut, outer.view);
  const unscrolled = overlap(cut, outer.reach);
  if (!scrollsAcross && !scrollsDown && !scripted) return { view, reach: unscrolled, floatingReach: unscrolled };

  const area = scrollArea(element, box, style.direction);
  // A reversed column, as in a chat, holds its content above its box.
  if (style.flexDirection === "column-reverse") area.top -= element.scrollHeight;
  const across = scrollsAcross ? area : unscrolled;
  const reach = { left: across.left, right: across.right, top: area.top, bottom: area.bottom };
  const sidewaysOnly = { ...reach, top: unscrolled.top, bottom: unscrolled.bottom };
  return {
    view,
    reach: scrollsDown || scripted ? reach : sidewaysOnly,
    floatingReach: scrollsDown ? reach : sidewaysOnly,
  };
}

/**
 * Returns the scroll offsets and ranges, if the element can be scrolled.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {number[] | null}
 */
export function scrollStateOf(element, style) {
  const { overflowX, overflowY } = style;
  const height = element.clientHeight;
  const spareAcross = scrolls(overflowX) ? element.scrollWidth - element.clientWidth : 0;
  const mayBeScripted = overflowY === "hidden" && height >= SCRIPTED_SCROLLER_HEIGHT;
  const spareDown = scrolls(overflowY) || mayBeScripted ? element.scrollHeight - height : 0;
  const down = mayBeScripted && spareDown < height / 2 ? 0 : spareDown;
  if (spareAcross <= 1 && down <= 1) return null;
  return offsetsOf(element, style, spareAcross, down);
}

/**
 * Returns offsets and ranges counted from the top left, whichever end the browser counts from.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {number} across
 * @param {number} down
 */
export function offsetsOf(element, style, across, down) {
  const left = element.scrollLeft + (style.direction === "rtl" ? across : 0);
  const isReversed = style.flexDirection === "column-reverse" && element !== pageScroller();
  return [left, element.scrollTop + (isReversed ? down : 0), across, down];
}
