// Knows which input the page listens to.

import { addEventListener, apply, channel, intercept } from "./intercept.js";

/** The events of each question that the isolated world asks about an element. */
const ASKED_EVENTS = {
  ignoresKeys: ["keydown", "keypress", "keyup"],
  ignoresClicks: [
    "click",
    "focus",
    "focusin",
    "mousedown",
    "mouseup",
    "pointerdown",
    "pointerup",
    "touchstart",
    "touchend",
  ],
  ignoresEdits: ["beforeinput", "input", "textInput"],
  ignoresBlur: ["blur", "focusout", "change"],
  ignoresScrolling: ["scroll", "scrollend"],
  ignoresWheel: ["wheel", "mousewheel"],
};
const NOTED_EVENTS = new Set(Object.values(ASKED_EVENTS).flat());

/** In a tab that was taken over, listeners are older than these hooks. */
export const knowsAllListeners = !document.documentElement;
/** @type {WeakMap<EventTarget, Set<string>>} */
const listenedEvents = new WeakMap();

intercept(EventTarget.prototype, "addEventListener", (native, self, args) => {
  const outcome = apply(native, self, args);
  const target = self ?? window;
  if (NOTED_EVENTS.has(args[0])) listenedEvents.set(target, (listenedEvents.get(target) ?? new Set()).add(args[0]));
  return outcome;
});

for (const [question, types] of Object.entries(ASKED_EVENTS)) {
  /** @param {any} target */
  const listens = (target) => types.some((type) => target[`on${type}`] || listenedEvents.get(target)?.has(type));
  apply(addEventListener, channel, [
    question,
    (/** @type {SubmitEvent} */ event) => {
      /** @type {Node | null} */
      let node = event.submitter;
      // The way out of a shadow tree, or through a slot, has more listeners than this follows.
      while (
        node &&
        node !== document &&
        !listens(node) &&
        !(/** @type {Element} */ (node).localName?.includes("-") || /** @type {Element} */ (node).assignedSlot)
      )
        node = node.parentNode;
      if (knowsAllListeners && node === document && !listens(document) && !listens(window)) event.preventDefault();
    },
  ]);
}
