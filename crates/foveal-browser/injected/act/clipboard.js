// Pastes and copies. Those for a field never touch the clipboard, which may be a person's own.

import { nextFrame, revision } from "../activity.js";
import { focusedElement } from "../flat-tree.js";
import { nodeFor } from "../registry.js";
import { escaped } from "../shown-html.js";
import { hasEditContext, keepsWhiteSpace } from "../walk/editors.js";
import { ENTRY_EDITOR, ENTRY_LINE, ENTRY_LINES } from "../walk/node.js";

/** @type {Event | null} */
let lastPress = null;
/** While `clipboard` runs, its copy or paste is kept from the page. @type {{ toSet: string | null, text: string | null } | null} */
let transfer = null;

/** @param {Event} event */
function interceptTransfer(event) {
  if (event.type === "keydown" || event.type === "pointerdown") lastPress = event;
  if (!transfer || !event.isTrusted) return;
  event.stopImmediatePropagation();
  if (!(event instanceof ClipboardEvent)) return;
  event.preventDefault();
  if (transfer.toSet !== null) event.clipboardData?.setData("text/plain", transfer.toSet);
  transfer.text = transfer.toSet ?? event.clipboardData?.getData("text/plain") ?? "";
}

function listenForTransfers() {
  for (const type of ["pointerdown", "keydown", "keyup", "copy", "paste"])
    window.addEventListener(type, interceptTransfer, true);
}

// This runs at load, to be ahead of the page's own listeners.
listenForTransfers();

/** @param {string | null} toSet */
export function beginTransfer(toSet) {
  listenForTransfers();
  transfer = { toSet, text: null };
}

/** @returns {string | null} The clipboard's text, if the copy or paste came to this document. */
export function endTransfer() {
  const text = transfer?.text ?? null;
  transfer = null;
  return text;
}

/**
 * Returns a line as HTML, with the spaces that HTML would collapse kept.
 * @param {string} line
 */
function withFixedSpaces(line) {
  return escaped(line)
    .replace(/^ +| +(?= )| $/g, (spaces) => "&nbsp;".repeat(spaces.length))
    .replace(/\t+/g, '<span style="white-space:pre">$&</span>');
}

/**
 * Returns a block for each line.
 * @param {string} text
 * @param {(line: string) => string} blockOf
 */
function paragraphsOf(text, blockOf) {
  return text.includes("\n") ? text.split("\n").map(blockOf).join("") : withFixedSpaces(text);
}

/**
 * Returns the text as a word processor would put it on the clipboard for this editor.
 * @param {Element} editor
 * @param {string} text
 * @param {string} blank What a blank line holds.
 */
function clipboardHtml(editor, text, blank) {
  const blockOf = (/** @type {string} */ line) =>
    keepsWhiteSpace(editor)
      ? `<p style="white-space:pre-wrap">${escaped(line) || "<br>"}</p>`
      : `<p>${withFixedSpaces(line) || blank}</p>`;
  // Without this tag, some editors take bare paragraphs for plain text.
  return `<meta charset="utf-8">${paragraphsOf(text, blockOf)}`;
}

/**
 * Does what the browser does with a paste that the page leaves to it. This takes time in step with the text, which
 * inserting it as typed text does not.
 * @param {Element} target
 * @param {string} text
 */
function insertPasted(target, text) {
  const isPlain = keepsWhiteSpace(target) || !(target instanceof HTMLElement && target.isContentEditable);
  if (isPlain && !text.includes("\n")) return document.execCommand("insertText", false, text);
  const tag = target.querySelector(":scope > div") ? "div" : "p";
  const blockOf = (/** @type {string} */ line) => `<${tag}>${withFixedSpaces(line) || "<br>"}</${tag}>`;
  return document.execCommand("insertHTML", false, isPlain ? escaped(text) : paragraphsOf(text, blockOf));
}

/**
 * Pastes text where the focus is.
 * @param {number} id The element that is meant to get it.
 * @param {string} text
 * @param {"ifNeeded" | "always" | "never"} html Whether a rich-text editor is also offered the lines as paragraphs.
 * @returns {Promise<"taken" | "refused" | "wantsText">} The last is for an editor that only the protocol can give text.
 */
export async function paste(id, text, html) {
  const node = nodeFor(id);
  let target = focusedElement() ?? node.element;
  const isRich = target instanceof HTMLElement && target.isContentEditable;
  // An editor learns of a new selection from an event that comes later.
  if (isRich) await nextFrame();
  const data = new DataTransfer();
  data.setData("text/plain", text);
  // Some editors drop a paragraph that holds only a line break.
  const blank = html === "always" ? "&nbsp;" : "<br>";
  if (isRich && (html === "always" || (html === "ifNeeded" && !keepsWhiteSpace(target))))
    data.setData("text/html", clipboardHtml(target, text, blank));
  const options = { bubbles: true, cancelable: true, composed: true };
  const [revisionBefore, valueBefore] = [revision, /** @type {HTMLInputElement} */ (target).value];
  if (!target.dispatchEvent(new ClipboardEvent("paste", { ...options, clipboardData: data }))) {
    if (isRich || !(node.flags & (ENTRY_LINE | ENTRY_LINES))) return "taken";
    await nextFrame();
    // A field that merely forbids pasting still takes typed text.
    if (revision !== revisionBefore || /** @type {HTMLInputElement} */ (target).value !== valueBefore) return "taken";
  }
  // An editor may move the focus to a hidden box, and take from there what the browser pastes.
  target = focusedElement() ?? target;
  if (hasEditContext(target)) return "wantsText";
  if (!target.matches(":read-write")) return "refused";
  const input = { ...options, inputType: "insertFromPaste", ...(isRich ? { dataTransfer: data } : { data: text }) };
  if (!target.dispatchEvent(new InputEvent("beforeinput", input))) return "taken";
  return !text || insertPasted(target, text) ? "taken" : "refused";
}

/**
 * Returns what a copy would take from an element, or null if an editor does not tell.
 * @param {number} id
 */
export function selectedText(id) {
  const { element, flags } = nodeFor(id);
  if (!(flags & ENTRY_EDITOR)) return getSelection()?.toString() ?? "";
  const data = new DataTransfer();
  const options = { bubbles: true, cancelable: true, composed: true, clipboardData: data };
  element.dispatchEvent(new ClipboardEvent("copy", options));
  if (data.types.includes("text/plain")) return data.getData("text/plain");
  if (element instanceof HTMLElement && element.isContentEditable) return null;
  // Some editors put the selection in their hidden field. If a key was left to the browser, it is the field's own.
  const isTheEditors =
    element instanceof HTMLTextAreaElement && (lastPress?.type !== "keydown" || lastPress.defaultPrevented);
  return (isTheEditors && element.value.slice(element.selectionStart, element.selectionEnd)) || null;
}
