// What a page reports to the tests. PLACE is the layer that a control is in: page, dialog, drawer,
// popover, menu, toast, confirm or modeless.
//
//   window.seen    "PLACE:NAME" for each button or menu item pressed, openers too;
//                  "untrusted:PLACE:NAME" if a script made the click; "PLACE:LABEL=VALUE" for each choice
//   window.values  the text last typed, by PLACE
window.seen = [];
window.values = {};

/** Records a press. The event may be missing, or of another type, where a library hides the click. */
export function pressed(place, name, event) {
  const scripted = event?.type === "click" && !event.isTrusted;
  window.seen.push(`${scripted ? "untrusted:" : ""}${place}:${name}`);
}

export function typed(place, value) {
  window.values[place] = value;
}

/** Records a select's new value; a list of values is joined by commas. */
export function chose(place, label, value) {
  window.seen.push(`${place}:${label}=${value}`);
}
