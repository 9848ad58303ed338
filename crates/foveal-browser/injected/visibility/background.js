// What is painted behind an element. The colour of its ancestors is quick to find and settles nearly every case.
// Only when text has that same colour is everything else looked for that could lie between the two.

import { flatContains } from "../flat-tree.js";
import { edgesOf, encloses, meets, movedBy } from "../walk/clip.js";
import { findings } from "../walk/findings.js";
import { comparePaintOrder } from "../walk/stacking.js";
import { BoxIndex } from "./boxes.js";
import { FAINTEST_OPACITY, TRANSPARENT, blend, coloursIn, contrasts, parseColour } from "./colour.js";

/** @import { Edges, Visit } from "../walk/node.js" */
/** @import { Colour } from "./colour.js" */

/**
 * What the document around a frame paints behind it.
 * @typedef {object} FrameBackground
 * @property {Colour | null} colour Null if it is unknown, or not one plain colour.
 * @property {boolean} isChecked Whether more than the ancestors of the frame element was looked at, which is slow.
 * @property {boolean} isDark Whether the frame element has the dark colour scheme.
 */

const LIGHT_CANVAS = [255, 255, 255, 1];
const DARK_CANVAS = [18, 18, 18, 1];
const PICTURE_TAGS =
  /^(img|video|canvas|iframe|frame|object|embed|progress|meter|image|use|path|rect|circle|ellipse|line|polygon|polyline)$/;
const RECOLOURING_FILTER = /invert|brightness|contrast|saturate|sepia|grayscale|hue-rotate|drop-shadow|url/;
/** A border or an inset shadow this wide can have text on it. */
const WIDE_BORDER = 8;

/** @type {FrameBackground | null} */
let frameBackground = null;

/** @param {FrameBackground} background */
export function setFrameBackground(background) {
  frameBackground = background;
}

/** @param {CSSStyleDeclaration} style */
export function hasDarkScheme({ colorScheme }) {
  const meta = () => document.head?.querySelector("meta[name=color-scheme i]")?.getAttribute("content") ?? "";
  const schemes = colorScheme === "normal" ? meta() : colorScheme;
  return /dark/i.test(schemes) && (!/light/i.test(schemes) || matchMedia("(prefers-color-scheme: dark)").matches);
}

/** Returns the colour behind the root element, or null if it is unknown. */
export function canvasColour() {
  const isDark = hasDarkScheme(getComputedStyle(document.documentElement));
  // A frame is transparent unless its colour scheme differs from that of its element.
  if (window !== top && (!frameBackground || frameBackground.isDark === isDark)) return frameBackground?.colour ?? null;
  return isDark ? DARK_CANVAS : LIGHT_CANVAS;
}

/** @param {Visit} visit */
function ownBackground({ style, shown, display }) {
  return shown && display !== "contents" ? parseColour(style.backgroundColor) : TRANSPARENT;
}

/**
 * Whether the style has an image, a gradient, a wide border or a wide inset shadow that differs from the colour.
 * @param {CSSStyleDeclaration} style
 * @param {Colour | null} colour
 */
