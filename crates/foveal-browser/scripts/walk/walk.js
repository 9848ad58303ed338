// One pass over the rendered tree: what is shown, how it is clipped, and how its text runs.

import { watchRoot } from "../activity.js";
import { flatChildren, shadowOf } from "../flat-tree.js";
import { doubt, rely } from "../grounds.js";
import { pinned } from "../registry.js";
import { Builder, isPopupOf, onlyControls, svgTitle } from "./builder.js";
import {
  SHUT,
  areaOf,
  clipInside,
  edgesOf,
  isClippedAway,
  meets,
  pageClip,
  scrollOffsets,
  scrollStateOf,
  viewportOverflowSource,
} from "./clip.js";
import { considerAsHost } from "./hosts.js";
import { DISABLED, PINNED } from "./node.js";
import { CUSTOM, LEAF, MAY_HOST_ROOT, NEVER_RENDERED, SCROLLS, WITHHOLDS, natureOf } from "./nature.js";
import { NO_SIGN, hasHand, holdsItems, letsPointerThrough, signOfPressing } from "./pressable.js";
import { CONTROL_ROLES, kindOf } from "./roles.js";
import { topLayerPosition } from "./stacking.js";
import { Flow, isLigature, plainlyShowsText, typographyOf } from "./text.js";

/** @typedef {import("./node.js").UiNode} UiNode */
/** @typedef {import("./node.js").Visit} Visit */
/** @typedef {import("./roles.js").Kind} Kind */
/** @typedef {import("./nature.js").Nature} Nature */

const DEEPEST = 600;
const MOST_VISITS = 500_000;

/** @param {Element} element */
const isDefined = (element) => element.matches(":defined");

/** @param {Element} element */
function holdsOneText(element) {
  const first = element.firstChild;
  return first?.nodeType === Node.TEXT_NODE && !first.nextSibling && !shadowOf(element);
}

/**
 * A virtualised or paged grid says how many rows it has in all. -1 is an unknown number.
 * @param {Element} table
 */
function lacksRows(table) {
  const count = Number(table.ariaRowCount);
  const rows = count > 0 ? [...table.querySelectorAll("[role=row], tr")] : [];
  return count < 0 || count > new Set(rows.map((row) => row.ariaRowIndex ?? row)).size;
}

export class Walk {
  builder = new Builder();
  /** @type {Map<Element, Visit>} */
  positioned = new Map();
  /** Whether a limit left part of the page out. */
  isCut = false;
  hasUnrenderedRows = false;
  page = pageClip();
  #viewport = { view: this.page.view, reach: this.page.view, berth: this.page.view };
  #overflowSource = viewportOverflowSource();
  #words = this.builder.words;
  #scrolled = { x: scrollX, y: scrollY };
  #visits = 0;

  /** @returns {{ visit: Visit, nodes: UiNode[] }} */
  run() {
    const root = document.documentElement;
    const visit = this.enter(root, getComputedStyle(root), null, true);
    const flow = new Flow(visit, null);
    this.#children(visit, natureOf(root), flow);
    flow.endRun();
    return { visit, nodes: flow.nodes };
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Visit | null} parent
   * @param {boolean} hasAttributes
   * @returns {Visit}
   */
  enter(element, style, parent, hasAttributes) {
    const position = style.position;
    const floats = position === "absolute" || position === "fixed";
    const topLayer = floats ? topLayerPosition(element) : 0;
    let clip = parent?.innerClip ?? this.page;
    if (position === "fixed") clip = this.#viewport;
    else if (position === "absolute") clip = topLayer || !parent ? this.page : parent.absoluteClip;
    if (floats && isClippedAway(style, position)) clip = SHUT;

    let inherited = parent?.inherited ?? 0;
    if (position === "fixed") inherited |= PINNED;
    if (hasAttributes && element.ariaDisabled === "true") inherited |= DISABLED;
    /** @type {Visit} */
    const visit = {
      element,
      style,
      parent,
      depth: (parent?.depth ?? 0) + 1,
      order: ++this.#visits,
      position,
      plane: parent?.plane ?? null,
      topLayer,
      clip,
      innerClip: clip,
      absoluteClip: parent?.absoluteClip ?? this.page,
      scrolled: this.#scrolled,
      inherited,
      shown: style.visibility === "visible",
      isClear: style.opacity === "0",
      hand: undefined,
      muted: (parent?.muted ?? false) || (hasAttributes && element.ariaHidden === "true"),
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
   * @param {Nature} nature
   * @param {Flow} flow
   */
  #children(visit, { tag, traits }, flow) {
    const element = visit.element;
    const shadow = shadowOf(element);
    if (shadow) watchRoot(shadow);
    else if (traits & MAY_HOST_ROOT) considerAsHost(element);
    const withholds = (traits & WITHHOLDS) !== 0;
    if (shadow || tag === "slot") {
      for (const child of flatChildren(element)) this.#child(child, visit, flow, withholds);
    } else if (tag === "details" && element instanceof HTMLDetailsElement && !element.open) {
      const summary = element.querySelector(":scope > summary");
      if (summary) this.#element(summary, visit, flow, withholds);
    } else {
      for (let child = element.firstChild; child; child = child.nextSibling) this.#child(child, visit, flow, withholds);
    }
  }

  /**
   * @param {Node} child
   * @param {Visit} visit
   * @param {Flow} flow
   * @param {boolean} mayLackABox
   */
  #child(child, visit, flow, mayLackABox) {
    const type = child.nodeType;
    if (type === Node.ELEMENT_NODE) {
      this.#element(/** @type {Element} */ (child), visit, flow, mayLackABox);
    } else if (type === Node.TEXT_NODE && visit.shown) {
      const piece = /** @type {Text} */ (child);
      const data = piece.data;
      const isIcon = visit.inControl && isLigature(data, visit);
      this.#words.add(isIcon ? ` ${data} ` : data, visit, !isIcon);
      if (!isIcon && visit.innerClip !== SHUT) flow.addText(piece, data);
    }
  }

