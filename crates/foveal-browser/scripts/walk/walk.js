// One pass over the rendered tree, which finds every element worth reporting.

import { watchRoot } from "../activity.js";
import { flatChildren, focusedElement, shadowOf } from "../flat-tree.js";
import { pinned } from "../registry.js";
import {
  SHUT,
  areaOf,
  clipInside,
  isClippedAway,
  meets,
  overlap,
  pageClip,
  scrollStateOf,
  viewportOverflowSource,
} from "./clip.js";
import { describeControl, isConcealed, shellOf } from "./controls.js";
import { considerAsHost } from "./hosts.js";
import { ariaName, controlOf, generatedText, iconHint, textOf } from "./names.js";
import {
  DISABLED,
  ENTRY_LINE,
  ENTRY_LINES,
  FLOATING,
  FOCUSED,
  FRAME,
  INCIDENTAL,
  INERT,
  MODAL,
  PAINTED,
  PINNED,
  PRESSABLE,
  UiNode,
  tidy,
} from "./node.js";
import { NO_SIGN, holdsItems, isPressable, signOfPressing } from "./pressable.js";
import { CONTROL_ROLES, kindOf } from "./roles.js";
import { topLayerPosition } from "./stacking.js";
import { Flow, Words, isLigature } from "./text.js";

/** @typedef {import("./node.js").Visit} Visit */
/** @typedef {import("./node.js").Edges} Edges */
/** @typedef {import("./roles.js").Kind} Kind */

const DEEPEST = 600;
const MOST_VISITS = 500_000;
const NEVER_RENDERED = new Set(["script", "style", "head", "template", "noscript", "defs", "title", "desc"]);
const LEAF_TAGS = new Set([
  "input",
  "textarea",
  "img",
  "canvas",
  "video",
  "audio",
  "iframe",
  "frame",
  "progress",
  "meter",
  "option",
]);
/** @type {Kind} */
const PLAIN = ["group", ""];

export class Walk {
  /** @type {Map<Element, UiNode>} */
  nodes = new Map();
  /** @type {import("./names.js").SeenLabel[]} */
  labels = [];
  /** @type {Map<Element, Visit>} */
  positioned = new Map();
  /** Whether a limit left part of the page out. */
  isCut = false;
  focused = focusedElement();
  page = pageClip();
  #viewport = { view: this.page.view, reach: this.page.view, berth: this.page.view };
  #overflowSource = viewportOverflowSource();
  #words = new Words();
  #visits = 0;
  /** @type {Set<Element>} */
  #shells = new Set();

  /** @returns {{ visit: Visit, nodes: UiNode[] }} */
  run() {
    const root = document.documentElement;
    const visit = this.enter(root, getComputedStyle(root), null, true);
    const flow = new Flow(visit);
    this.#children(visit, flow);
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
    if (floats && isClippedAway(style)) clip = SHUT;

    let inherited = (parent?.inherited ?? 0) & ~INERT;
    if (position === "fixed") inherited |= PINNED;
    if (style.pointerEvents === "none" || style.getPropertyValue("interactivity") === "inert") inherited |= INERT;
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
      inherited,
      shown: style.visibility === "visible",
      hand: style.cursor === "pointer",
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
   * @param {Flow} flow
   */
  #children(visit, flow) {
    const element = visit.element;
    const shadow = shadowOf(element);
    if (shadow) watchRoot(shadow);
    else considerAsHost(element);
    if (shadow || element instanceof HTMLSlotElement) {
      for (const child of flatChildren(element)) this.#child(child, visit, flow);
    } else if (element instanceof HTMLDetailsElement && !element.open) {
      const summary = element.querySelector(":scope > summary");
      if (summary) this.#element(summary, visit, flow);
    } else {
      for (let child = element.firstChild; child; child = child.nextSibling) this.#child(child, visit, flow);
    }
  }

