// A control's value and state, and what stands in for one that is hidden.

import { flatParent } from "../flat-tree.js";
import { track } from "../cache-deps.js";
import { isClippedAway } from "../visibility/effects.js";
import { currentVisibility } from "../visibility/visibility.js";
import { edgesOf, isInReach } from "./clip.js";
import { editableText, isCodeEditor } from "./editors.js";
import { textOf } from "./names.js";
import { COLLAPSED, DISABLED, ENTRY_ASSIGNED, ENTRY_LINE, ENTRY_LINES, ENTRY_LISTED, EXPANDED } from "./node.js";
import {
  ENTRY_EDITOR,
  LONGEST_TEXT,
  INVALID,
  MIXED,
  READONLY,
  REQUIRED,
  SECRET,
  SELECTED,
  UNSELECTED,
  tidy,
} from "./node.js";
import { isEditor } from "./roles.js";

/** @import { Edges, UiNode, Visit } from "./node.js" */

const ASSIGNED_TYPES = new Set(["date", "time", "datetime-local", "month", "week", "color", "range"]);
const DEFAULT_CAPTIONS = new Map([
  ["submit", "Submit"],
  ["reset", "Reset"],
]);
/** The mask is the same for every password, so that not even its length shows. */
const MASK = "********";

/** A password stays one after a "show password" button has changed its type. @type {WeakSet<Element>} */
const passwords = new WeakSet();

/** @param {HTMLInputElement} input */
export function isPassword(input) {
  if (input.type === "password") passwords.add(input);
  return passwords.has(input);
}

/**
 * Returns the element's value, neither shortened nor masked.
 * @param {Element} element
 * @returns {string}
 */
export function valueOf(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement && !element.multiple)
    return tidy(element.item(element.selectedIndex)?.label ?? "");
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  if (isEditor(element)) return editableText(element);
  return (
    element.ariaValueNow ??
    element.ariaValueText ??
    tidy([...element.childNodes].map((child) => textOf(child)).join(""))
  );
}

/**
 * @param {string | null} state
 * @param {number} on
 * @param {number} off
 */
function flagFor(state, on, off) {
  if (!state || state === "undefined") return 0;
  if (state === "mixed") return MIXED;
  return state === "true" ? on : off;
}

/** @param {Element} element */
export function ariaStates(element) {
  const selected = element.ariaChecked ?? element.ariaSelected ?? element.ariaPressed;
  return (
    flagFor(selected, SELECTED, UNSELECTED) |
    flagFor(element.ariaExpanded ?? submenuState(element), EXPANDED, COLLAPSED)
  );
}

/** @param {HTMLInputElement} input */
const isChecked = (input) => input.checked;
/** @param {HTMLInputElement} input */
const isMixed = (input) => input.indeterminate;
/** @param {HTMLOptionElement} option */
const isChosen = (option) => option.selected;
/** @param {HTMLInputElement} input */
const fileNames = (input) => [...(input.files ?? [])].map((file) => file.name).join(", ");

/**
 * @param {UiNode} node
 * @param {HTMLInputElement} input
 */
function describeInput(node, input) {
  const type = input.type;
  if (type === "checkbox" || type === "radio") {
    const state = track(input, isChecked) ? SELECTED : UNSELECTED;
    node.flags &= ~(SELECTED | UNSELECTED);
    node.flags |= (type === "checkbox" && track(input, isMixed)) || node.flags & MIXED ? MIXED : state;
  } else if (type === "file") {
    node.value = track(input, fileNames);
  } else if (/^(button|submit|reset|image)$/.test(type)) {
    node.text = tidy(input.alt || input.value || (DEFAULT_CAPTIONS.get(type) ?? ""));
  } else {
    if (node.role !== "select")
      node.flags |= (ASSIGNED_TYPES.has(type) ? ENTRY_ASSIGNED : ENTRY_LINE) | (input.readOnly ? READONLY : 0);
    if (isPassword(input)) node.flags |= SECRET;
    const value = track(input, valueOf);
    node.value = node.flags & SECRET ? value && MASK : value;
    node.placeholder = tidy(input.placeholder);
  }
}

/** The browser counts a field as invalid for the user only once they have edited it, or tried to send its form. */
const isUserInvalid = (/** @type {Element} */ field) => field.matches(":user-invalid");