  /**
   * @param {Element} element
   * @param {Visit} parent
   * @param {Flow} flow
   * @param {boolean} mayLackABox
   */
  #element(element, parent, flow, mayLackABox) {
    const nature = natureOf(element);
    const { tag, traits, style } = nature;
    if (traits & NEVER_RENDERED) return;
    if (parent.depth >= DEEPEST || this.#visits >= MOST_VISITS) {
      this.isCut = true;
      return;
    }
    // An upgrade can make it a form's control.
    if (traits & CUSTOM) rely(element, isDefined);
    const display = style.display;
    // What no slot takes has no style at all.
    if (display === "none" || display === "") return;
    if (mayLackABox && display !== "contents" && !element.checkVisibility()) return;
    const hasAttributes = element.hasAttributes();
    // Each question to the browser counts, so none is asked whose answer could not apply.
    const mayContain = display !== "inline" && display !== "table-row";
    const skipping = mayContain && !(traits & LEAF) ? style.contentVisibility : "visible";
    if (skipping === "hidden") return;
    // What it holds is laid out only on demand, so a change there goes uncounted.
    if (skipping === "auto") doubt();

    const visit = this.enter(element, style, parent, hasAttributes);
    const floats = visit.position === "absolute" || visit.position === "fixed";
    if (floats) this.positioned.set(element, visit);
    const kind = kindOf(element, tag, hasAttributes);
    if (hasAttributes && kind?.[0] === "table" && !this.hasUnrenderedRows) this.hasUnrenderedRows = lacksRows(element);
    const escapes = floats && (parent.inControl || hasHand(parent)) && isPopupOf(element, kind);
    if (escapes) [visit.inControl, visit.delegates] = [false, hasHand(visit)];
    const isControl = kind !== undefined && CONTROL_ROLES.has(kind[0]);
    const sign = escapes || isControl ? NO_SIGN : signOfPressing(visit, hasAttributes);
    if (visit.isClear && !this.#isUsableThoughClear(visit, kind)) return;

    const isInline =
      (display === "inline" || display === "contents" || display === "ruby") &&
      !(tag === "text" && element instanceof SVGTextElement);
    const isPlain =
      !kind && !sign && !floats && tag !== "label" && element !== this.builder.focused && !pinned.has(element);
    if (isPlain && isInline) {
      this.#inline(visit, nature, flow);
      return;
    }
    const isClosedSelect = tag === "select" && kind?.[0] === "select";
    const mayClip = mayContain && !isInline && !isClosedSelect && (traits & (LEAF | SCROLLS)) !== LEAF;
    const clips = mayClip && element !== this.#overflowSource && style.overflow !== "visible";
    const isCaptioned =
      (isControl || (kind?.[0] === "cell" && !sign)) && !clips && !isClosedSelect && holdsOneText(element);
    const edges = clips || floats || isCaptioned ? edgesOf(element) : null;
    if (clips) rely(element, scrollOffsets);
    if (edges && floats && areaOf(edges) > 4 && !meets(edges, visit.clip.berth)) visit.clip = visit.innerClip = SHUT;
    if (edges && clips) visit.innerClip = clipInside(element, style, edges, visit.clip);
    if (visit.position !== "static" || (clips && style.transform !== "none")) visit.absoluteClip = visit.innerClip;

    const wasMuted = visit.muted;
    if (isControl || tag === "label") visit.muted = false;
    if (isControl) visit.inControl = true;
    if (sign) visit.delegates = holdsItems(element, parent.delegates && hasHand(visit));
    if (!isInline) this.#words.addSpace();
    const mark = this.#words.mark;
    const inner = new Flow(visit, isCaptioned && edges && plainlyShowsText(visit, edges) ? edges : null);
    if (!(traits & LEAF) && kind?.[0] !== "input" && !isClosedSelect) this.#children(visit, nature, inner);
    inner.endRun();

    let nodes = this.builder.shells.size && this.builder.shells.has(element) ? onlyControls(inner.nodes) : inner.nodes;
    if (clips || !isPlain) {
      const scroll = clips && visit.innerClip !== SHUT ? scrollStateOf(element, style) : null;
      const node = visit.shown
        ? this.builder.build(visit, kind, visit.delegates ? NO_SIGN : sign, edges, nodes, mark, scroll)
        : null;
      if (node) nodes = [node];
      if (tag === "label" && element instanceof HTMLLabelElement)
        nodes = this.builder.label(element, visit, nodes, mark);
    }
    if (escapes) this.#words.forgetSince(mark);
    else if (hasAttributes && !isControl) this.#speakLabel(visit, mark, wasMuted);
    if (!isInline) this.#words.addSpace();

    const staysInSentence =
      isInline && nodes.length === 1 && tag !== "label" && nodes[0].text !== "" && nodes[0].value === null;
    if (staysInSentence && !kind?.[0].match(/btn|chk|radio/)) flow.addInline(nodes[0]);
    else if (nodes.length) flow.addBlock(nodes);
    else if (!isInline && !floats) flow.addSpace();
  }

