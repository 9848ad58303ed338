// The last check on a click: if something else has come under the pointer, it does not get the press.

import { changesByPresses, scriptsRun } from "../activity.js";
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
/** A guard that was never collected must not block a person's clicks. */
const GUARD_LIFE_MS = 5000;

/** @typedef {"delivered" | "lost" | "detached" | { withheld: string }} Verdict */

/** @type {{ node: import("../walk/node.js").UiNode, verdict: Verdict, until: number, changesBefore: number, pressed?: Element, clicked?: boolean } | null} */
let guard = null;

/**
 * The event's own path stops at a closed shadow root.
 * @param {Event} event
 * @param {import("../walk/node.js").UiNode} node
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
  if (guard.verdict === "lost") {
    followReplacement(node);
    const isOwn = reaches(node, hit) && (node.isFilledByParts || !controlInside(node, hit));
    guard.verdict = isOwn ? "delivered" : { withheld: describeElement(hit) };
    guard.pressed = node.element;
  } else if (
    event.type === "pointerup" &&
    guard.verdict === "delivered" &&
    !guard.clicked &&
    !guard.pressed?.isConnected
  ) {
    // Replaced by its like between the press and the release, for which a browser makes no click.
    // If the press itself changed the page, it has had its effect.
    followReplacement(node);
    if (
      node.element.isConnected &&
      changesByPresses === guard.changesBefore &&
      event instanceof MouseEvent &&
      event.button === 0
    )
      guard.verdict = "detached";
  }
  if (typeof guard.verdict === "string") {
    guard.clicked ||= event.type === "click" && reaches(node, hit);
    return;
  }
  event.preventDefault();
  event.stopImmediatePropagation();
}

function listenForPresses() {
  for (const type of PRESS_EVENTS) window.addEventListener(type, inspectPress, true);
}

// At once, to be ahead of the page's own listeners.
listenForPresses();

/** @param {number} id */
export function raiseGuard(id) {
  // Again, since `document.open` drops listeners.
  listenForPresses();
  const node = targetFor(id);
  const canSeeIt = scriptsRun && node.role !== "web";
  guard = {
    node,
    verdict: canSeeIt ? "lost" : "delivered",
    until: performance.now() + GUARD_LIFE_MS,
    changesBefore: changesByPresses,
  };
}

/** @returns {Verdict} */
export function lowerGuard() {
  const verdict = !guard || guard.clicked ? "delivered" : guard.verdict;
  guard = null;
  return verdict;
}
