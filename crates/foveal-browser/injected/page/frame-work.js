// Knows whether the page may have work that starts only with the next display frame, or within about that time.

import { apply, intercept, interceptAccessor, onMessage } from "./intercept.js";
import { knowsAllListeners } from "./listeners.js";
import { requestedFrames } from "./tasks.js";

const MOST_OBSERVED = 300;
const SCROLLING = ["scroll", "scrollTo", "scrollBy", "scrollIntoView", "scrollIntoViewIfNeeded"];
/** The functions whose outcome comes later, by the name of their interface. */
const ANSWERING_LATER = {
  Blob: ["text", "arrayBuffer", "bytes", "stream"],
  BroadcastChannel: ["postMessage"],
  CacheStorage: ["open", "match", "keys", "delete"],
  Clipboard: ["read", "readText", "write", "writeText"],
  Document: ["exitFullscreen"],
  Element: [...SCROLLING, "requestFullscreen", "requestPointerLock"],
  FileReader: ["readAsText", "readAsDataURL", "readAsArrayBuffer"],
  Geolocation: ["getCurrentPosition", "watchPosition"],
  History: ["back", "forward", "go"],
  HTMLCanvasElement: ["toBlob"],
  HTMLFormElement: ["submit"],
  HTMLMediaElement: ["play", "pause", "load"],
  IDBDatabase: ["transaction"],
  IDBFactory: ["open", "deleteDatabase"],
  LockManager: ["request"],
  MediaDevices: ["getUserMedia", "enumerateDevices"],
  Permissions: ["query"],
  Scheduler: ["postTask", "yield"],
  ServiceWorker: ["postMessage"],
  SubtleCrypto: ["digest", "encrypt", "decrypt", "sign", "verify", "generateKey", "importKey"],
  Worker: ["postMessage"],
};

const { getBoundingClientRect } = Element.prototype;
let hasAskedForWork = false;
/** The elements whose boxes an observer watches, and whether the boxes around them count too. @type {Map<WeakRef<Element>, boolean>} */
const observed = new Map();
let lastBoxes = "";

/** @type {(native: Function, self: any, args: any[]) => any} */
const noteWork = (native, self, args) => ((hasAskedForWork = true), apply(native, self, args));

for (const [owner, names] of Object.entries(ANSWERING_LATER))
  for (const name of names) intercept(/** @type {any} */ (window)[owner]?.prototype, name, noteWork);
for (const name of [...SCROLLING, "open", "createImageBitmap", "requestIdleCallback"])
  intercept(window, name, noteWork);
for (const name of ["scrollTop", "scrollLeft"]) interceptAccessor(Element.prototype, name, "set", noteWork);
interceptAccessor(HTMLImageElement.prototype, "src", "set", noteWork);
// A wrapper around `postMessage` would become the message's source.
window.addEventListener("message", () => (hasAskedForWork = true), true);

for (const observer of [ResizeObserver, IntersectionObserver]) {
  const known = new WeakSet();
  const isClipped = observer !== ResizeObserver;
  // An observer is also called once for each new element.
  intercept(observer.prototype, "observe", (native, self, args) => {
    const outcome = noteWork(native, self, args);
    if (!known.has(args[0]) && observed.size <= MOST_OBSERVED) observed.set(new WeakRef(args[0]), isClipped);
    known.add(args[0]);
    return outcome;
  });
}

/** Whether a box that an observer watches may have changed since the last call. */
function haveBoxesChanged() {
  if (observed.size > MOST_OBSERVED) return true;
  /** @type {Set<Element>} */
  const elements = new Set();
  for (const [reference, isClipped] of observed) {
    let element = reference.deref() ?? null;
    if (!element) observed.delete(reference);
    for (; element; element = isClipped ? element.parentElement : null) elements.add(element);
  }
  const boxOf = (/** @type {Element} */ element) => {
    const { x, y, width, height } = apply(getBoundingClientRect, element, []);
    return [x, y, width, height, element.clientWidth, element.clientHeight];
  };
  const earlier = lastBoxes;
  lastBoxes = [...elements].map(boxOf).join();
  return lastBoxes !== earlier;
}

/** Whether there may be work. Asking forgets it, since a frame then follows. */
function takeWork() {
  const hasWork = haveBoxesChanged() || hasAskedForWork || requestedFrames.size > 0;
  hasAskedForWork = false;
  return hasWork;
}

onMessage("forgetFrameWork", () => void takeWork());
onMessage("needsNoFrame", () => !takeWork() && knowsAllListeners);