/** @param {UiNode} node */
function describeValidity(node) {
  const element = node.element;
  const isRequired = element.hasAttribute("required");
  if (isRequired || element.ariaRequired === "true") node.flags |= REQUIRED;
  const mayBeInvalid = isRequired || node.role === "input";
  if ((element.ariaInvalid ?? "false") !== "false" || (mayBeInvalid && track(element, isUserInvalid)))
    node.flags |= INVALID;
}

/**
 * Fills in states and the value.
 * @param {UiNode} node
 * @param {boolean} hasAttributes
 */
export function describeControl(node, hasAttributes) {
  const element = node.element;
  if (element.matches(":disabled")) node.flags |= DISABLED;
  if (hasAttributes) {
    node.flags |= ariaStates(element);
    if (node.role !== "lnk") describeValidity(node);
  }
  if (element instanceof HTMLInputElement) {
    describeInput(node, element);
  } else if (element instanceof HTMLOptionElement) {
    node.text = tidy(element.label);
    node.flags |= track(element, isChosen) ? SELECTED : UNSELECTED;
  } else if (element.localName === "summary") {
    node.flags |= element.parentElement?.hasAttribute("open") ? EXPANDED : COLLAPSED;
  } else if (
    node.role === "input" ||
    node.role === "select" ||
    node.role === "slider" ||
    node.subrole === "progress" ||
    element instanceof HTMLSelectElement
  ) {
    node.value = track(element, valueOf);
    node.placeholder = tidy(
      element.getAttribute("placeholder") ?? element.ariaPlaceholder ?? element.getAttribute("data-placeholder") ?? "",
    );
    if (element instanceof HTMLSelectElement) node.flags |= ENTRY_LISTED;
    if (node.subrole === "multiline")
      node.flags |= isEditor(element) && isCodeEditor(element) ? ENTRY_EDITOR : ENTRY_LINES;
    // A spin button for months has a number, and shows a name.
    if (hasAttributes && node.role !== "select" && element.ariaValueText !== node.value)
      node.text = tidy(element.ariaValueText ?? "");
    if (element.hasAttribute("readonly") || element.ariaReadOnly === "true") node.flags |= READONLY;
  }
  if (node.value && node.value.length > LONGEST_TEXT) node.value = `${node.value.slice(0, LONGEST_TEXT)}…`;
}

/**
 * Whether this is a tick box or file input that the page has hidden, to style its label instead.
 * @param {Element | null} element
 * @param {Visit} [visit] The element's own, with its box, where those are known.
 * @param {Edges} [box]
 * @returns {element is HTMLInputElement}
 */
export function isConcealed(element, visit, box) {
  if (!(element instanceof HTMLInputElement) || !/^(checkbox|radio|file)$/.test(element.type)) return false;
  box ??= edgesOf(element);
  const { left, top, right, bottom } = box;
  if (right - left <= 2 || bottom - top <= 2) return true;
  // A wrapper may do the hiding for it.
  const { clip, parent } = visit ?? currentVisibility().visitOf(element) ?? {};
  if (!clip || !isInReach(box, clip.reach) || parent?.isTransparent) return true;
  const scrolled = visit?.scrolled ?? { x: scrollX, y: scrollY };
  if (right + scrolled.x < -100 || bottom + scrolled.y < -5000) return true;
  const style = visit?.style ?? getComputedStyle(element);
  return !(visit?.shown ?? style.visibility === "visible") || isClippedAway(element, style, visit?.position);
}

/**
 * Custom selects keep a very narrow input for the focus, and draw the value in a box around it.
 * @param {HTMLInputElement} input
 * @returns {Element | null} That box.
 */
export function wrapperOf(input) {
  /** @param {Element} element */
  const isOutlined = (element) => {
    const style = getComputedStyle(element);
    return parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== "none";
  };
  /** @type {Element | null} */
  let element = input;
  for (let level = 0; element && level < 6; level++, element = flatParent(element)) {
    const { width, height } = element.getBoundingClientRect();
    if (height > 160 || element.querySelectorAll("input[role=combobox]").length > 1) break;
    if (width > 20 && isOutlined(element)) return element === input ? null : element;
  }
  return null;
}

/** Says whether a menu item's submenu is open, where the item only says that it has one. @param {Element} element */
function submenuState(element) {
  if (element.role !== "menuitem" || !["true", "menu"].includes(element.ariaHasPopup ?? "")) return null;
  const submenu = element.querySelector("[role=menu]") ?? element.nextElementSibling;
  return submenu?.role === "menu" ? String(submenu.checkVisibility({ visibilityProperty: true })) : null;
}
