// The one rule for what a person can see, now or by scrolling.
//
// `enter` goes down from an element to its child, and works out whether that is rendered, how it is clipped and how
// opaque it is. `judgeText` then decides for one text node. The walk calls both on its way through the document.
// Everything else, such as Markdown and names, starts from `visitOf`, which takes the same steps for one element.

import { flatChildren, flatParent, focusedElement } from "../flat-tree.js";
import {
  FULLY_CLIPPED,
  areaOf,
  clipInside,
  edgesOf,
  isInReach,
  meets,
  pageClip,
  readingArea,
  union,
  viewportOverflowSource,
} from "../walk/clip.js";
import { LEAF, NEVER_RENDERED, SCROLLS, MAY_HIDE_CHILDREN, infoOf } from "../walk/element-info.js";
import { DISABLED, PINNED } from "../walk/node.js";
import { topLayerPosition } from "../walk/stacking.js";
import { Backgrounds, hasDarkScheme, hasDecoration } from "./background.js";
import { FAINTEST_OPACITY, TRANSPARENT, coloursIn, contrasts, parseColour } from "./colour.js";
import { filterOpacityOf, isClippedAway, isMaskedAway, isTurnedAway, opacityOf } from "./effects.js";

/** @import { Edges, Visit } from "../walk/node.js" */
/** @import { ElementInfo } from "../walk/element-info.js" */
/** @import { Colour } from "./colour.js" */

/** The text is cut off or out of reach, which is how pages hide what is meant for screen readers. */
export const CLIPPED = "clipped";
/** The text is in its place, but too small or too faint to be read. */
export const ILLEGIBLE = "illegible";
/** @typedef {typeof CLIPPED | typeof ILLEGIBLE} Hidden */
/** The box of a visible text, or why it cannot be seen. @typedef {Edges | Hidden} TextVisibility */

/** A line of text or a picture that is smaller than this, in pixels, cannot be made out. */
const SMALLEST_LEGIBLE = 4;
/** Generated content that is moved this far up or back is off screen. */
const OFF_SCREEN_OFFSET = -999;
const textRange = new Range();

/**
 * Returns the box around the legible lines of a text that are within reach.
 * @param {Text} text
 * @param {Edges} reach
 * @returns {TextVisibility}
 */
function measureText(text, reach) {
  textRange.selectNodeContents(text);
  const lines = textRange.getClientRects();
  /** @type {TextVisibility} */
  let verdict = ILLEGIBLE;
  for (let at = 0, count = lines.length; at < count; at++) {
    const { left, top, right, bottom } = lines[at];
    const line = { left, top, right, bottom };
    // One letter can be narrow, but a word is so only when it is squashed or written downward in a tiny font.
    const isSquashed = right - left < SMALLEST_LEGIBLE && text.data.trim().length > 3;
    if (bottom - top < SMALLEST_LEGIBLE || isSquashed) continue;
    if (isInReach(line, reach)) verdict = typeof verdict === "string" ? line : union(verdict, line);
    else if (verdict === ILLEGIBLE) verdict = CLIPPED;
  }
  return verdict;
}

/**
 * Returns the middle of a box. The edges of a line often touch the lines and boxes around it.
 * @param {Edges} box
 * @returns {Edges}
 */
function middleOf({ left, top, right, bottom }) {
  const [across, down] = [Math.min((right - left) / 4, 2), Math.min((bottom - top) / 4, 6)];
  return { left: left + across, top: top + down, right: right - across, bottom: bottom - down };
}

/**
 * Returns the colour that fills the letters, or null if a gradient or a pattern does.
 * @param {Visit} visit
 * @returns {Colour | null}
 */
function fillOf({ element, style }) {
  if (!(element instanceof SVGTextContentElement)) return parseColour(style.webkitTextFillColor);
  return svgPaint(style.fill, style.fillOpacity);
}

/**
 * @param {string} paint
 * @param {string} opacity
 * @returns {Colour | null} Null for anything but a plain colour.
 */
