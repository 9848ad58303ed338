// The last check on a click: if something else has come under the pointer, it does not get the press.

import { changesByPresses, canRunScripts } from "../activity.js";
import { shadowOf } from "../flat-tree.js";
import { followReplacement, targetFor } from "../registry.js";
import { controlInside, describeElement, hitFor, reaches } from "./aim.js";

const PRESS_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];
/** A guard that Rust never stops must not block a person's clicks. */
const GUARD_LIFE_MS = 5000;

/** @import { UiNode } from "../walk/node.js" */
/** @typedef {"delivered" | "lost" | "detached" | { withheld: string }} GuardOutcome */

/** @type {{ node: UiNode, outcome: GuardOutcome, until: number, changesBefore: number, pressed?: Element, clicked?: boolean } | null} */
let guard = null;

/**
 * The event's own path stops at a closed shadow root.
 * @param {Event} event
 * @param {UiNode} node
 */
function deepTarget(event, node) {
  const outermost = /** @type {Element} */ (event.composedPath()[0]);
  const isClosed = !outermost.shadowRoot && shadowOf(outermost) !== null;
  return isClosed && event instanceof MouseEvent ? hitFor(node, [event.clientX, event.clientY]) : outermost;
}

/** @param {Event} event */
function inspectPress(event) {
  if (!guard || !event.isTrusted || performance.now() > guard.until) return;
  const { node } = guard;
  const hit = deepTarget(event, node);
  if (guard.outcome === "lost") {
    followReplacement(node);
    const isOwn = reaches(node, hit) && (node.isFilledByParts || !controlInside(node, hit));
    guard.outcome = isOwn ? "delivered" : { withheld: describeElement(hit) };
    guard.pressed = node.element;
  } else if (
    event.type === "pointerup" &&
    guard.outcome === "delivered" &&
    !guard.clicked &&
    !guard.pressed?.isConnected
  ) {
    // The element was re-rendered between the press and the release, so the browser fires no click.
    // If the press itself changed the page, it has had its effect.
    followReplacement(node);
    if (
      node.element.isConnected &&
      changesByPresses === guard.changesBefore &&
      event instanceof MouseEvent &&
      event.button === 0
    )
      guard.outcome = "detached";
  }
  if (typeof guard.outcome === "string") {
    guard.clicked ||= event.type === "click" && reaches(node, hit);
    return;
  }
  event.preventDefault();
  event.stopImmediatePropagation();
}

function listenForPresses() {
  for (const type of PRESS_EVENTS) window.addEventListener(type, inspectPress, true);
}

// This runs at load, to be ahead of the page's own listeners.
listenForPresses();

/** @param {number} id */
export function startGuard(id) {
  // The listeners are added again, since `document.open` drops them.
  listenForPresses();
  const node = targetFor(id);
  const canObservePress = canRunScripts && node.role !== "web";
  guard = {
    node,
    outcome: canObservePress ? "lost" : "delivered",
    until: performance.now() + GUARD_LIFE_MS,
    changesBefore: changesByPresses,
  };
}

/** @returns {GuardOutcome} */
export function stopGuard() {
  const outcome = !guard || guard.clicked ? "delivered" : guard.outcome;
  guard = null;
  return outcome;
}
