// Reports what a screenshot needs: the viewport, the scroll position, and a canvas's own pixels.

import { scrollStamp } from "./activity.js";
import { drawnByGpu } from "./hooks-channel.js";
import { nodeFor } from "./registry.js";
import { pageEdges, rectOf, viewportEdges } from "./walk/clip.js";

export function view() {
  const viewport = rectOf(viewportEdges());
  const scale = devicePixelRatio * (visualViewport?.scale ?? 1);
  return {
    viewport,
    page: rectOf(pageEdges()),
    scale,
    stamp: [location.href, viewport, scale, scrollStamp()].join(" "),
  };
}

/** @param {number} id */
export function canvasPixels(id) {
  const canvas = /** @type {HTMLCanvasElement} */ (nodeFor(id).element);
  const { paddingLeft, paddingTop, paddingRight, paddingBottom } = getComputedStyle(canvas);
  const [left, top, right, bottom] = [paddingLeft, paddingTop, paddingRight, paddingBottom].map(parseFloat);
  const { clientLeft, clientTop, clientWidth, clientHeight, offsetWidth, offsetHeight } = canvas;
  const content = [
    (clientLeft + left) / offsetWidth,
    (clientTop + top) / offsetHeight,
    (clientWidth - left - right) / offsetWidth,
    (clientHeight - top - bottom) / offsetHeight,
  ];
  try {
    const data = canvas.toDataURL().split(",")[1];
    return data ? { data, content, volatile: drawnByGpu.has(canvas) } : null;
  } catch {
    // It holds a picture from another site.
    return null;
  }
}
