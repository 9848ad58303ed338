// Exchanges messages with `page/hooks.js`, which runs in the page's own world.

import { addClosedRoot } from "./flat-tree.js";
import { invalidate } from "./cache-deps.js";

const MAILBOX_EVENT = "foveal-mailbox";

/** Elements on which the page listens to the pointer. @type {WeakSet<EventTarget>} */
export const listening = new WeakSet();

/** Canvases with a context other than 2D. @type {WeakSet<EventTarget>} */
export const drawnByGpu = new WeakSet();

/** @type {HTMLElement | null} */
let mailbox = null;

/** @param {Event} event */
function receiveMailbox(event) {
  mailbox = /** @type {SubmitEvent} */ (event).submitter;
  mailbox?.addEventListener("listener", (report) => {
    const element = report instanceof SubmitEvent ? report.submitter : /** @type {FocusEvent} */ (report).relatedTarget;
    if (!element || listening.has(element)) return;
    listening.add(element);
    invalidate();
  });
  mailbox?.addEventListener("shadow", (report) => {
    const inside = /** @type {SubmitEvent} */ (report).submitter;
    if (inside) addClosedRoot(inside.getRootNode());
  });
  mailbox?.addEventListener("gpu", (report) => {
    const canvas = /** @type {SubmitEvent} */ (report).submitter;
    if (canvas) drawnByGpu.add(canvas);
  });
}

window.addEventListener(MAILBOX_EVENT, receiveMailbox, { once: true });
window.dispatchEvent(new Event(`${MAILBOX_EVENT}-wanted`));

/**
 * @param {["begin"] | ["end"] | ["busy", number, number]} question
 * @returns {boolean}
 */
export function askHooks(...question) {
  return !(
    mailbox?.dispatchEvent(new CustomEvent("ask", { detail: JSON.stringify(question), cancelable: true })) ?? true
  );
}
