// The last check on a click: if something else has come under the pointer, it does not get the press.

import { scriptsRun } from "../activity.js";
import { nodeFor } from "../registry.js";
import { describeElement, reaches } from "./aim.js";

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

/** @typedef {"delivered" | "lost" | { withheld: string }} Verdict */

/** @type {{ node: import("../walk/node.js").UiNode, verdict: Verdict, until: number } | null} */
let guard = null;

/** @param {Event} event */
function inspectPress(event) {
  if (!guard || !event.isTrusted || performance.now() > guard.until) return;
  if (guard.verdict === "lost") {
    const hit = /** @type {Element} */ (event.composedPath()[0]);
    guard.verdict = reaches(guard.node, hit) ? "delivered" : { withheld: describeElement(hit) };
  }
  if (guard.verdict === "delivered") return;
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
  const node = nodeFor(id);
  const canSeeIt = scriptsRun && node.role !== "web";
  guard = { node, verdict: canSeeIt ? "lost" : "delivered", until: performance.now() + GUARD_LIFE_MS };
}

/** @returns {Verdict} */
export function lowerGuard() {
  const verdict = guard?.verdict ?? "delivered";
  guard = null;
  return verdict;
}
