// Tells the isolated world what no other world can see of elements: closed shadow roots, which elements listen to the
// pointer, and which canvases the GPU draws.

import { SubmitEvent, apply, channel, dispatchEvent, intercept, interceptAccessor, onMessage } from "./intercept.js";

const CHANNEL_EVENT = "foveal-channel";
const POINTER_EVENTS = new Set([
  "click",
  "dblclick",
  "contextmenu",
  "mousedown",
  "mouseup",
  "pointerdown",
  "pointerup",
]);
const { FocusEvent } = window;

/** @param {unknown} target */
function reportListener(target) {
  // A submitter is the one node that an event carries across worlds and out of shadow trees as it is.
  if (target instanceof HTMLElement) {
    apply(dispatchEvent, channel, [new SubmitEvent("listener", { submitter: target })]);
  } else if (target instanceof SVGElement) {
    apply(dispatchEvent, channel, [new FocusEvent("listener", { relatedTarget: target })]);
  }
}

intercept(EventTarget.prototype, "addEventListener", (native, self, args) => {
  if (POINTER_EVENTS.has(args[0])) reportListener(self);
  return apply(native, self, args);
});
for (const prototype of [HTMLElement.prototype, SVGElement.prototype]) {
  for (const type of POINTER_EVENTS) {
    interceptAccessor(prototype, `on${type}`, "set", (native, self, args) => {
      if (args[0]) reportListener(self);
      return apply(native, self, args);
    });
  }
}

intercept(Element.prototype, "attachShadow", (native, self, args) => {
  const root = apply(native, self, args);
  if (root.mode === "closed") {
    // An event cannot carry the root itself, only something in it. Nothing observes it yet.
    const inside = root.appendChild(channel.cloneNode());
    apply(dispatchEvent, channel, [new SubmitEvent("shadow", { submitter: inside })]);
    inside.remove();
  } else {
    apply(dispatchEvent, channel, [new SubmitEvent("host", { submitter: self })]);
  }
  return root;
});

intercept(HTMLCanvasElement.prototype, "getContext", (native, self, args) => {
  const context = apply(native, self, args);
  if (context && args[0] !== "2d") apply(dispatchEvent, channel, [new SubmitEvent("gpu", { submitter: self })]);
  return context;
});

// Either world may start first.
const handOver = () => window.dispatchEvent(new SubmitEvent(CHANNEL_EVENT, { submitter: channel }));
window.addEventListener(`${CHANNEL_EVENT}-wanted`, handOver, { once: true });
handOver();

// The PDF viewer has no message that only clears its selection, but its plug-in does so when it begins to present.
onMessage("clearPdfSelection", () => {
  const plugin = /** @type {any} */ (document.querySelector("pdf-viewer")?.shadowRoot?.querySelector("embed"));
  for (const isOn of [true, false]) plugin?.postMessage({ type: "setPresentationMode", enablePresentationMode: isOn });
});
