// Knows whether the page draws anything only once it is scrolled to, and can keep that drawn for a picture.

import { apply, intercept, onMessage } from "./intercept.js";
import { knowsAllListeners } from "./listeners.js";
import { requestedFrames } from "./tasks.js";

let watchesScrolling = false;
/**
 * While a picture is prepared: for each observer, the entries that say that an element has left the view.
 * @type {Map<IntersectionObserver, { callback: Function, exits: Map<Element, IntersectionObserverEntry> }> | null}
 */
let heldBack = null;

intercept(EventTarget.prototype, "addEventListener", (native, self, args) => {
  watchesScrolling ||= args[0] === "scroll" || args[0] === "scrollend";
  return apply(native, self, args);
});

window.IntersectionObserver = new Proxy(IntersectionObserver, {
  construct(native, [callback, ...rest], subclass) {
    watchesScrolling = true;
    /** @type {IntersectionObserverCallback} */
    const deliver = (entries, observer) => {
      if (heldBack) {
        const held = heldBack.get(observer) ?? { callback, exits: new Map() };
        heldBack.set(observer, held);
        for (const entry of entries) {
          if (entry.isIntersecting) held.exits.delete(entry.target);
          else held.exits.set(entry.target, entry);
        }
        entries = entries.filter((entry) => entry.isIntersecting);
      }
      if (entries.length) apply(callback, observer, [entries, observer]);
    };
    return Reflect.construct(native, [typeof callback === "function" ? deliver : callback, ...rest], subclass);
  },
});

const hasHandler = () => [window, document].some((it) => it.onscroll ?? it.onscrollend);

// A loop of frames can look at the offset with no listener.
onMessage("watchesScrolling", () => watchesScrolling || hasHandler() || requestedFrames.size > 0 || !knowsAllListeners);
onMessage("holdExits", () => void (heldBack ??= new Map()));
onMessage("releaseExits", () => {
  const held = heldBack ?? [];
  heldBack = null;
  for (const [observer, { callback, exits }] of held)
    if (exits.size) apply(callback, observer, [[...exits.values()], observer]);
});
