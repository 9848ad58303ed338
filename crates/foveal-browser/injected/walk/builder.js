// Decides, once the walk has been through an element, whether it deserves a node, and fills that in.

import { track } from "../cache-deps.js";
import { flatParent, focusedElement } from "../flat-tree.js";
import { matchedElements } from "../registry.js";
import { textMapOf, textNodesIn } from "../text-map.js";
import { areaOf, edgesOf, isInReach, overlap, union } from "./clip.js";
import { ariaStates, describeControl, isConcealed, wrapperOf } from "./controls.js";
import { boxAround, drawnText, drawsCode, hasEditContext, hasGutter, isHiddenField, isTerminal } from "./editors.js";
import { findings } from "./findings.js";
import { iconHint, iconInCell, swatchName, tooltipOf } from "./icons.js";
import { ariaName, controlOf, generatedText, legibleText } from "./names.js";
import {
  DISABLED,
  ENTRY_EDITOR,
  ENTRY_LINE,
  ENTRY_LINES,
  FLOATING,
  FOCUSED,
  FRAME,
  INCIDENTAL,
  LONGEST_TEXT,
  MODAL,
  PAINTED,
  PRESSABLE,
  STRUCK,
  UNPLACED,
  UiNode,
  tidy,
} from "./node.js";
import { isAccessibilitySwitch } from "./pictures.js";
import { NO_HINT, isPressable, isStrip } from "./pressable.js";
import { CONTROL_ROLES, isEditor, kindOf } from "./roles.js";
import { HAS_WORD, NameCollector } from "./text.js";

/** @import { Edges, Visit } from "./node.js" */
/** @import { Kind } from "./roles.js" */

/** @type {Kind} */
const PLAIN = ["group", ""];

const MOST_PARTS_MEASURED = 20;

