// For the pages that have no framework.
import { chose } from "./record.js";

/** Makes an element. A prop such as `onClick` or `onsl-change` is a listener; others are attributes. */
export function h(tag, props, ...children) {
  const element = document.createElement(tag);
  for (const [key, value] of Object.entries(props ?? {})) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2).toLowerCase(), value);
    else element.setAttribute(key === "className" ? "class" : key, value);
  }
  element.append(...children);
  return element;
}

export const mount = (...nodes) => document.getElementById("root").append(...nodes);

/** A control under its `<label for>`. */
export const labelled = (label, control) =>
  h("div", null, h("label", { for: control.id, style: "display: block" }, label), control);

/** A text input in the shape that `parts` asks for. */
export const textField = (className) => (id, label, onValue) =>
  labelled(label, h("input", { id, className, type: "text", onInput: (event) => onValue(event.target.value) }));

/** A labelled native select that records its changes. */
export function nativeSelect(place, label, options, className) {
  const onChange = (event) => chose(place, label, event.target.value);
  const items = options.map((option) => h("option", null, option));
  return labelled(label, h("select", { id: label.toLowerCase(), className, onChange }, ...items));
}