export function hasDecoration(style, colour) {
  const differs = (/** @type {string} */ value) => coloursIn(value).some((it) => contrasts(it, colour));
  const isWide = (/** @type {string} */ value) =>
    (value.match(/[\d.]+px/g) ?? []).some((length) => parseFloat(length) >= WIDE_BORDER);
  const images = `${style.backgroundImage} ${style.borderImageSource}`;
  const shadow = style.boxShadow;
  return (
    /url\(|paint\(/.test(images) ||
    differs(images) ||
    (shadow.includes("inset") && isWide(shadow) && differs(shadow)) ||
    (isWide(style.borderWidth) && differs(style.borderColor))
  );
}

/**
 * Whether the style fills its box with anything that differs from the colour.
 * @param {CSSStyleDeclaration} style
 * @param {Colour} colour
 */
function fillsBox(style, colour) {
  return (
    contrasts(parseColour(style.backgroundColor), colour) ||
    hasDecoration(style, colour) ||
    RECOLOURING_FILTER.test(style.backdropFilter)
  );
}

/**
 * Whether a ::before or ::after could paint behind the box. Its place cannot be measured, so its size decides.
 * @param {Element} element
 * @param {Edges} box
 * @param {Colour} colour
 */
function hasPseudoBackground(element, box, colour) {
  return ["::before", "::after"].some((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    if (style.content === "none" || style.display === "none" || style.visibility !== "visible") return false;
    const canOverlap =
      /absolute|fixed/.test(style.position) || style.gridArea !== "auto" || /-/.test(style.margin + style.inset);
    const height = parseFloat(style.height) + parseFloat(style.borderTopWidth) + parseFloat(style.borderBottomWidth);
    const isThin = height < Math.min(box.bottom - box.top, WIDE_BORDER);
    if (!canOverlap || isThin || Number(style.opacity) <= FAINTEST_OPACITY) return false;
    return style.content.includes("url(") || fillsBox(style, colour);
  });
}

/**
 * Returns where a box would be after the least scrolling that brings it into the view.
 * @param {Edges} box
 * @param {Edges} view
 * @returns {Edges}
 */
function scrolledInto(box, view) {
  const across = Math.max(view.left - box.left, Math.min(0, view.right - box.right));
  const down = Math.max(view.top - box.top, Math.min(0, view.bottom - box.bottom));
  return movedBy(box, across, down);
}

/** @param {Visit | null} visit */
function followsViewport(visit) {
  while (visit && visit.position !== "fixed" && visit.position !== "sticky") visit = visit.parent;
  return visit !== null;
}

/** The backgrounds of one document at one moment. */
export class Backgrounds {
  #visitOf;
  #canvas = canvasColour();
  /** Whether an answer depended on an unchecked frame background, so that the frame must be read again. */
  needsCheckedFrameBackground = false;
  /** @type {BoxIndex | undefined} */
  #index;

  /** @param {(element: Element) => Visit | null} visitOf */
  constructor(visitOf) {
    this.#visitOf = visitOf;
  }

  get #boxes() {
    findings.needsAll();
    return (this.#index ??= new BoxIndex());
  }

  /**
   * Returns the background colours of the element and its ancestors, blended. It is null if that is unknown.
   * @param {Visit | null} visit
   * @returns {Colour | null}
   */
  colourOf(visit) {
    if (!visit) return this.#canvas;
    if (visit.background !== undefined) return visit.background;
    const own = ownBackground(visit);
    const below = own[3] === 1 ? null : this.colourOf(visit.parent);
    return (visit.background = own[3] === 1 ? own : below && blend(own, below));
  }

  /**
   * Whether nothing but this colour is painted behind a box in the element. In doubt, the answer is no.
   * @param {Element} element
   * @param {Edges} box
   * @param {Colour} colour
   */
  isPlain(element, box, colour) {
    findings.needsAll();
    const visit = this.#visitOf(element);
    const places = [box];
    /** @type {Colour[]} */
    const layers = [];
    /** @type {Element[]} */
    const ancestors = [];
    let base = visit;
    for (; base; base = base.parent) {
      const { element: ancestor, style } = base;
      ancestors.push(ancestor);
      if (base.display === "contents") continue;
      const edges = base.box ?? edgesOf(ancestor);
      if (base.clips) places.unshift(scrolledInto(places[0], edges));
      if (style.backgroundClip.includes("text") || hasDecoration(style, colour)) return false;
      if (hasPseudoBackground(ancestor, box, colour)) return false;
      const own = ownBackground(base);
      const fillsCanvas = !base.parent || (ancestor === document.body && ownBackground(base.parent)[3] === 0);
      if (fillsCanvas || encloses(edges, places[0]) || (meets(edges, places[0]) && contrasts(own, colour))) {
        layers.push(own);
        if (own[3] === 1 && !fillsCanvas) break;
        if (own[3] === 1) continue;
      }
      if (style.mixBlendMode !== "normal" || RECOLOURING_FILTER.test(style.filter + style.backdropFilter)) return false;
    }
    const bottom = layers.find((layer) => layer[3] === 1) ?? this.#canvas;
    if (!visit || !bottom || !this.confirm(bottom)) return false;
    const blended = layers.reduceRight((below, layer) => blend(layer, below), bottom);
    if (contrasts(blended, colour)) return false;
    return !this.#neighboursOf(places, ancestors).some((other) => this.#paintsBetween(other, base, visit, box, colour));
  }

  /**
   * Whether a colour from `colourOf` can be relied on. If it is that of an unchecked frame background, it cannot.
   * @param {Colour | null} colour
   */
  confirm(colour) {
    const isUnchecked = colour !== null && colour === frameBackground?.colour && !frameBackground.isChecked;
    this.needsCheckedFrameBackground ||= isUnchecked;
    return !isUnchecked;
  }

  /**
   * Returns the elements that may paint at one of the places, now or after scrolling.
   * @param {Edges[]} places
   * @param {Element[]} ancestors
   */
  #neighboursOf(places, ancestors) {
    const { left, right } = places[0];
    const isInColumn = (/** @type {Edges} */ edges) => edges.left < right && edges.right > left;
    return [
      ...places.flatMap((place) => this.#boxes.overlapping(place)),
      ...ancestors.flatMap((ancestor) => this.#boxes.empty.get(ancestor) ?? []),
      ...this.#boxes.tall
        .filter(({ element, edges }) => isInColumn(edges) && followsViewport(this.#visitOf(element)))
        .map(({ element }) => element),
    ];
  }

  /**
   * Whether another element paints something over the base's background and under the visit.
   * @param {Element} element
   * @param {Visit | null} base The nearest ancestor with an opaque background, or null for the canvas.
   * @param {Visit} visit
   * @param {Edges} box
   * @param {Colour} colour
   */
  #paintsBetween(element, base, visit, box, colour) {
    const other = flatContains(element, visit.element) ? null : this.#visitOf(element);
    if (!other?.shown || other.isClippedAway || comparePaintOrder(other, visit) > 0) return false;
    if (base && !flatContains(base.element, element)) {
      const follows = base.element.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
      if ((comparePaintOrder(other, base) || (follows ? 1 : -1)) < 0) return false;
    }
    const edges = other.box ?? edgesOf(element);
    const hasRoom = meets(edges, edges);
    // A lazy image is transparent until it has been scrolled to.
    if (hasRoom && PICTURE_TAGS.test(element.localName)) return true;
    if (other.opacity <= FAINTEST_OPACITY) return false;
    return (hasRoom && fillsBox(other.style, colour)) || hasPseudoBackground(element, box, colour);
  }

  /**
   * Whether the box lies on a canvas that is not inside the element.
   * @param {Element} element
   * @param {Edges} box
   */
  liesOnCanvas(element, box) {
    return this.#boxes.overlapping(box).some((it) => it.localName === "canvas" && !flatContains(element, it));
  }

  /**
   * Whether a visible element nearby shares the box, and so can be the page's own drawing of this one.
   * @param {Visit} visit
   * @param {Edges} box
   */
  hasStandIn({ element, parent }, box) {
    const around = (parent?.parent?.parent ?? parent?.parent ?? parent)?.element ?? element;
    return this.#boxes.overlapping(box).some((other) => {
      if (!flatContains(around, other) || flatContains(other, element) || flatContains(element, other)) return false;
      const visit = this.#visitOf(other);
      return visit !== null && visit.shown && visit.opacity > FAINTEST_OPACITY && meets(box, visit.clip.reach);
    });
  }
}
