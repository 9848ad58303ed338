// One pass over the rendered tree: which of the visible elements are reported, and how their text runs.

import { watchRoot } from "../activity.js";
import { flatChildren, shadowOf } from "../flat-tree.js";
import { invalidate, track } from "../cache-deps.js";
import { matchedElements } from "../registry.js";
import { CLIPPED, currentVisibility, isClosedSelect } from "../visibility/visibility.js";
import { Builder, isPopupOf, onlyControls, svgTitle, withoutDrawnText } from "./builder.js";
import { FULLY_CLIPPED, edgesOf, scrollOffsets, scrollStateOf } from "./clip.js";
import { hasEditContext } from "./editors.js";
import { findings } from "./findings.js";
import { considerAsHost } from "./hosts.js";
import { CUSTOM, LEAF, MAY_HOST_ROOT, NEVER_RENDERED, MAY_HIDE_CHILDREN, infoOf } from "./element-info.js";
import { areaNodes, fallbackNodes, isNamedShape } from "./pictures.js";
import { NO_HINT, hasPointerCursor, holdsItems, letsPointerThrough, pressableHint } from "./pressable.js";
import { isControlKind, kindOf } from "./roles.js";
import { Subtrees } from "./subtrees.js";
import { Flow, isLigature, isSureToShowText, markupAround } from "./text.js";

/** @import { UiNode, Visit } from "./node.js" */
/** @import { Kind } from "./roles.js" */
/** @import { ElementInfo } from "./element-info.js" */

/** @type {Kind} */
const SHAPE = ["img", "shape"];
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

/**
 * @param {Flow} flow
 * @param {UiNode[]} nodes
 * @param {Visit} visit The block's.
 */
function addBlockTo(flow, nodes, visit) {
  if (nodes.length) flow.addBlock(nodes);
  else if (!visit.floats) flow.addUnmeasured(" ");
}

let walkCount = 0;

export class Walk {
  number = ++walkCount;
  visibility = currentVisibility();
  builder = new Builder(this.visibility);
  /** @type {Map<Element, Visit>} */
  positioned = new Map();
  /** Whether a limit left part of the page out. */
  isTruncated = false;
  hasUnrenderedRows = false;
  #words = this.builder.words;
  /** Null while nothing is kept for the next walk. @type {Subtrees | null} */
  #subtrees;
  /** Whether nothing in the current element can be taken over from the last walk. */
  #isStale = false;

  /** @param {import("./changes.js").Changes | null} changes */
  constructor(changes) {
    this.#subtrees = changes && new Subtrees(this, changes);
  }

  get reusedCount() {
    return this.#subtrees?.reusedCount ?? 0;
  }

  /** @returns {{ visit: Visit, nodes: UiNode[] }} */
  run() {
    const root = document.documentElement;
    const visit = this.visibility.begin(root, getComputedStyle(root), null, true);
    const flow = new Flow(visit, null);
    this.#isStale = this.#subtrees?.isStale(root, infoOf(root)) ?? true;
    this.#children(visit, infoOf(root), flow);
    flow.endRun();
    return { visit, nodes: flow.nodes };
  }

