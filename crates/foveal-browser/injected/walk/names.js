// Names that come from somewhere other than an element's own content.

import { byIdNear, flatChildren, flatContains, referencedBy } from "../flat-tree.js";
import { track } from "../cache-deps.js";
import { ILLEGIBLE, currentVisibility } from "../visibility/visibility.js";
import { ENTRY_LISTED, FRAME, amend, tidy } from "./node.js";

/** @import { UiNode } from "./node.js" */

const LABELLED_ROLES = new Set(["input", "select", "slider", "chk", "radio", "toggle", "btn", "list", "other"]);

/**
 * A label that the walk has passed.
 * @typedef {{ control: Element | null, text: string, texts: UiNode[] }} SeenLabel
 */

/** @param {Text} text */
const isVisibleText = (text) => currentVisibility().showsText(text);
/** Text for screen readers counts too. @param {Text} text */
const isLegibleText = (text) => currentVisibility().visibilityOfText(text) !== ILLEGIBLE;

/**
 * @param {Node} node
 * @param {boolean} hiddenToo A label that is referred to counts even when it is hidden.
 * @param {(text: Text) => boolean} counts Which text nodes to take.
 * @returns {string}
 */
export function textOf(node, hiddenToo = false, counts = isVisibleText) {
  if (node instanceof Text) return !node.data.trim() || counts(node) ? node.data : "";
  if (!(node instanceof Element) || /^(script|style|select|textarea)$/.test(node.localName)) return "";
  const { display, visibility, position } = getComputedStyle(node);
  const isHidden = display === "none" || visibility !== "visible";
  const isList = position === "absolute" && node.matches("[role=listbox], :has([role=listbox], [role=option])");
  if ((isHidden && !hiddenToo) || isList) return "";
  const spoken = [...flatChildren(node)].filter((child) => !(child instanceof Element && child.ariaHidden === "true"));
  const text =
    node.ariaLabel || node.getAttribute("alt") || spoken.map((child) => textOf(child, isHidden, counts)).join("");
  return display === "inline" || display === "contents" ? text : ` ${text} `;
}

/**
 * Returns the text of a caption, without what is too small or too faint to be read.
 * @param {Element | null} caption
 */
export function legibleText(caption) {
  return caption ? tidy(textOf(caption, true, isLegibleText)) : "";
}

/**
 * Returns the name that these labels give. They may be hidden, where no change is observed or laid out.
 * @param {Element[]} sources
 */
function nameFrom(sources) {
  const legible = tidy(sources.map(legibleText).join(" "));
  return legible || tidy(sources.map((source) => textOf(source, true, () => true)).join(" "));
}

/** @param {Element} element */
const nameFromLabels = (element) => nameFrom(referencedBy(element, "aria-labelledby"));
/** @param {Element} element */
const nameFromOuterLabels = (element) =>
  nameFrom(referencedBy(element, "aria-labelledby").filter((source) => !flatContains(element, source)));

/**
 * @param {Element} element
 * @param {boolean} holdsValue Such an element often lists itself, to have its value read out.
 */
export function ariaName(element, holdsValue) {
  if (element.hasAttribute("aria-labelledby")) {
    const name = track(element, holdsValue ? nameFromOuterLabels : nameFromLabels);
    if (name) return name;
  }
  return tidy(element.getAttribute("aria-label") ?? "");
}

/**
 * Returns the text that a style sheet puts into an otherwise nameless control.
 * @param {Element} element
 * @param {boolean} hiddenToo
 */
export function generatedText(element, hiddenToo = false) {
  const quoted = ["::before", "::after"].map((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    const text = /^"(.*)"$/.exec(style.content)?.[1];
    return text && (hiddenToo || currentVisibility().showsGenerated(element, style)) ? text : "";
  });
  return tidy(quoted.join(" "));
}

/**
 * @param {HTMLLabelElement} label
 * @returns {Element | null}
 */
export function controlOf(label) {
  // By id too, because widgets point a label at elements that HTML does not call labelable.
  return label.control ?? (label.htmlFor ? byIdNear(label, label.htmlFor) : null);
}

/**
 * Returns the widget that a library has put beside a native control that it hid.
 * @param {Element} hidden
 * @param {UiNode[]} fields
 */
function replacementOf(hidden, fields) {
  for (const near of [hidden, hidden.nextElementSibling, hidden.previousElementSibling, hidden.parentElement]) {
    const inside = near ? fields.filter((field) => flatContains(near, field.element)) : [];
    const isParent = near === hidden.parentElement;
    // Among several labels, the one widget that could be found may be another's.
    if (isParent && (near?.querySelectorAll("label").length ?? 0) > 1) break;
    const isOnlyOne = inside.length === 1 || (inside.length === 2 && !isParent);
    if (isOnlyOne && !(inside[0].flags & ENTRY_LISTED)) return inside[0];
  }
  return undefined;
}

/**
 * Gives each label's text to its control. The label then stands for the control, and is not listed itself.
 * @param {SeenLabel[]} labels
 * @param {Map<Element, UiNode>} nodes
 */
export function applyLabels(labels, nodes) {
  /** @type {Map<UiNode, string>} */
  const named = new Map();
  /** @type {UiNode[] | undefined} */
  let widgets;
  for (const { control, text, texts } of labels) {
    if (!control || !text) continue;
    let node = nodes.get(control);
    if (!node || !LABELLED_ROLES.has(node.role)) {
      widgets ??= [...nodes.values()].filter(
        (it) => it.role === "select" || it.subrole === "combobox" || it.subrole === "multiline" || it.flags & FRAME,
      );
      node = replacementOf(
        control,
        widgets.filter((it) => control.localName === "textarea" || !(it.flags & FRAME)),
      );
    }
    if (!node) continue;
    named.set(node, named.has(node) ? `${named.get(node)} ${text}` : text);
    for (const own of texts) amend(own).dropped = true;
  }
  for (const [node, text] of named) {
    amend(node);
    if (node.flags & FRAME) node.text = text;
    else if (!node.label || node.label === node.element.getAttribute("title")) node.label = text;
    else if (node.label !== text) node.text ||= text;
  }
}
