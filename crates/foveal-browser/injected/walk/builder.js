// Decides, once the walk has been through an element, whether it deserves a node, and fills that in.

import { flatParent, focusedElement } from "../flat-tree.js";
import { matchedElements } from "../registry.js";
import { FULLY_CLIPPED, areaOf, edgesOf, meets, overlap } from "./clip.js";
import { describeControl, isConcealed, wrapperOf } from "./controls.js";
import { iconHint, iconInCell, swatchName, tooltipOf } from "./icons.js";
import { ariaName, controlOf, generatedText, legibleText, textOf } from "./names.js";
import {
  DISABLED,
  ENTRY_LINE,
  ENTRY_LINES,
  FLOATING,
  FOCUSED,
  FRAME,
  INCIDENTAL,
  MODAL,
  PAINTED,
  PRESSABLE,
  STRUCK,
  UiNode,
  tidy,
} from "./node.js";
import { NO_HINT, isPressable, isStrip } from "./pressable.js";
import { CONTROL_ROLES, isEditor, kindOf } from "./roles.js";
import { HAS_WORD, NameCollector } from "./text.js";

/** @import { Edges, Visit } from "./node.js" */
/** @import { Kind } from "./roles.js" */

/** @type {Kind} */
const PLAIN = ["group", ""];

export class Builder {
  /** @type {Map<Element, UiNode>} */
  nodes = new Map();
  /** @type {import("./names.js").SeenLabel[]} */
  labels = [];
  /** The boxes that custom selects draw around their inputs. @type {Set<Element>} */
  wrappers = new Set();
  words = new NameCollector();
  focused = focusedElement();
  #visibility;

  /** @param {import("../visibility/visibility.js").Visibility} visibility */
  constructor(visibility) {
    this.#visibility = visibility;
  }