  /**
   * @param {Visit} visit
   * @param {ElementInfo} info
   * @param {Flow} flow
   */
  #children(visit, { tag, traits }, flow) {
    const element = visit.element;
    const shadow = shadowOf(element);
    if (shadow) watchRoot(shadow);
    else if (traits & MAY_HOST_ROOT) considerAsHost(element);
    const mayHideChildren = (traits & MAY_HIDE_CHILDREN) !== 0;
    visit.showsAllText = visit.shown && tag !== "details";
    if (shadow || tag === "slot") {
      // A shadow tree has style rules of its own, which are not followed.
      const subtrees = this.#subtrees;
      this.#subtrees = null;
      for (const child of flatChildren(element)) this.#child(child, visit, flow, mayHideChildren);
      this.#subtrees = subtrees;
      findings.needsAll();
    } else if (tag === "details" && element instanceof HTMLDetailsElement && !element.open) {
      const summary = element.querySelector(":scope > summary");
      if (summary) this.#element(summary, visit, flow, mayHideChildren);
    } else {
      for (let child = element.firstChild; child; child = child.nextSibling)
        this.#child(child, visit, flow, mayHideChildren);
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
      this.#text(/** @type {Text} */ (child), visit, flow);
    }
  }

  /**
   * @param {Text} piece
   * @param {Visit} visit
   * @param {Flow} flow
   */
  #text(piece, visit, flow) {
    const data = piece.data;
    if (!data.trim()) {
      this.#words.add(data, visit, visit.innerClip === FULLY_CLIPPED ? CLIPPED : null);
      flow.addUnmeasured(data);
    } else if (visit.inControl && isLigature(data, visit)) {
      this.#words.add(` ${data} `, visit, CLIPPED);
      visit.showsAllText = false;
    } else {
      const verdict = this.visibility.judgeText(piece, visit, flow.textBox);
      const isHidden = typeof verdict === "string";
      this.#words.add(data, visit, isHidden ? verdict : null);
      visit.showsAllText &&= !isHidden;
      if (!isHidden) {
        flow.addText(piece, data, verdict, visit);
      } else if (/\s/.test(data)) {
        flow.addUnmeasured(" ");
        this.#words.addSpace();
      }
    }
  }

  /**
   * @param {Element} element
   * @param {Visit} parent
   * @param {Flow} flow
   * @param {boolean} mayLackABox
   */
  #element(element, parent, flow, mayLackABox) {
    const info = infoOf(element);
    const [subtrees, wasStale] = [this.#subtrees, this.#isStale];
    if (info.traits & NEVER_RENDERED) return;
    if (parent.depth >= DEEPEST || this.visibility.visitCount >= MOST_VISITS) {
      this.isTruncated = true;
      findings.needsAll();
      return;
    }
    if (!subtrees || !element.firstElementChild) {
      this.#visit(element, info, parent, flow, mayLackABox);
      return;
    }
    const kept = wasStale ? null : subtrees.reuse(element, info, parent);
    if (kept) {
      addBlockTo(flow, kept.nodes, kept.visit);
      return;
    }
    const mark = subtrees.mark();
    this.#isStale = subtrees.isStale(element, info) || wasStale;
    subtrees.keep(mark, info, this.#visit(element, info, parent, flow, mayLackABox));
    this.#isStale = wasStale;
  }

  /**
   * @param {Element} element
   * @param {ElementInfo} info
   * @param {Visit} parent
   * @param {Flow} flow
   * @param {boolean} mayLackABox
   * @returns {{ visit: Visit, nodes: UiNode[] } | undefined} Its result, if it is a block that its neighbours have no part in.
   */
  #visit(element, info, parent, flow, mayLackABox) {
    const { tag, traits, style } = info;
    // An upgrade can make it a form's control.
    if (traits & CUSTOM) track(element, isDefined);
    const visit = this.visibility.enter(element, info, parent, mayLackABox);
    if (!visit) return;
    // Its content is laid out only on demand, so the browser's counts miss a change there.
    if (visit.isLazy) invalidate();

    const { display, hasAttributes, clips, floats } = visit;
    if (floats) this.positioned.set(element, visit);
    const floatsBottom = this.#noteVisit(visit);
    let kind = kindOf(element, tag, hasAttributes);
    if (!kind && traits & MAY_HIDE_CHILDREN && !parent.inControl && isNamedShape(element)) kind = SHAPE;
    if (hasAttributes && kind?.[0] === "table" && lacksRows(element)) {
      this.hasUnrenderedRows = true;
      findings.needsAll();
    }
    const isPopup = floats && (parent.inControl || hasPointerCursor(parent)) && isPopupOf(element, kind);
    if (isPopup) [visit.inControl, visit.delegates] = [false, hasPointerCursor(visit)];
    const isControl = isControlKind(kind);
    const hint = isPopup || isControl ? NO_HINT : pressableHint(visit);
    if (visit.isTransparent && !this.#isUsableThoughTransparent(visit, kind)) {
      this.#leaveFloat(visit, floatsBottom);
      return;
    }

    const isInline =
      (display === "inline" || display === "contents" || display === "ruby") &&
      !(tag === "text" && element instanceof SVGTextElement);
    const isPlain =
      !kind && !hint && !floats && tag !== "label" && element !== this.builder.focused && !matchedElements.has(element);
    if (isPlain && isInline) {
      this.#inline(visit, info, flow);
      return;
    }
    const hidesOptions = tag === "select" && isClosedSelect(element);
    const isCaptioned =
      (isControl || (kind?.[0] === "cell" && !hint)) && !clips && !hidesOptions && holdsOneText(element);
    const edges = visit.box ?? (isCaptioned ? edgesOf(element) : null);
    if (clips) track(element, scrollOffsets);

    const wasAriaHidden = visit.isAriaHidden;
    if (isControl || tag === "label") visit.isAriaHidden = false;
    if (isControl) visit.inControl = true;
    if (hint) visit.delegates = holdsItems(element, parent.delegates && hasPointerCursor(visit));
    if (!isInline) this.#words.addSpace();
    const mark = this.#words.mark;
    const inner = new Flow(visit, isCaptioned && edges && isSureToShowText(visit, edges) ? edges : null);
    const isLeaf = traits & LEAF || kind?.[0] === "input" || kind?.[0] === "web";
    if (!isLeaf && !hidesOptions) this.#children(visit, info, inner);
    inner.endRun();
    this.#leaveFloat(visit, floatsBottom);

    let nodes =
      this.builder.wrappers.size && this.builder.wrappers.has(element) ? onlyControls(inner.nodes) : inner.nodes;
    if (this.builder.editors.size && this.builder.editors.has(element)) nodes = withoutDrawnText(nodes);
    if (clips || !isPlain) {
      const scroll = clips && visit.innerClip !== FULLY_CLIPPED ? scrollStateOf(element, style) : null;
      const node = visit.shown
        ? this.builder.build(visit, kind, visit.delegates ? NO_HINT : hint, edges, nodes, mark, scroll)
        : null;
      if (node) nodes = [node];
      if (node && tag === "canvas" && element.firstElementChild) node.children = fallbackNodes(visit);
      if (visit.shown && hasAttributes && tag === "img" && element.hasAttribute("usemap"))
        nodes = [...nodes, ...areaNodes(visit)];
      if (tag === "label" && element instanceof HTMLLabelElement)
        nodes = this.builder.label(element, visit, nodes, mark);
    }
    if (isPopup) this.#words.forgetSince(mark);
    else if (hasAttributes && !isControl) this.#addIconLabel(visit, mark, wasAriaHidden);
    if (!isInline) this.#words.addSpace();

    const staysInSentence =
      isInline && nodes.length === 1 && tag !== "label" && nodes[0].text !== "" && nodes[0].value === null;
    if (staysInSentence && !kind?.[0].match(/btn|chk|radio|cell/)) flow.addInline(nodes[0]);
    else if (!isInline || nodes.length) addBlockTo(flow, nodes, visit);
    // A popup goes by its owner's box, and a nameless button by the wrapper around it.
    const standsAlone =
      !isInline && !visit.inControl && !isPopup && !(floats && hasPointerCursor(parent)) && !(hint && !nodes[0]?.text);
    return standsAlone ? { visit, nodes } : undefined;
  }

  /**
   * Notes what a later walk needs to know of an element.
   * @param {Visit} visit
   * @returns {number | null} If text flows around it, how far down the floats before it reach.
   */
  #noteVisit(visit) {
    const { element, floats, position, display } = visit;
    findings.visits.push(visit);
    if (!this.#subtrees) return null;
    if (floats || position === "sticky") findings.anchors.push({ element, box: visit.box ?? edgesOf(element) });
    if (visit.topLayer) findings.needsAll();
    if (
      floats ||
      display.startsWith("inline") ||
      display.startsWith("table-") ||
      display === "contents" ||
      visit.style.cssFloat === "none"
    )
      return null;
    const { floatsBottom } = this.#subtrees;
    this.#subtrees.floatsBottom = -Infinity;
    return floatsBottom;
  }

  /**
   * @param {Visit} visit
   * @param {number | null} floatsBottom What `#noteVisit` has returned.
   */
  #leaveFloat({ element, style }, floatsBottom) {
    if (floatsBottom === null || !this.#subtrees) return;
    this.#subtrees.floatsBottom = Math.max(floatsBottom, edgesOf(element).bottom + parseFloat(style.marginBottom));
    findings.needsAll();
  }

  /**
   * @param {Visit} visit
   * @param {ElementInfo} info
   * @param {Flow} flow
   */
  #inline(visit, info, flow) {
    // Neighbours that only a margin keeps apart are still two words.
    const standsApart =
      info.tag === "br" || (visit.element.previousSibling instanceof Element && this.#hasGapBefore(visit));
    if (standsApart) {
      flow.addUnmeasured(" ");
      this.#words.addSpace();
    }
    const mark = this.#words.mark;
    let [opening, closing] = markupAround(visit, info.tag, flow);
    if (opening && !this.visibility.textIn(visit.element).trim()) opening = closing = "";
    this.#addMarkup(opening, visit, flow);
    this.#children(visit, info, flow);
    this.#addMarkup(closing, visit, flow);
    if (visit.inControl) this.#addIconLabel(visit, mark, visit.isAriaHidden);
  }

  /**
   * @param {string} markup
   * @param {Visit} visit
   * @param {Flow} flow
   */
  #addMarkup(markup, visit, flow) {
    if (!markup || !visit.shown) return;
    flow.addUnmeasured(markup);
    this.#words.add(markup, visit, null);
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
   * @param {boolean} isAriaHidden
   */
  #addIconLabel(visit, mark, isAriaHidden) {
    if (isAriaHidden || !visit.shown) return;
    const element = visit.element;
    const label =
      element.ariaLabel ?? element.getAttribute("alt") ?? (element.localName === "svg" ? svgTitle(element) : null);
    if (label && !this.#words.since(mark).spoken) this.#words.add(` ${label} `, visit, CLIPPED);
  }

  /**
   * Pages lay clear inputs over their own drawings, and clear sheets over the page to catch clicks.
   * @param {Visit} visit
   * @param {Kind | undefined} kind
   */
  #isUsableThoughTransparent(visit, kind) {
    const element = visit.element;
    // Pages keep a trace of opacity on a control that must take the pointer over its drawing.
    if (isControlKind(kind) && visit.opacity > 0 && this.visibility.backgrounds.hasStandIn(visit, edgesOf(element)))
      return true;
    // It may take the keys for an editor or a terminal.
    if (element.localName === "textarea" || hasEditContext(element)) return true;
    if (element instanceof HTMLInputElement || element instanceof HTMLSelectElement) {
      return (
        element.ariaHidden !== "true" &&
        (kind?.[0] !== "input" || kind[1] === "combobox" || element === this.builder.focused)
      );
    }
    if (element.childElementCount <= 2 && element.firstElementChild?.matches("input[role=combobox], :focus"))
      return true;
    return (
      visit.position === "fixed" &&
      !letsPointerThrough(visit.style) &&
      !element.firstElementChild &&
      !element.textContent?.trim()
    );
  }
}
