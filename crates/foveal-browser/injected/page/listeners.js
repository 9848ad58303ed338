// Knows which input the page listens to, and whether it watches its own layout.

import { addEventListener, apply, channel, intercept, onMessage } from "./intercept.js";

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
};
const NOTED_EVENTS = new Set(Object.values(ASKED_EVENTS).flat());

/** In a tab that was taken over, listeners are older than these hooks. */
const knowsAllListeners = !document.documentElement;
/** @type {WeakMap<EventTarget, Set<string>>} */
const listenedEvents = new WeakMap();
let watchesLayout = false;
/** An observer is called once for each new element, in the next frame. */
let hasNewObservation = false;

intercept(EventTarget.prototype, "addEventListener", (native, self, args) => {
  const outcome = apply(native, self, args);
  const target = self ?? window;
  if (NOTED_EVENTS.has(args[0])) listenedEvents.set(target, (listenedEvents.get(target) ?? new Set()).add(args[0]));
  return outcome;
});

for (const { prototype } of [ResizeObserver, IntersectionObserver])
  intercept(prototype, "observe", (native, self, args) => {
    watchesLayout = hasNewObservation = true;
    return apply(native, self, args);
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

onMessage("begin", () => void (hasNewObservation = false));
onMessage("hasNewObservation", () => hasNewObservation);
onMessage("ignoresLayout", () => knowsAllListeners && !watchesLayout);