  /**
   * @param {Visit} visit
   * @param {Nature} nature
   * @param {Flow} flow
   */
  #inline(visit, nature, flow) {
    // Neighbours that only a margin keeps apart are still two words.
    const standsApart =
      nature.tag === "br" || (visit.element.previousSibling instanceof Element && this.#hasGapBefore(visit));
    if (standsApart) {
      flow.addSpace();
      this.#words.addSpace();
    }
    const mark = this.#words.mark;
    const [opening, closing] = typographyOf(visit, nature.tag, flow);
    this.#addMarkup(opening, visit, flow);
    this.#children(visit, nature, flow);
    this.#addMarkup(closing, visit, flow);
    if (visit.inControl) this.#speakLabel(visit, mark, visit.muted);
  }

  /**
   * @param {string} markup
   * @param {Visit} visit
   * @param {Flow} flow
   */
  #addMarkup(markup, visit, flow) {
    if (!markup || !visit.shown) return;
    flow.addMarkup(markup);
    this.#words.add(markup, visit, true);
  }

  /** @param {Visit} visit */
  #hasGapBefore({ element, style }) {
    const before = getComputedStyle(/** @type {Element} */ (element.previousSibling));
    return [style.marginLeft, style.paddingLeft, before.marginRight, before.paddingRight].some(
      (gap) => parseFloat(gap) >= 2,
    );
  }

  /**
   * An icon inside a control lends the control its label.
   * @param {Visit} visit
   * @param {number} mark
   * @param {boolean} muted
   */
  #speakLabel(visit, mark, muted) {
    if (muted || !visit.shown) return;
    const element = visit.element;
    const label =
      element.ariaLabel ?? element.getAttribute("alt") ?? (element.localName === "svg" ? svgTitle(element) : null);
    if (label && !this.#words.since(mark).spoken) this.#words.add(` ${label} `, visit, false);
  }

  /**
   * Pages lay clear inputs over their own drawings, and clear sheets over the page to catch clicks.
   * @param {Visit} visit
   * @param {Kind | undefined} kind
   */
  #isUsableThoughClear(visit, kind) {
    const element = visit.element;
    if (element instanceof HTMLInputElement || element instanceof HTMLSelectElement) {
      return (
        element.ariaHidden !== "true" &&
        (kind?.[0] !== "input" || kind[1] === "combobox" || element === this.builder.focused)
      );
    }
    if (element.childElementCount <= 2 && element.firstElementChild?.matches("input[role=combobox]")) return true;
    return (
      visit.position === "fixed" &&
      !letsPointerThrough(visit.style) &&
      !element.firstElementChild &&
      !element.textContent?.trim()
    );
  }
}