function svgPaint(paint, opacity) {
  const colour = paint === "none" ? TRANSPARENT : paint.startsWith("url") ? null : coloursIn(paint)[0];
  return colour ? [colour[0], colour[1], colour[2], colour[3] * Number(opacity)] : null;
}

/**
 * Returns the colours of the letters' shadows and stroke. A gradient or a pattern is null.
 * @param {Visit} visit
 */
function outlineColoursOf({ element, style }) {
  const isSvg = element instanceof SVGTextContentElement;
  const hasStroke = parseFloat(isSvg ? style.strokeWidth : style.webkitTextStrokeWidth) > 0;
  const stroke = isSvg ? svgPaint(style.stroke, style.strokeOpacity) : parseColour(style.webkitTextStrokeColor);
  return [...coloursIn(style.textShadow), ...(hasStroke ? [stroke] : [])];
}

/**
 * Whether a background is painted through the letters, as for gradient text.
 * @param {Visit | null} visit
 */
function hasBackgroundInLetters(visit) {
  for (; visit; visit = visit.parent) {
    const style = visit.style;
    if (!style.backgroundClip.includes("text")) continue;
    if (hasDecoration(style, null) || contrasts(parseColour(style.backgroundColor), null)) return true;
  }
  return false;
}

/** @param {Element} element */
function growsWithContent(element) {
  const styles = element.computedStyleMap();
  return `${styles.get("height")} ${styles.get("max-height")}` === "auto none";
}

/** @param {Element} element */
export function isClosedSelect(element) {
  return element instanceof HTMLSelectElement && !element.multiple && element.size <= 1;
}

/** What is visible in this document at one moment. It must not be kept while the page can change. */
export class Visibility {
  page = pageClip();
  /** How many elements have been entered. */
  visitCount = 0;
  #viewport = { view: this.page.view, reach: this.page.view, floatingReach: this.page.view };
  #overflowSource = viewportOverflowSource();
  #scrolled = { x: scrollX, y: scrollY };
  backgrounds = new Backgrounds((element) => this.visitOf(element));
  /** @type {Map<Element, Visit | null>} */
  #visits = new Map();

  /**
   * Returns the visit of any element, or null if it is not rendered.
   * @param {Element} element
   * @returns {Visit | null}
   */
  visitOf(element) {
    let visit = this.#visits.get(element);
    if (visit !== undefined) return visit;
    const around = flatParent(element);
    const parent = around && this.visitOf(around);
    const info = infoOf(element);
    if (element === document.documentElement) visit = this.begin(element, info.style, null, true);
    else if (!parent) visit = null;
    else visit = this.enter(element, info, parent, (infoOf(parent.element).traits & (MAY_HIDE_CHILDREN | LEAF)) !== 0);
    this.#visits.set(element, visit);
    return visit;
  }

  /**
   * Takes over a walk's visits, which saves working them out again.
   * @param {Visit[]} visits
   */
  adopt(visits) {
    for (const visit of visits) this.#visits.set(visit.element, visit);
    this.visitCount = Math.max(this.visitCount, visits.at(-1)?.order ?? 0);
  }

  /**
   * Returns the visit of a child, or null if it is not rendered.
   * @param {Element} element
   * @param {ElementInfo} info
   * @param {Visit} parent
   * @param {boolean} mayLackABox Whether the parent can leave out children whose style gives them a box.
   * @returns {Visit | null}
   */
  enter(element, { tag, traits, style }, parent, mayLackABox) {
    if (traits & NEVER_RENDERED) return null;
    const display = style.display;
    // A child that no slot takes has no style at all.
    if (display === "none" || display === "") return null;
    if (mayLackABox && display !== "contents" && !element.checkVisibility()) return null;
    // Each style query costs time, so a property is read only where it can matter.
    const mayContain = display !== "inline" && display !== "table-row" && display !== "contents" && display !== "ruby";
    const skipping = mayContain && !(traits & LEAF) ? style.contentVisibility : "visible";
    if (skipping === "hidden") return null;

    const visit = this.begin(element, style, parent, element.hasAttributes(), display);
    if (display !== "contents") this.#applyEffects(visit, visit.floats);
    const mayClip =
      mayContain && (traits & (LEAF | SCROLLS)) !== LEAF && !(tag === "select" && isClosedSelect(element));
    visit.clips = mayClip && element !== this.#overflowSource && style.overflow !== "visible";
    visit.isLazy = skipping === "auto";
    const containsPaint = visit.isLazy || (mayClip && !visit.clips && /paint|content|strict/.test(style.contain));
    if (visit.clips || visit.floats || containsPaint) this.#applyClip(visit, containsPaint);
    if (visit.position !== "static" || (visit.clips && style.transform !== "none"))
      visit.absoluteClip = visit.innerClip;
    return visit;
  }