  /**
   * @param {Node} child
   * @param {Visit} visit
   * @param {Flow} flow
   */
  #child(child, visit, flow) {
    const type = child.nodeType;
    if (type === Node.ELEMENT_NODE) {
      this.#element(/** @type {Element} */ (child), visit, flow);
    } else if (type === Node.TEXT_NODE && visit.shown) {
      const piece = /** @type {Text} */ (child);
      const isIcon = visit.inControl && isLigature(piece.data, visit);
      this.#words.add(isIcon ? ` ${piece.data} ` : piece.data, visit, !isIcon);
      if (!isIcon && visit.innerClip !== SHUT) flow.addText(piece);
    }
  }

  /**
   * @param {Element} element
   * @param {Visit} parent
   * @param {Flow} flow
   */
  #element(element, parent, flow) {
    const tag = element.localName;
    if (NEVER_RENDERED.has(tag)) return;
    if (parent.depth >= DEEPEST || this.#visits >= MOST_VISITS) {
      this.isCut = true;
      return;
    }
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === "none" || (display !== "contents" && !element.checkVisibility())) return;
    const hasAttributes = element.hasAttributes();
    if (display !== "inline" && style.contentVisibility === "hidden") return;

    const visit = this.enter(element, style, parent, hasAttributes);
    const floats = visit.position === "absolute" || visit.position === "fixed";
    if (floats) this.positioned.set(element, visit);
    const kind = kindOf(element, tag, hasAttributes);
    const sign = kind && CONTROL_ROLES.has(kind[0]) ? NO_SIGN : signOfPressing(visit, hasAttributes);
    if (style.opacity === "0" && !this.#isUsableThoughClear(visit, kind)) return;

    const isInline = (display === "inline" || display === "contents") && !(element instanceof SVGTextElement);
    const isPlain = !kind && !sign && !floats && tag !== "label" && element !== this.focused && !pinned.has(element);
    if (isPlain && isInline) {
      this.#inline(visit, flow, tag);
      return;
    }
    const clips = !isInline && style.overflow !== "visible" && element !== this.#overflowSource;
    const edges = clips || !isPlain ? element.getBoundingClientRect() : null;
    if (edges && floats && areaOf(edges) > 4 && !meets(edges, visit.clip.berth)) visit.clip = visit.innerClip = SHUT;
    if (edges && clips) visit.innerClip = clipInside(element, style, edges, visit.clip);
    if (visit.position !== "static" || (clips && style.transform !== "none")) visit.absoluteClip = visit.innerClip;

    const isControl = kind !== undefined && CONTROL_ROLES.has(kind[0]);
    const wasMuted = visit.muted;
    if (isControl || tag === "label") visit.muted = false;
    if (isControl) visit.inControl = true;
    if (sign) visit.delegates = holdsItems(element);
    if (!isInline) this.#words.addSpace();
    const mark = this.#words.mark;
    const inner = new Flow(visit);
    if (!LEAF_TAGS.has(tag) && !(kind && /^(input|select)$/.test(kind[0]))) this.#children(visit, inner);
    inner.endRun();

    let nodes = this.#shells.has(element) ? onlyControls(inner.nodes) : inner.nodes;
    if (edges) {
      const scroll = clips && visit.innerClip !== SHUT ? scrollStateOf(element, style) : null;
      const node = visit.shown
        ? this.#build(visit, kind, visit.delegates ? NO_SIGN : sign, edges, nodes, mark, scroll)
        : null;
      if (node) nodes = [node];
      if (element instanceof HTMLLabelElement) nodes = this.#label(element, visit, edges, nodes, mark);
    }
    if (hasAttributes && !isControl) this.#speakLabel(visit, mark, wasMuted);
    if (!isInline) this.#words.addSpace();

    const staysInSentence =
      isInline && nodes.length === 1 && tag !== "label" && nodes[0].text !== "" && nodes[0].value === null;
    if (staysInSentence && !kind?.[0].match(/btn|chk|radio/)) flow.addInline(nodes[0]);
    else if (nodes.length) flow.addBlock(nodes);
    else if (!isInline && !floats) flow.addSpace();
  }

  /**
   * @param {Visit} visit
   * @param {Flow} flow
   * @param {string} tag
   */
  #inline(visit, flow, tag) {
    // Neighbours that only a margin keeps apart are still two words.
    const standsApart = tag === "br" || (visit.element.previousSibling instanceof Element && this.#hasGapBefore(visit));
    if (standsApart) {
      flow.addSpace();
      this.#words.addSpace();
    }
    const mark = this.#words.mark;
    this.#children(visit, flow);
    if (visit.inControl) this.#speakLabel(visit, mark, visit.muted);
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
        element.ariaHidden !== "true" && (kind?.[0] !== "input" || kind[1] === "combobox" || element === this.focused)
      );
    }
    if (element.childElementCount <= 2 && element.firstElementChild?.matches("input[role=combobox]")) return true;
    return (
      visit.position === "fixed" &&
      !(visit.inherited & INERT) &&
      !element.firstElementChild &&
      !element.textContent?.trim()
    );
  }

  /**
   * Makes the element's node, if it deserves one.
   * @param {Visit} visit
   * @param {Kind | undefined} kind
   * @param {number} sign
   * @param {Edges} box
   * @param {UiNode[]} children
   * @param {number} mark
   * @param {number[] | null} scroll
   * @returns {UiNode | null}
   */
  #build(visit, kind, sign, box, children, mark, scroll) {
    const element = visit.element;
    const [role, subrole] = kind ?? PLAIN;
    const node = new UiNode(visit, role, box);
    node.subrole = subrole;
    node.children = children;
    node.scroll = scroll;
    if (element === this.focused) node.flags |= FOCUSED;
    const isControl = CONTROL_ROLES.has(role);
    const isPressed =
      sign !== NO_SIGN && !subrole.match(/dialog|popover|tabpanel|listbox/) && isPressable(sign, box, children);
    const keep = isControl || isPressed ? this.#fillOperable(node, isControl, mark) : this.#fillStatic(node);
    if (!keep) return null;
    if (!isControl && (visit.position === "absolute" || visit.position === "fixed")) node.flags |= FLOATING;
    if (visit.topLayer && element.matches(":modal")) node.flags |= MODAL;
    if (
      (node.flags & FLOATING || (subrole && role === "group") || role === "menu" || role === "list") &&
      isPainted(visit.style)
    ) {
      node.flags |= PAINTED;
    }
    this.nodes.set(element, node);
    return node;
  }

  /**
   * @param {UiNode} node
   * @param {boolean} isControl
   * @param {number} mark
   */
  #fillOperable(node, isControl, mark) {
    const { element, visit, children } = node;
    const hasAttributes = element.hasAttributes();
    describeControl(node, hasAttributes);
    if (element instanceof HTMLInputElement && (node.role === "select" || node.subrole === "combobox"))
      this.#adoptShell(node, element);
    if (areaOf(node.edges) === 0 && children.length) node.edges = children[0].edges;
    if (!meets(node.edges, node.clip.reach) || isConcealed(element)) return false;

    const holdsValue = node.value !== null;
    const { seen, spoken } = this.#words.since(mark);
    // With no box for any of its text, none of it is seen.
    const shownText = children.length ? seen : "";
    if (!holdsValue) node.text ||= shownText;
    node.label = hasAttributes ? ariaName(element, holdsValue) : "";
    if (!node.label && !holdsValue && spoken !== shownText) node.label = spoken;
    if (!node.label && !/[\p{L}\p{N}]/u.test(node.text))
      node.label = tidy(element.getAttribute("alt") ?? element.getAttribute("title") ?? "");
    if (!node.label && !node.text && !holdsValue) node.text = generatedText(element);
    if (!node.label && !node.text && !holdsValue && !node.role.match(/chk|radio/)) node.placeholder = iconHint(element);
    // Terminals and editors catch keys in a clear field, and empty it as they go.
    if (visit.style.opacity === "0" && node.role === "input" && node.subrole !== "combobox")
      node.flags &= ~(ENTRY_LINE | ENTRY_LINES);

    const isOneText = children.length === 1 && children[0].run > 0 && !children[0].children.length;
    if (!isControl) {
      node.flags |= PRESSABLE;
      if (node.role === "group") {
        [node.role, node.subrole] = isOneText || !node.text ? ["btn", "generic"] : ["other", ""];
      }
      // Inside a control, only a part of its own counts, such as a tab's close mark.
      if (visit.inControl && node.text.length > 1) return false;
    }
    const isPart = (/** @type {UiNode} */ child) =>
      !child.flags || !(child.flags & (PRESSABLE | FOCUSED | INCIDENTAL | FLOATING));
    if (isOneText) node.children = [];
    else
      node.children = children.filter(
        (child) => !(isPart(child) && (child.role === "img" || (node.role === "btn" && child.run > 0))),
      );
    return true;
  }

  /**
   * @param {UiNode} node
   * @param {HTMLInputElement} input
   */
  #adoptShell(node, input) {
    const shell = shellOf(input);
    if (!shell) return;
    node.standIn = shell;
    this.#shells.add(shell);
    node.edges = shell.getBoundingClientRect();
    node.value ||= tidy(textOf(shell).replace(input.ariaLabel ?? "", ""));
    /** @type {Visit} */
    let visit = node.visit;
    while (visit.element !== shell && visit.parent) visit = visit.parent;
    node.clip = visit.clip;
    node.flags = (node.flags & ~INERT) | (visit.inherited & INERT);
  }

  /** @param {UiNode} node */
  #fillStatic(node) {
    const { element, visit, children, role, subrole } = node;
    const isReachable = meets(node.edges, node.clip.reach);
    node.label = element.hasAttributes() ? ariaName(element, false) : "";
    if (role === "web" || role === "img") {
      node.label ||= tidy(element.getAttribute("alt") ?? element.getAttribute("title") ?? svgTitle(element) ?? "");
      if (role === "web") node.flags |= FRAME;
      const isNamed = node.label !== "" && element.ariaHidden !== "true";
      if (isReachable && (role === "web" || subrole || isNamed)) return true;
    } else if (subrole === "progress" || element instanceof HTMLSelectElement) {
      describeControl(node, true);
      return isReachable;
    }
    if (element.localName === "fieldset")
      node.label ||= tidy(element.querySelector(":scope > legend")?.textContent ?? "");
    if (node.scroll && role === "group" && !subrole) node.role = "scroll";

    const only = children.length === 1 && children[0].run > 0 && children[0].element === element ? children[0] : null;
    const isAskedFor = pinned.has(element) || (node.flags & FOCUSED) !== 0;
    const holdsText = role === "cell" || role === "txt" || /^(alert|status|tooltip)$/.test(subrole);
    if (only && !node.scroll && (holdsText || (isAskedFor && role === "group" && !subrole))) {
      // The element and its one run of text are the same thing to a reader.
      if (role !== "cell") [node.role, node.edges] = ["txt", pinned.has(element) ? node.edges : only.edges];
      [node.text, node.span, node.children] = [only.text, only.span, only.children];
      return true;
    }
    const floats = visit.position === "absolute" || visit.position === "fixed";
    const isStructure =
      (role === "group" && (subrole !== "" || node.label !== "")) ||
      /^(menu|table|toolbar)$/.test(role) ||
      subrole === "listbox";
    const isGrouping =
      (role === "row" || role === "list") && children.length > (subrole === "item" || role === "list" ? 1 : 0);
    if (role === "txt" || role === "img" || (subrole === "item" && !isGrouping))
      [node.role, node.subrole] = ["group", ""];
    if (children.length && (isStructure || isGrouping || floats || node.scroll)) return true;
    const isSheet = floats && areaOf(overlap(node.edges, node.clip.view)) >= innerWidth * innerHeight * 0.5;
    if (isSheet || (node.flags & FOCUSED && (isReachable || children.length))) return true;
    node.flags |= INCIDENTAL;
    return isAskedFor && (isReachable || children.length > 0);
  }

  /**
   * Notes the label for its control; for a tick box that the page hides, the label takes its place.
   * @param {HTMLLabelElement} label
   * @param {Visit} visit
   * @param {Edges} edges
   * @param {UiNode[]} nodes
   * @param {number} mark
   */
  #label(label, visit, edges, nodes, mark) {
    const { seen, spoken } = this.#words.since(mark);
    const inside = nodes.flatMap((node) => (node.role === "group" ? node.children : [node]));
    this.labels.push({ element: label, text: spoken || seen, texts: inside.filter((node) => node.run > 0) });
    const control = controlOf(label);
    if (!isConcealed(control) || this.nodes.has(control) || !visit.shown || !meets(edges, visit.clip.reach))
      return nodes;
    const [role, subrole] = kindOf(control, "input", true) ?? PLAIN;
    const node = new UiNode(visit, role, edges);
    [node.element, node.subrole, node.label] = [control, subrole, ariaName(control, false)];
    if (control === this.focused) node.flags |= FOCUSED;
    describeControl(node, true);
    this.nodes.set(control, node);
    return [node, ...nodes];
  }
}

/**
 * The text in a custom select's box is its value, and is not listed a second time.
 * @param {UiNode[]} nodes
 * @returns {UiNode[]}
 */
function onlyControls(nodes) {
  return nodes.flatMap((node) => (CONTROL_ROLES.has(node.role) ? [node] : onlyControls(node.children)));
}

/** @param {Element} element */
function svgTitle(element) {
  return element.querySelector(":scope > title")?.textContent ?? null;
}

/** @param {CSSStyleDeclaration} style */
function isPainted(style) {
  return style.backgroundColor !== "rgba(0, 0, 0, 0)" || style.boxShadow !== "none" || style.backgroundImage !== "none";
}
