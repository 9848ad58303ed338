// Decides whether the next display frame may bring more of an action's effects. If not, the action need not wait for it.

import { elementAt, focusedElement } from "./flat-tree.js";
import { askHooks } from "./hooks-channel.js";
import { currentNodes } from "./registry.js";

/** The browser loads or focuses these some time after they have been added. */
const STARTED_LATER = "[autofocus], img, iframe, script, link, video, audio, object, embed";

let hasStartedWork = false;
/** @type {Event | null} */
let lastSubmit = null;
/** Where the pointer is, and the element that the page has last been told is under it. @type {{ x: number, y: number, over: EventTarget } | null} */
let pointer = null;
let lastOffsets = "";

/** @param {MouseEvent} event */
function notePointer(event) {
  if (event.isTrusted) pointer = { x: event.clientX, y: event.clientY, over: event.composedPath()[0] };
}

window.addEventListener("pointerover", notePointer, true);
window.addEventListener("pointermove", notePointer, true);
window.addEventListener("submit", (event) => (lastSubmit = event), true);
/** @type {any} */ (window).navigation?.addEventListener("navigate", () => (hasStartedWork = true));

/** @param {MutationRecord[]} records */
export function noteAddedWork(records) {
  const startsWork = (/** @type {Node} */ node) =>
    node instanceof Element && (node.matches(STARTED_LATER) || node.querySelector(STARTED_LATER) !== null);
  hasStartedWork ||= records.some((it) => it.attributeName === "src" || [...it.addedNodes].some(startsWork));
}

/** Whether anything has scrolled since the last call. The page hears of that only with a frame. */
function hasScrolled() {
  const offsets = [scrollX, scrollY];
  for (const { scroll, element } of currentNodes.values())
    if (scroll) offsets.push(element.scrollLeft, element.scrollTop);
  const earlier = lastOffsets;
  lastOffsets = offsets.join();
  return lastOffsets !== earlier;
}

/** The browser takes the focus from what is hidden or disabled, and may scroll smoothly to what is out of view. */
function isFocusUnsettled() {
  const focused = focusedElement();
  if (!focused) return false;
  const { top, bottom } = focused.getBoundingClientRect();
  const isUsable = focused.checkVisibility({ visibilityProperty: true }) && !focused.matches(":disabled, [inert] *");
  return !isUsable || bottom < 0 || top > innerHeight;
}

/** Starts afresh, as an action begins or after a frame. */
export function forgetFrameWork() {
  [hasStartedWork, lastSubmit] = [false, null];
  hasScrolled();
  askHooks("forgetFrameWork");
}

/** @param {boolean} hasChanged Whether the action has changed the page, so that something else may be under the pointer. */
export function awaitsFrame(hasChanged) {
  const isDue = [!askHooks("needsNoFrame"), hasScrolled(), hasStartedWork, lastSubmit?.defaultPrevented === false];
  [hasStartedWork, lastSubmit] = [false, null];
  if (isDue.includes(true) || isFocusUnsettled()) return true;
  return hasChanged && pointer !== null && elementAt(pointer.x, pointer.y) !== pointer.over;
}
