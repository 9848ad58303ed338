// Focus, selection and values of fields.

import { flatContains, focusedElement } from "../flat-tree.js";
import { askHooksAbout } from "../hooks-channel.js";
import { elementFor, nodeFor } from "../registry.js";
import { valueOf } from "../walk/controls.js";
import { drawnText } from "../walk/editors.js";
import { ENTRY_EDITOR, tidy } from "../walk/node.js";
import { isEditor } from "../walk/roles.js";

const WIDEST_CODE_BOX = 120;

/**
 * @param {number} id
 * @param {"unchanged" | "selectall" | "end"} caret
 * @returns {boolean} Whether it has the focus.
 */
export function focus(id, caret) {
  const element = /** @type {HTMLElement} */ (nodeFor(id).element);
  if (!flatContains(element, focusedElement()) || !document.hasFocus()) element.focus();
  if (!flatContains(element, focusedElement())) return false;
  if (caret === "unchanged") return true;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else getSelection()?.selectAllChildren(element);
  // Email and number fields have no selection range, so the caret is moved as a key would move it.
  if (caret === "end") getSelection()?.modify("move", "forward", "documentboundary");
  return true;
}

/**
 * Leaving a field is what makes the browser fire its change event. The focus then returns, so that
 * a dialog around the field keeps it.
 * @param {number} id
 */
export function commit(id) {
  const element = /** @type {HTMLElement} */ (nodeFor(id).element);
  element.blur();
  if (!focusedElement()) element.focus({ preventScroll: true });
}

/** @param {number} id */
export function fieldValue(id) {
  const { element, standIn, flags } = nodeFor(id);
  return flags & ENTRY_EDITOR && !isEditor(element) ? drawnText(standIn) : valueOf(element);
}

