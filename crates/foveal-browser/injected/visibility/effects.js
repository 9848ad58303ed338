// The CSS effects that hide a whole element with its content: opacity, clipping, masks and a turned back face.

import { flatParent } from "../flat-tree.js";
import { edgesOf } from "../walk/clip.js";
import { FAINTEST_OPACITY, coloursIn } from "./colour.js";

/** Below this, an element may be too faint to see only because it is still fading in. */
const FADING_OPACITY = 0.5;
/** Nobody waits for a slower fade. */
const LONGEST_FADE_MS = 120_000;
/** A length or a percentage, which may be a sum. */
const CSS_LENGTH = /calc\([^()]*\)|[^\s,()]+/g;

/**
 * Whether an animation is making the element visible, or will do so when the page scrolls.
 * @param {Element} element
 * @param {number} opacity
 */
function isFadingIn(element, opacity) {
  return element.getAnimations().some(({ playState, timeline, effect }) => {
    if (playState !== "running" || !(effect instanceof KeyframeEffect)) return false;
    const frames = effect.getKeyframes().filter((frame) => frame.opacity !== undefined);
    // The browser leaves out a last keyframe that only returns to the element's own style.
    const becomesVisible = frames.length > 0 && (frames.at(-1)?.computedOffset !== 1 || frames.some(isVisibleKeyframe));
    if (!becomesVisible || !(timeline instanceof DocumentTimeline)) return becomesVisible;
    return opacity > 0 && Number(effect.getComputedTiming().duration) <= LONGEST_FADE_MS;
  });
}

/** @param {ComputedKeyframe} frame */
function isVisibleKeyframe(frame) {
  return Number(frame.opacity) > FAINTEST_OPACITY;
}

/**
 * Returns the element's own opacity. One that is fading in counts as opaque.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function opacityOf(element, style) {
  const text = style.opacity;
  if (text === "1") return 1;
  const opacity = Number(text);
  return opacity < FADING_OPACITY && isFadingIn(element, opacity) ? 1 : opacity;
}

/**
 * Returns the product of the `opacity()` functions in the element's filter.
 * @param {CSSStyleDeclaration} style
 */
export function filterOpacityOf(style) {
  const filter = style.filter;
  if (filter === "none") return 1;
  return [...filter.matchAll(/opacity\(([^)]+)\)/g)].reduce((product, found) => product * Number(found[1]), 1);
}

/**
 * Returns a computed length in pixels, or NaN if it has another form.
 * @param {string} length
 * @param {number} whole What a percentage refers to.
 */
function pixelsOf(length, whole) {
  const terms = length.replace(/^calc\(|\)$/g, "").replaceAll(" - ", " + -");
  const pixels = (/** @type {string} */ term) => parseFloat(term) * (term.endsWith("%") ? whole / 100 : 1);
  return terms.split(" + ").reduce((sum, term) => sum + pixels(term), 0);
}

/**
 * Whether a `clip-path` leaves no more than a hairline. A shape that cannot be worked out is taken to leave more.
 * @param {string} clipPath
 * @param {Element} element
 */
function isEmptyShape(clipPath, element) {
  const [, shape, inside] = /^(inset|circle|ellipse|polygon|path)\((.*)\)/.exec(clipPath) ?? [];
  if (!shape) return false;
  if (shape === "path") return (inside.match(/-?[\d.]+/g) ?? []).every((number) => Math.abs(Number(number)) <= 1);
  const { left, top, right, bottom } = edgesOf(element);
  // The shape's lengths are from before any transform, as the offset sizes are.
  const size =
    element instanceof HTMLElement ? [element.offsetWidth, element.offsetHeight] : [right - left, bottom - top];
  const lengths = inside.replace(/^(evenodd|nonzero), |(^| )(round|at) .*/g, "").match(CSS_LENGTH) ?? [];
  if (shape === "inset") {
    const [above = "", after = above, below = above, before = after] = lengths;
    const width = size[0] - pixelsOf(before, size[0]) - pixelsOf(after, size[0]);
    return width <= 1 || size[1] - pixelsOf(above, size[1]) - pixelsOf(below, size[1]) <= 1;
  }
  if (shape === "circle") return pixelsOf(lengths[0] ?? "", Math.hypot(...size) / Math.SQRT2) <= 1;
  const pixels = lengths.map((length, at) => pixelsOf(length, size[at % 2]));
  if (shape === "ellipse") return pixels.some((radius) => radius <= 1);
  return [0, 1].some((axis) => {
    const coordinates = pixels.filter((_, at) => at % 2 === axis);
    return Math.max(...coordinates) - Math.min(...coordinates) <= 1;
  });
}

/**
 * Whether `clip` or `clip-path` leaves nothing, as for text that is meant for screen readers.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} position Where it is known already.
 */
export function isClippedAway(element, style, position = style.position) {
  const clip = position === "absolute" || position === "fixed" ? style.clip : "auto";
  if (clip !== "auto") {
    const [top, right, bottom, left] = clip.slice("rect(".length).split(",").map(parseFloat);
    if (right - (left || 0) <= 1 || bottom - (top || 0) <= 1) return true;
  }
  const clipPath = style.clipPath;
  return clipPath !== "none" && isEmptyShape(clipPath, element);
}

/**
 * Whether the element's mask is a gradient with nothing but transparent colours.
 * @param {CSSStyleDeclaration} style
 */
export function isMaskedAway(style) {
  const mask = style.maskImage;
  if (mask === "none" || /url\(|paint\(/.test(mask)) return false;
  return mask.includes("gradient(") && coloursIn(mask).every((colour) => colour[3] <= FAINTEST_OPACITY);
}

/**
 * Whether the element is turned away and has no back face, as one side of a flip card is.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isTurnedAway(element, style) {
  if (style.backfaceVisibility !== "hidden") return false;
  const matrix = new DOMMatrix(style.transform);
  for (let around = flatParent(element); around; around = flatParent(around)) {
    const { transformStyle, transform, rotate } = getComputedStyle(around);
    if (transformStyle !== "preserve-3d") break;
    // That property is no part of the matrix, so the side that is shown is unknown.
    if (rotate !== "none") return false;
    matrix.preMultiplySelf(new DOMMatrix(transform));
  }
  return style.rotate === "none" && matrix.m33 < 0;
}