  /**
   * Makes the element's node, if it deserves one.
   * @param {Visit} visit
   * @param {Kind | undefined} kind
   * @param {number} hint
   * @param {Edges | null} box
   * @param {UiNode[]} children
   * @param {number} mark
   * @param {number[] | null} scroll
   * @returns {UiNode | null}
   */
  build(visit, kind, hint, box, children, mark, scroll) {
    const element = visit.element;
    const { 0: role, 1: subrole } = kind ?? PLAIN;
    const node = new UiNode(visit, role, box);
    node.subrole = subrole;
    node.children = children;
    node.scroll = scroll;
    if (element === this.focused) node.flags |= FOCUSED;
    const isControl = CONTROL_ROLES.has(role);
    const respondsToPointer =
      hint !== NO_HINT && !subrole.match(/dialog|popover|tabpanel|listbox/) && isPressable(hint, node);
    const keep = isControl || respondsToPointer ? this.#fillOperable(node, isControl, mark) : this.#fillStatic(node);
    if (!keep) return null;
    if (!isControl && visit.floats) node.flags |= FLOATING;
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
    const box = node.edges;
    describeControl(node, visit.hasAttributes);
    if ((node.role === "select" || node.subrole === "combobox") && element instanceof HTMLInputElement)
      this.#adoptWrapper(node, element);
    if (areaOf(node.edges) === 0 && children.length) node.edges = children[0].edges;
    const isDrawnAround =
      (node.role === "slider" || this.#catchesKeys(node)) && !isReachable(node) && adoptDrawing(node);
    if (!isReachable(node) || isConcealed(element, visit, box)) return false;

    const holdsValue = node.value !== null;
    const { seen, spoken, isIllegible } = this.words.since(mark);
    if (isIllegible && element !== this.focused && this.#visibility.isBlank(visit, node.edges)) return false;
    const hiddenCaption = node.standIn === element ? this.#hideIllegibleContent(node) : "";
    // With no box for any of its text, none of it is seen.
    const shownText = children.length ? seen : "";
    if (!holdsValue) node.text ||= shownText;
    // A drawn select's own text is its value, and only its list and its search field are elements.
    const isDrawnSelect = node.role === "select" && !/^(input|select)$/.test(element.localName);
    if (isDrawnSelect) node.value = seen;
    node.label = visit.hasAttributes ? ariaName(element, holdsValue) : "";
    if (!node.label && !holdsValue && spoken !== shownText) node.label = spoken;
    node.label ||= hiddenCaption;
    if (!node.label && !HAS_WORD.test(node.text))
      node.label =
        tidy(element.getAttribute("alt") ?? element.getAttribute("title") ?? "") ||
        (holdsValue ? "" : tooltipOf(element));
    if (!node.label && !node.text && !holdsValue) {
      const isTick = node.role === "chk" || node.role === "radio";
      // The browser draws its own tick boxes with no text.
      if (!isTick || visit.style.appearance !== "auto") node.text = generatedText(element);
      if (!isTick && !node.text) node.label = generatedText(element, true);
      if (!isTick && !node.text && !node.label) node.placeholder = swatchName(element) || iconHint(element);
    }
    // Terminals and editors catch keys in a clear field, and empty it as they go.
    if (node.role === "input" && node.subrole !== "combobox" && (visit.isTransparent || isDrawnAround))
      node.flags &= ~(ENTRY_LINE | ENTRY_LINES);

    const isOneText = children.length === 1 && children[0].run > 0 && !children[0].children.length;
    if (isOneText) node.flags |= children[0].flags & STRUCK;
    if (!isControl) {
      // A bare strip that takes the pointer is a scrollbar or a splitter.
      if (!node.text && !node.label && !children.length && isStrip(node)) return false;
      node.flags |= PRESSABLE;
      if (node.role === "group") {
        [node.role, node.subrole] = isOneText || !node.text ? ["btn", "generic"] : ["other", ""];
      }
      // Inside a control, only a part of its own counts, such as a tab's close mark.
      if (visit.inControl && (node.text.length > 1 || (!node.text && !node.label && isFillingItsControl(node))))
        return false;
    }
    const isPart = (/** @type {UiNode} */ child) => !(child.flags & (PRESSABLE | FOCUSED | INCIDENTAL | FLOATING));
    if (isDrawnSelect) this.#absorbOwnField(node, onlyControls(children));
    else if (isOneText) node.children = [];
    else if (children.length)
      node.children = children.filter(
        (child) => !(isPart(child) && (child.role === "img" || (node.role === "btn" && child.run > 0))),
      );
    return true;
  }

  /**
   * Takes out what cannot be read of a field's value or of an input button's caption, which are not text nodes.
   * @param {UiNode} node
   * @returns {string} The caption, if it was taken out.
   */
  #hideIllegibleContent(node) {
    const { element, visit, text, value } = node;
    const visibility = this.#visibility;
    if (text && element instanceof HTMLInputElement && !visibility.showsValue(visit, node.edges)) {
      node.text = "";
      return text;
    }
    if (!value || node.role !== "input") return "";
    if (!isEditor(element)) {
      if (!visibility.showsValue(visit, node.edges)) node.value = "";
      return "";
    }
    const visible = visibility.textIn(element).trim();
    const letterCount = (/** @type {string} */ words) => words.replace(/[\s\u200b\ufeff]/g, "").length;
    const isDrawnElsewhere = () => !visible && visibility.backgrounds.hasStandIn(visit, node.edges);
    if (letterCount(visible) < letterCount(value) && !isDrawnElsewhere()) node.value = visible.replace(/\n+/g, "\n");
    return "";
  }

  /**
   * A code editor takes its keys in a field with no room, beside the text that it draws.
   * @param {UiNode} node
   */
  #catchesKeys({ element, role }) {
    if (role !== "input") return false;
    return element === this.focused || (element.localName === "textarea" && element.matches("[autocorrect=off]"));
  }