export class Builder {
  /** @type {Map<Element, UiNode>} */
  nodes = new Map();
  /** @type {Element | null} */
  accessibilitySwitch = null;
  /** The boxes in which editors draw their text, which is their value. @type {Set<Element>} */
  editors = new Set();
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
      hint !== NO_HINT &&
      role !== "web" &&
      // An empty box that scrolls is the scroll bar of what is drawn under it.
      !(scroll && !children.length) &&
      !subrole.match(/dialog|popover|tabpanel|listbox/) &&
      isPressable(hint, node);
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
    if (node.standIn !== element) findings.needs(visit, node.standIn);
    this.#register(element, node);
    return node;
  }

  /**
   * @param {Element} element
   * @param {UiNode} node
   */
  #register(element, node) {
    this.nodes.set(element, node);
    findings.built.push([element, node]);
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
    if (areaOf(node.edges) === 0 && node.role !== "input")
      node.edges = boxOfParts(element) ?? children[0]?.edges ?? box;
    if (isAccessibilitySwitch(node)) return this.#keepAccessibilitySwitch(node);
    const catchesKeys = node.role === "input" && node.subrole !== "combobox" && this.#adoptEditor(node);
    const isUnusable = () =>
      element.localName === "textarea" && (!visit.opacity || (element.ariaHidden === "true" && isHiddenField(node)));
    if (!catchesKeys && element !== this.focused && isUnusable()) return false;
    const isTick = node.role === "chk" || node.role === "radio" || node.role === "toggle";
    const isHidden = !isReachable(node) || isConcealed(element, visit, box);
    // A tick box with a label is left to that label.
    const labels = isHidden && isTick && element instanceof HTMLInputElement ? track(element, labelCountOf) : null;
    const hasNoLabel = labels === 0;
    if (isHidden && !catchesKeys && !((node.role === "slider" || hasNoLabel) && visit.shown && adoptDrawing(node)))
      return false;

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
    if (node.role === "btn" && visit.hasAttributes && element.ariaHasPopup === "listbox" && node.text)
      describeListButton(node);
    if (!node.label && !holdsValue && spoken !== shownText) node.label = spoken;
    if (!node.label && node.role === "input") node.label = wrappersName(element);
    node.label ||= hiddenCaption;
    if (!node.label && !HAS_WORD.test(node.text))
      node.label =
        tidy(element.getAttribute("alt") ?? element.getAttribute("title") ?? svgTitle(element) ?? "") ||
        (holdsValue ? "" : tooltipOf(element));
    if (!node.label && !node.text && !holdsValue) {
      // The browser draws its own tick boxes with no text.
      if (!isTick || visit.style.appearance !== "auto") node.text = generatedText(element);
      if (!isTick && !node.text) node.label = generatedText(element, true);
      if (!isTick && !node.text && !node.label) node.placeholder = swatchName(element) || iconHint(element);
    }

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
        (child) =>
          !(
            isPart(child) &&
            ((child.role === "img" && child.subrole !== "shape") || (node.role === "btn" && child.run > 0))
          ),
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
   * Makes the box that an editor or a terminal draws stand in for the hidden field that takes its keys.
   * @param {UiNode} node
   * @returns {boolean} Whether the field is such a one.
   */
  #adoptEditor(node) {
    const { element, visit } = node;
    const isFocused = element === this.focused;
    const isMadeForKeys = hasEditContext(element) || element.matches("textarea:is([autocorrect=off], [wrap=off])");
    const mayCatchKeys = isMadeForKeys || element.localName === "textarea" || (isFocused && !isEditor(element));
    if (node.flags & ENTRY_EDITOR && hasGutter(element)) this.editors.add(element.parentElement ?? element);
    if (!mayCatchKeys || (element.ariaHidden === "true" && !isFocused)) return false;
    const isHidden = isHiddenField(node);
    if (!isHidden && !hasEditContext(element)) return false;
    const box = isHidden ? boxAround(visit) : node;
    const isCode = box !== null && drawsCode(box.element);
    if (!isFocused && !(box && (isMadeForKeys || (isCode && element.ariaLabel)))) return false;

    node.flags &= ~(ENTRY_LINE | ENTRY_LINES);
    if (box) [node.standIn, node.edges, node.clip] = [box.element, box.edges, box.clip];
    else node.flags |= UNPLACED;
    if (isTerminal(element)) {
      [node.subrole, node.value] = ["terminal", ""];
    } else if (box && (isCode || hasEditContext(element))) {
      node.flags |= ENTRY_EDITOR;
      node.value = drawnText(box.element).slice(0, LONGEST_TEXT);
      this.editors.add(box.element);
    }
    return true;
  }

  /** @param {UiNode} node */
  #keepAccessibilitySwitch(node) {
    this.accessibilitySwitch = node.element;
    findings.needsAll();
    node.label = ariaName(node.element, false) || tidy(node.element.textContent ?? "");
    node.flags |= UNPLACED;
    return true;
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
    this.#register(field.element, node);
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
    const isPartOfValue = (/** @type {Text | null} */ text) => !text?.parentElement?.closest("label, [role=option]");
    node.value ||= tidy(textMapOf(textNodesIn(wrapper).filter(isPartOfValue)).text);
    node.text = caption;
    let visit = node.visit;
    while (visit.element !== wrapper && visit.parent) visit = visit.parent;
    node.clip = visit.clip;
  }

  /** @param {UiNode} node */
  #fillStatic(node) {
    const { element, visit, children, role, subrole } = node;
    node.label = visit.hasAttributes ? ariaName(element, false) : "";
    if (visit.hasAttributes && (role === "row" || role === "cell")) {
      node.flags |= ariaStates(element);
      if (element.ariaExpanded !== null) node.flags |= PRESSABLE;
    }
    if (role === "row" && holdsOnlyHeadings(element)) node.subrole = "headings";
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
    if (node.role === "scroll" && !children.length && this.#visibility.backgrounds.liesOnCanvas(element, node.edges))
      return true;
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
    const control = visit.hasAttributes ? track(label, controlOf) : controlOf(label);
    if (control instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(control.type))
      findings.needs(visit, control);
    const texts = [];
    for (const node of nodes) {
      if (node.role === "group") texts.push(...node.children.filter((child) => child.run > 0));
      else if (node.run > 0) texts.push(node);
    }
    findings.labels.push({ control, text: spoken || seen, texts });
    // A caption inside a drawn select is no part of its value.
    if (visit.inControl && label.closest("[role=combobox]")) this.words.forgetSince(mark);
    if (!control || this.nodes.has(control) || !isConcealed(control)) return nodes;
    const edges = edgesOf(label);
    if (!visit.shown || !isInReach(edges, visit.clip.reach)) return nodes;
    const [role, subrole] = kindOf(control, "input", true) ?? PLAIN;
    const node = new UiNode(visit, role, edges);
    [node.element, node.subrole, node.label] = [control, subrole, ariaName(control, false)];
    if (control === this.focused) node.flags |= FOCUSED;
    describeControl(node, true);
    this.#register(control, node);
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
 * Keeps only an editor's field, and the controls and lists that it opens over its text.
 * @param {UiNode[]} nodes
 * @returns {UiNode[]}
 */
export function withoutDrawnText(nodes) {
  return nodes.flatMap((node) => {
    const isOwnControl = CONTROL_ROLES.has(node.role) && node.subrole !== "generic";
    const isKept = isOwnControl || node.role === "menu" || /listbox|dialog|popover|alert/.test(node.subrole);
    return isKept ? [node] : withoutDrawnText(node.children);
  });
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

/** @param {HTMLInputElement} input */
function labelCountOf(input) {
  return input.labels?.length ?? 0;
}

/** @param {UiNode} node */
function isReachable(node) {
  return isInReach(node.edges, node.clip.reach);
}

/**
 * Makes the box that is drawn around an unseen control stand in for it.
 * @param {UiNode} node
 */
function adoptDrawing(node) {
  const box = boxAround(node.visit);
  if (!box || box.element.querySelectorAll("input, textarea").length > 1) return false;
  [node.standIn, node.edges, node.clip] = [box.element, box.edges, box.clip];
  return true;
}

/**
 * Returns the box around what a control with no box of its own draws: its content, or its ::before or ::after.
 * @param {Element} element
 * @returns {Edges | null}
 */
export function boxOfParts(element) {
  const content = new Range();
  content.selectNodeContents(element);
  const parts = [...element.querySelectorAll("*")].slice(0, MOST_PARTS_MEASURED);
  const boxes = [content, ...parts].map(edgesOf);
  for (const pseudo of ["::before", "::after"]) {
    const style = getComputedStyle(element, pseudo);
    const holder = element instanceof HTMLElement && style.content !== "none" && style.position === "absolute";
    const origin = holder ? (getComputedStyle(element).position === "static" ? element.offsetParent : element) : null;
    if (!origin) continue;
    findings.needsAll();
    const [x, y, width, height] = [style.left, style.top, style.width, style.height].map(parseFloat);
    const [left, top] = [edgesOf(origin).left + x, edgesOf(origin).top + y];
    boxes.push({ left, top, right: left + width, bottom: top + height });
  }
  const drawn = boxes.filter((box) => areaOf(box) > 0);
  return drawn.length ? drawn.reduce(union) : null;
}

/**
 * A button that opens a list is named by its label and its value together. This keeps the two apart.
 * @param {UiNode} node
 */
function describeListButton(node) {
  const label = ariaName(node.element, true);
  const withoutValue = node.text && label.endsWith(node.text) ? label.slice(0, -node.text.length) : label;
  [node.subrole, node.label, node.value] = ["combobox", withoutValue.replace(/[\s,]+$/, ""), node.text];
}

/**
 * Returns the name of the text box or spin button that a field is the inner part of.
 * @param {Element} field
 */
function wrappersName(field) {
  const wrapper = field.parentElement?.closest("[role=textbox], [role=searchbox], [role=spinbutton]");
  return wrapper ? ariaName(wrapper, true) : "";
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

/**
 * Whether a row's cells are all headings or empty. A heading that holds a link or a button has no node of its own.
 * @param {Element} row
 */
function holdsOnlyHeadings(row) {
  const isHeading = (/** @type {Element} */ cell) => cell.matches("th:not([scope=row]), [role=columnheader]");
  let count = 0;
  for (let cell = row.firstElementChild; cell; cell = cell.nextElementSibling) {
    if (isHeading(cell)) count++;
    else if (cell.textContent?.trim()) return false;
  }
  return count > 1;
}
