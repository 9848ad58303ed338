// Exchanges messages with the hooks in `page/`, which run in the page's own world.

import { addClosedRoot } from "./flat-tree.js";
import { noteElementChange } from "./cache-deps.js";

const CHANNEL_EVENT = "foveal-channel";

/** Elements on which the page listens to the pointer. @type {WeakSet<EventTarget>} */
export const withPointerListener = new WeakSet();

/** Canvases with a context other than 2D. @type {WeakSet<EventTarget>} */
export const drawnByGpu = new WeakSet();

/** The detached element on which both worlds send their events. @type {HTMLElement | null} */
let channel = null;

/** What to do with the element that each kind of report carries. @type {Record<string, (element: Element) => void>} */
const REPORT_HANDLERS = {
  listener(element) {
    if (!withPointerListener.has(element) && element.isConnected) noteElementChange("restyled", element);
    withPointerListener.add(element);
  },
  shadow: (inside) => addClosedRoot(inside.getRootNode()),
  host: (element) => noteElementChange("restyled", element),
  gpu: (canvas) => drawnByGpu.add(canvas),
};

/** @param {Event} event */
function receiveChannel(event) {
  channel = /** @type {SubmitEvent} */ (event).submitter;
  for (const [type, handle] of Object.entries(REPORT_HANDLERS)) {
    channel?.addEventListener(type, (report) => {
      const element =
        report instanceof SubmitEvent ? report.submitter : /** @type {FocusEvent} */ (report).relatedTarget;
      if (element) handle(/** @type {Element} */ (element));
    });
  }
}

window.addEventListener(CHANNEL_EVENT, receiveChannel, { once: true });
window.dispatchEvent(new Event(`${CHANNEL_EVENT}-wanted`));

/**
 * Sends a message to the hooks, and returns whether they cancelled its event, which is how they answer yes.
 * @param {string} type One that a hook passes to `onMessage`.
 * @param {number[]} args
 */
export function askHooks(type, ...args) {
  const event = new CustomEvent(type, { detail: JSON.stringify(args), cancelable: true });
  return channel?.dispatchEvent(event) === false;
}

/**
 * Asks the hooks whether the page has no listener for a kind of input to an element. In doubt, the answer is no.
 * @param {"ignoresKeys" | "ignoresClicks" | "ignoresEdits" | "ignoresBlur" | "ignoresScrolling" | "ignoresWheel"} question
 * @param {Element} element
 */
export function askHooksAbout(question, element) {
  if (!(element instanceof HTMLElement)) return false;
  return channel?.dispatchEvent(new SubmitEvent(question, { submitter: element, cancelable: true })) === false;
}