/** @param {Element} field */
function fireEditEvents(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * @param {number} id
 * @param {string} value
 * @returns {boolean} False, with the field as it was, if it cannot hold the value.
 */
export function assign(id, value) {
  const input = /** @type {HTMLInputElement} */ (nodeFor(id).element);
  const copy = /** @type {HTMLInputElement} */ (input.cloneNode());
  copy.value = value;
  const isKept =
    input.type === "range"
      ? value.trim() !== "" && copy.valueAsNumber === Number(value)
      : copy.value === value.toLowerCase();
  if (!isKept && (/range|color/.test(input.type) || !copy.value)) return false;
  input.focus();
  input.value = value;
  fireEditEvents(input);
  return true;
}

/**
 * Many sliders take their value only from the end of a drag or from a key. This moves a range field to the step beside
 * the value, as a drag passes through it, so that one real arrow key reaches the value.
 * @param {number} id
 * @param {string} value
 * @returns {boolean | null} Whether the key is Up rather than Down; null if no key will do.
 */
export function slideBeside(id, value) {
  const input = /** @type {HTMLInputElement} */ (nodeFor(id).element);
  const copy = /** @type {HTMLInputElement} */ (input.cloneNode());
  copy.value = value;
  const wanted = copy.valueAsNumber;
  if (input.type !== "range" || input.step === "any" || wanted !== Number(value) || wanted === input.valueAsNumber)
    return null;
  const isRising = wanted > input.valueAsNumber;
  if (isRising) copy.stepDown();
  else copy.stepUp();
  input.focus();
  if (focusedElement() !== input) return null;
  input.value = copy.value;
  input.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  return isRising;
}

/** @param {number} id */
function selectFor(id) {
  return /** @type {HTMLSelectElement} */ (nodeFor(id).element);
}

/** @param {HTMLOptionElement} option */
function canBeChosen(option) {
  return !option.matches(":disabled") && getComputedStyle(option).display !== "none";
}

/** @param {number} id */
export function choices(id) {
  const field = nodeFor(id).element;
  const isListed = field instanceof HTMLSelectElement;
  const options = isListed ? field.options : field instanceof HTMLInputElement ? field.list?.options : [];
  return [...(options ?? [])].map((option) => ({
    label: tidy(option.label),
    value: option.value,
    selected: option.selected,
    disabled: isListed ? !canBeChosen(option) : option.disabled,
  }));
}

/**
 * A closed list has no option to click. This silently selects the option's neighbour, so that the option is reached
 * by one real arrow key, and the page sees one trusted change.
 * @param {number} id
 * @param {number} position
 * @returns {boolean | null} Whether the key is Down rather than Up; null if no key will do.
 */
export function selectNeighbourOf(id, position) {
  const select = selectFor(id);
  // An open list would take the key itself.
  select.blur();
  select.focus();
  if (select.multiple || focusedElement() !== select) return null;
  const options = [...select.options];
  const before = options.findLastIndex((option, at) => at < position && canBeChosen(option));
  const after = options.findIndex((option, at) => at > position && canBeChosen(option));
  if (before < 0 && after < 0) return null;
  select.selectedIndex = before < 0 ? after : before;
  keyChangedList = false;
  window.addEventListener("input", noteListInput, { capture: true, once: true });
  return before >= 0;
}

let keyChangedList = false;

function noteListInput() {
  keyChangedList = true;
}

/**
 * Sets the option directly if the page kept the key from the list.
 * @param {number} id
 * @param {number} position
 */
export function chooseIfKeyWasIgnored(id, position) {
  if (!keyChangedList) choose(id, [position]);
}

/**
 * Selects options directly, where no key can. Does nothing if they are already the selected ones.
 * @param {number} id
 * @param {number[]} positions
 */
export function choose(id, positions) {
  const select = selectFor(id);
  const options = [...select.options];
  if (options.every((option, at) => option.selected === positions.includes(at))) return;
  options.forEach((option, at) => (option.selected = positions.includes(at)));
  fireEditEvents(select);
}

/**
 * Whether it is a file field that can be used.
 * @param {number} id
 */
export function isFileField(id) {
  const field = elementFor(id);
  return field instanceof HTMLInputElement && field.type === "file" && !field.disabled;
}

/** @param {number} id */
export function hasFocus(id) {
  return flatContains(nodeFor(id).standIn, focusedElement()) || nodeFor(id).element === focusedElement();
}

/**
 * Operates an element that has no box, as a screen reader would.
 * @param {number} id
 */
export function activate(id) {
  const element = /** @type {HTMLElement} */ (nodeFor(id).element);
  element.focus({ preventScroll: true });
  element.click();
}

/**
 * Describes the list or picker that the browser draws over the page for a field, or returns null if it draws none.
 * @param {number} id
 */
export function openPicker(id) {
  const field = nodeFor(id).element;
  const isDrawnInThePage = getComputedStyle(field).appearance === "base-select";
  if (isDrawnInThePage || !CSS.supports("selector(:open)") || !field.matches(":is(select, input):open")) return null;
  const rows = [...field.querySelectorAll("option, optgroup")].filter((it) => getComputedStyle(it).display !== "none");
  const options = rows.map((it) => (it instanceof HTMLOptionElement && canBeChosen(it) ? it : null));
  const selected = options.findIndex((it) => it?.selected);
  return { rows: options.map((it) => it?.index ?? null), selected_row: selected < 0 ? null : selected };
}

/**
 * Says whether a field needs a real click and real keys, because the page listens for them.
 * @param {number} id
 * @param {string} text
 */
export function neededInput(id, text) {
  const field = nodeFor(id).element;
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return { click: true, keys: true };
  const left = focusedElement();
  // A mask, a list of tags or a box for one character of a code may count on getting one character at a time.
  const isCodeBox = field.offsetWidth <= WIDEST_CODE_BOX || (field.maxLength >= 0 && field.maxLength < text.length);
  const mayBeShaped = isCodeBox || !/\p{L}/u.test(text) || /[,;]/.test(text);
  return {
    click: !askHooksAbout("ignoresClicks", field) || (left !== null && !askHooksAbout("ignoresBlur", left)),
    keys: !askHooksAbout("ignoresKeys", field) || (mayBeShaped && !askHooksAbout("ignoresEdits", field)),
  };
}