  /**
   * Returns a visit with what the element inherits, before its own effects and overflow.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Visit | null} parent
   * @param {boolean} hasAttributes
   * @param {string} display
   * @returns {Visit}
   */
  begin(element, style, parent, hasAttributes, display = "block") {
    const position = style.position;
    const floats = position === "absolute" || position === "fixed";
    const topLayer = floats ? topLayerPosition(element) : 0;
    // The top layer is painted apart from its ancestors, so their effects do not reach it.
    const painter = topLayer ? null : parent;
    let clip = parent?.innerClip ?? this.page;
    if (painter?.isClippedAway) clip = FULLY_CLIPPED;
    else if (position === "fixed") clip = this.#viewport;
    else if (position === "absolute") clip = painter?.absoluteClip ?? this.page;

    let inherited = parent?.inherited ?? 0;
    if (position === "fixed") inherited |= PINNED;
    if (hasAttributes && element.ariaDisabled === "true") inherited |= DISABLED;
    /** @type {Visit} */
    const visit = {
      element,
      style,
      parent,
      hasAttributes,
      depth: (parent?.depth ?? 0) + 1,
      order: ++this.visitCount,
      display,
      position,
      floats,
      plane: parent?.plane ?? null,
      topLayer,
      box: null,
      clips: false,
      isLazy: false,
      clip,
      innerClip: clip,
      absoluteClip: parent?.absoluteClip ?? this.page,
      isClippedAway: painter?.isClippedAway ?? false,
      scrolled: this.#scrolled,
      inherited,
      shown: style.visibility === "visible",
      showsAllText: false,
      opacity: painter?.opacity ?? 1,
      isTransparent: false,
      background: undefined,
      hasContrast: undefined,
      hasPointerCursor: undefined,
      isAriaHidden: (parent?.isAriaHidden ?? false) || (hasAttributes && element.ariaHidden === "true"),
      inControl: parent?.inControl ?? false,
      delegates: false,
      stackingPath: undefined,
      rank: undefined,
    };
    if (position !== "static" && parent) visit.plane = visit;
    return visit;
  }