  /**
   * A drawn select and the native select or combo box input inside it are one control.
   * @param {UiNode} node
   * @param {UiNode[]} inside
   */
  #absorbOwnField(node, inside) {
    const field = inside.find((child) => child.role === "select" || child.subrole === "combobox");
    node.children = inside.filter((child) => child !== field && child.role !== "option");
    if (!field) return;
    this.nodes.set(field.element, node);
    node.label ||= field.label;
    if (!(field.element instanceof HTMLInputElement)) return;
    [node.element, node.role, node.subrole] = [field.element, field.role, field.subrole];
    [node.value, node.placeholder] = [field.element.value || node.value, field.placeholder];
    node.flags |= field.flags & (ENTRY_LINE | FOCUSED | DISABLED);
  }

  /**
   * @param {UiNode} node
   * @param {HTMLInputElement} input
   */
  #adoptWrapper(node, input) {
    const wrapper = wrapperOf(input);
    if (!wrapper) return;
    node.standIn = wrapper;
    this.wrappers.add(wrapper);
    node.edges = wrapper.getBoundingClientRect();
    const caption = legibleText(wrapper.querySelector("label"));
    node.value ||= tidy(
      textOf(wrapper)
        .replace(input.ariaLabel ?? "", "")
        .replace(caption, ""),
    );
    node.text = caption;
    let visit = node.visit;
    while (visit.element !== wrapper && visit.parent) visit = visit.parent;
    node.clip = visit.clip;
  }

  /** @param {UiNode} node */
  #fillStatic(node) {
    const { element, visit, children, role, subrole } = node;
    node.label = visit.hasAttributes ? ariaName(element, false) : "";
    if (role === "web" || role === "img") {
      node.label ||= tidy(element.getAttribute("alt") ?? element.getAttribute("title") ?? svgTitle(element) ?? "");
      const isNamed = node.label !== "" && element.ariaHidden !== "true";
      const isShown = (role === "web" || subrole || isNamed) && this.#visibility.showsPicture(visit, node.edges);
      if (isShown && role === "web") node.flags |= FRAME;
      if (isShown) return true;
      node.label = "";
    } else if (subrole === "progress" || element instanceof HTMLSelectElement) {
      describeControl(node, true);
      return isReachable(node);
    }
    const icon = role === "cell" && !children.length && element.firstElementChild ? iconInCell(element) : null;
    if (icon && this.#visibility.showsPicture(visit, icon.icon.getBoundingClientRect())) {
      [node.role, node.subrole, node.label] = ["img", "", node.label || icon.name];
      return true;
    }
    if (element.localName === "fieldset") node.label ||= legibleText(element.querySelector(":scope > legend"));
    if (node.scroll && role === "group" && !subrole) node.role = "scroll";

    const only = children.length === 1 && children[0].run > 0 && children[0].element === element ? children[0] : null;
    const isAskedFor = matchedElements.has(element) || (node.flags & FOCUSED) !== 0;
    const holdsText = role === "cell" || role === "txt" || /^(alert|status|tooltip)$/.test(subrole);
    if (only && !node.scroll && (holdsText || (isAskedFor && role === "group" && !subrole))) {
      // The element and its one run of text are the same thing to a reader.
      if (role !== "cell") [node.role, node.edges] = ["txt", matchedElements.has(element) ? node.edges : only.edges];
      node.text = only.text;
      node.span = only.span;
      node.flags |= only.flags & STRUCK;
      node.children = only.children;
      return true;
    }
    const isStructure =
      (role === "group" && (subrole !== "" || node.label !== "")) ||
      /^(menu|table|toolbar)$/.test(role) ||
      subrole === "listbox";
    const isGrouping =
      (role === "row" || role === "list") && children.length > (subrole === "item" || role === "list" ? 1 : 0);
    if (role === "txt" || role === "img" || (subrole === "item" && !isGrouping))
      [node.role, node.subrole] = ["group", ""];
    if (children.length && (isStructure || isGrouping || visit.floats || node.scroll)) return true;
    const isBackdrop = visit.floats && areaOf(overlap(node.edges, node.clip.view)) >= innerWidth * innerHeight * 0.5;
    if (isBackdrop || (node.flags & FOCUSED && (children.length || isReachable(node)))) return true;
    node.flags |= INCIDENTAL;
    return isAskedFor && (children.length > 0 || isReachable(node));
  }

  /**
   * Notes the label for its control; for a tick box that the page hides, the label takes its place.
   * @param {HTMLLabelElement} label
   * @param {Visit} visit
   * @param {UiNode[]} nodes
   * @param {number} mark
   */
  label(label, visit, nodes, mark) {
    const { seen, spoken } = this.words.since(mark);
    const control = controlOf(label);
    const texts = [];
    for (const node of nodes) {
      if (node.role === "group") texts.push(...node.children.filter((child) => child.run > 0));
      else if (node.run > 0) texts.push(node);
    }
    this.labels.push({ control, text: spoken || seen, texts });
    // A caption inside a drawn select is no part of its value.
    if (visit.inControl && label.closest("[role=combobox]")) this.words.forgetSince(mark);
    if (!control || this.nodes.has(control) || !isConcealed(control)) return nodes;
    const edges = edgesOf(label);
    if (!visit.shown || !meets(edges, visit.clip.reach)) return nodes;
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
 * Keeps only controls and popups. The text in a custom select's box is its value, and is not listed twice.
 * @param {UiNode[]} nodes
 * @returns {UiNode[]}
 */
export function onlyControls(nodes) {
  return nodes.flatMap((node) =>
    CONTROL_ROLES.has(node.role) || isPopupNode(node) ? [node] : onlyControls(node.children),
  );
}

/**
 * Whether a part takes up most of the control around it, and so is that control to a person.
 * @param {UiNode} part
 */
function isFillingItsControl(part) {
  let control = part.visit;
  while (control.parent?.inControl) control = control.parent;
  return areaOf(part.edges) * 4 >= areaOf(edgesOf(control.element));
}

/** @param {UiNode} node */
function isReachable(node) {
  return meets(node.edges, node.clip.reach);
}

/**
 * Makes the box that is drawn around an unseen control stand in for it.
 * @param {UiNode} node
 */
function adoptDrawing(node) {
  for (let around = node.visit.parent, level = 0; around?.parent && level < 3; around = around.parent, level++) {
    const edges = edgesOf(around.element);
    if (around.element === document.body || around.clip === FULLY_CLIPPED) break;
    if (!meets(edges, around.clip.reach)) continue;
    if (around.element.querySelectorAll("input, textarea").length > 1) break;
    [node.standIn, node.edges, node.clip] = [around.element, edges, around.clip];
    return true;
  }
  return false;
}

/** @param {UiNode} node */
function isPopupNode(node) {
  return (node.flags & FLOATING) !== 0 && isPopupOf(node.element, [node.role, node.subrole]);
}

/**
 * Whether a floating box inside a control is its menu or list, as opposed to a badge or a caption.
 * @param {Element} element
 * @param {Kind | undefined} kind
 */
export function isPopupOf(element, kind) {
  if (kind && (kind[0] === "menu" || /listbox|dialog|popover/.test(kind[1]))) return true;
  const [box, owner] = [element, flatParent(element) ?? element].map((it) => it.getBoundingClientRect());
  const hangsOut = box.bottom > owner.bottom + 16 || box.top < owner.top - 16 || box.left >= owner.right - 2;
  return (
    hangsOut &&
    box.height > 16 &&
    box.width > 32 &&
    element.firstElementChild !== null &&
    Boolean(element.textContent?.trim())
  );
}

/** @param {Element} element */
export function svgTitle(element) {
  return element.querySelector(":scope > title")?.textContent ?? null;
}

/** @param {CSSStyleDeclaration} style */
function isPainted(style) {
  return style.backgroundColor !== "rgba(0, 0, 0, 0)" || style.boxShadow !== "none" || style.backgroundImage !== "none";
}