  /**
   * @param {Visit} visit
   * @param {boolean} floats
   */
  #applyEffects(visit, floats) {
    const { element, style, opacity: inherited } = visit;
    let filtered = filterOpacityOf(style);
    // An application that draws on a canvas describes its drawing with elements that it filters away.
    if (filtered === 0 && floats && this.backgrounds.liesOnCanvas(element, edgesOf(element))) filtered = 1;
    const own = opacityOf(element, style) * filtered;
    if (own < 1) {
      visit.opacity = inherited * own;
      visit.isTransparent = Math.min(own, inherited > FAINTEST_OPACITY ? visit.opacity : 1) <= FAINTEST_OPACITY;
    }
    if (
      isClippedAway(element, style, visit.position) ||
      isMaskedAway(style) ||
      (floats && isTurnedAway(element, style))
    ) {
      visit.isClippedAway = true;
      visit.clip = visit.innerClip = FULLY_CLIPPED;
    }
  }

  /**
   * @param {Visit} visit
   * @param {boolean} containsPaint
   */
  #applyClip(visit, containsPaint) {
    const { element, style, floats } = visit;
    const box = (visit.box = edgesOf(element));
    if (floats && areaOf(box) > 4 && !isInReach(box, visit.clip.floatingReach))
      visit.clip = visit.innerClip = FULLY_CLIPPED;
    const { view, reach, floatingReach } = visit.clip;
    const awaitsScrolling =
      visit.isLazy &&
      visit.clip !== FULLY_CLIPPED &&
      box.top <= reach.bottom &&
      (box.top >= view.bottom || box.bottom <= view.top);
    // Such a box has a provisional size, and the page grows to hold its content when it comes into view.
    if (awaitsScrolling && growsWithContent(element))
      visit.innerClip = {
        view,
        reach: { ...reach, bottom: Infinity },
        floatingReach: { ...floatingReach, bottom: Infinity },
      };
    else if (visit.clips) visit.innerClip = clipInside(element, style, box, visit.clip);
    else if (containsPaint && !meets(box, box)) visit.innerClip = FULLY_CLIPPED;
  }

  /**
   * Decides whether a person can see a text node that is not blank.
   * @param {Text} text
   * @param {Visit} visit Its parent's.
   * @param {Edges | null} knownBox Saves measuring a text that is known to be within reach and large enough.
   * @returns {TextVisibility}
   */
  judgeText(text, visit, knownBox = null) {
    if (!visit.shown || visit.innerClip === FULLY_CLIPPED) return CLIPPED;
    const box = knownBox ?? measureText(text, readingArea(visit.innerClip));
    return typeof box === "string" || this.#hasVisibleLetters(visit, box) ? box : ILLEGIBLE;
  }

  /**
   * Like `judgeText`, for a text node anywhere in the document.
   * @param {Text} text
   * @returns {TextVisibility}
   */
  visibilityOfText(text) {
    const parent = flatParent(text);
    const visit = parent && this.visitOf(parent);
    const isFolded = parent instanceof HTMLDetailsElement && !parent.open;
    return visit && !isFolded ? this.judgeText(text, visit) : CLIPPED;
  }

  /** @param {Text} text */
  showsText(text) {
    return typeof this.visibilityOfText(text) !== "string";
  }

  /**
   * Whether the element's letters in this box can be told from what is behind them.
   * @param {Visit} visit
   * @param {Edges} box
   */
  #hasVisibleLetters(visit, box) {
    const { element, opacity } = visit;
    if (visit.hasContrast) return true;
    if (opacity <= FAINTEST_OPACITY) return false;
    const fill = fillOf(visit);
    const background = this.backgrounds.colourOf(visit);
    if (!fill || contrasts(fill, background, opacity)) return (visit.hasContrast = true);

    const outlines = outlineColoursOf(visit);
    if (outlines.some((it) => !it || contrasts(it, background, opacity)) || hasBackgroundInLetters(visit)) return true;
    const hasColour = [fill, ...outlines].some((it) => it && contrasts(it, null, opacity));
    if (hasColour) return !background || !this.backgrounds.isPlain(element, middleOf(box), background);
    // A document viewer draws its pages on a canvas, and lays the same text over them for selecting.
    return visit.plane?.position === "absolute" && this.backgrounds.liesOnCanvas(element, box);
  }

  /**
   * Whether any of the element's box can be seen.
   * @param {Element} element
   * @param {Edges} box
   */
  showsBox(element, box = edgesOf(element)) {
    const visit = this.visitOf(element);
    if (!visit?.shown || visit.opacity <= FAINTEST_OPACITY || visit.clip === FULLY_CLIPPED) return false;
    return visit.display === "contents" || isInReach(box, visit.clip.reach);
  }

  /**
   * Whether an image or a frame is within reach, and large enough to show anything.
   * @param {Visit} visit
   * @param {Edges} box
   */
  showsPicture(visit, box) {
    const { element, shown, opacity, clip } = visit;
    if (!shown || opacity <= FAINTEST_OPACITY || !isInReach(box, clip.reach)) return false;
    if (Math.min(box.right - box.left, box.bottom - box.top) < SMALLEST_LEGIBLE) return false;
    if (!(element instanceof HTMLImageElement) || element.naturalWidth > 0) return true;
    // Until an image has loaded, its box may be that of its alternative text.
    return !["width", "height"].some((side) => parseFloat(element.getAttribute(side) ?? "") <= 1);
  }

  /**
   * Whether the text in a field can be read. An editor or a code field keeps its value in a transparent field,
   * and draws that value itself in the same place.
   * @param {Visit} visit
   * @param {Edges} box
   */
  showsValue(visit, box) {
    const isLegible = this.#hasVisibleLetters(visit, box) && parseFloat(visit.style.fontSize) >= SMALLEST_LEGIBLE;
    return isLegible || visit.element === focusedElement() || this.backgrounds.hasStandIn(visit, box);
  }

  /**
   * Whether the text of a ::before or ::after can be read.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style The pseudo-element's.
   */
  showsGenerated(element, style) {
    const owner = this.visitOf(element);
    if (!owner || style.display === "none" || parseFloat(style.fontSize) < SMALLEST_LEGIBLE) return false;
    if ([style.left, style.top, style.textIndent].some((offset) => parseFloat(offset) <= OFF_SCREEN_OFFSET))
      return false;
    const visit = this.begin(element, style, owner, false);
    this.#applyEffects(visit, false);
    const box = edgesOf(element);
    // The element has no size of its own if the pseudo-element floats.
    const place = { ...box, right: box.right + 2, bottom: box.bottom + 2 };
    return visit.shown && isInReach(place, visit.clip.reach) && this.#hasVisibleLetters(visit, place);
  }

  /**
   * Whether nothing at all marks the element's box: no background, border, icon or picture.
   * @param {Visit} visit
   * @param {Edges} box
   */
  isBlank({ element, style, parent }, box) {
    const around = this.backgrounds.colourOf(parent);
    const hasBorder = style.borderWidth !== "0px" && coloursIn(style.borderColor).some((it) => contrasts(it, around));
    const hasGenerated = (/** @type {Element} */ part) =>
      ["::before", "::after"].some((pseudo) => getComputedStyle(part, pseudo).content !== "none");
    if (!around || hasBorder || [element, ...element.querySelectorAll("*")].some(hasGenerated)) return false;
    return this.backgrounds.isPlain(element, middleOf(box), around);
  }

  /**
   * Returns what a frame's document needs to know of what lies behind it.
   * @param {{ visit: Visit, edges: Edges }} frame
   * @param {boolean} isChecked Whether to look at all that could be painted there, or only at the ancestors.
   * @returns {import("./background.js").FrameBackground}
   */
  backgroundOfFrame({ visit, edges }, isChecked) {
    const colour = this.backgrounds.colourOf(visit);
    // The frame may ask for the check, and then this document's own background must have had it.
    this.backgrounds.confirm(colour);
    const isVaried = isChecked && colour !== null && !this.backgrounds.isPlain(visit.element, middleOf(edges), colour);
    return { colour: isVaried ? null : colour, isChecked, isDark: hasDarkScheme(visit.style) };
  }

  /**
   * Returns the visible text in a node, with a line break after each block.
   * @param {Node} node
   * @returns {string}
   */
  textIn(node) {
    if (node instanceof Text) return !node.data.trim() || this.showsText(node) ? node.data : "";
    const visit = node instanceof Element ? this.visitOf(node) : null;
    if (!visit || infoOf(visit.element).traits & LEAF) return "";
    if (visit.element.localName === "br") return "\n";
    const text = [...flatChildren(visit.element)].map((child) => this.textIn(child)).join("");
    return /^(inline|contents|ruby)/.test(visit.display) ? text : `\n${text}\n`;
  }
}

/** @type {Visibility | null} */
let sharedVisibility = null;

/** Returns the current visibility. It is shared until the running script returns, as the page cannot change. */
export function currentVisibility() {
  if (!sharedVisibility) Promise.resolve().then(() => (sharedVisibility = null));
  return (sharedVisibility ??= new Visibility());
}
