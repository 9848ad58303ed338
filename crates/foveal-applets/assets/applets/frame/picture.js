// Pictures of the applet and of its canvases, taken from inside its frame.

import { drawn, cloneLive } from "./clone.js";
import { sheetsText } from "./sheets.js";

const SVG = "http://www.w3.org/2000/svg";
const MOST_CANVASES = 20;
const MOST_PIXELS_HASHED = 16_000_000;

/** WebGL clears a canvas once it is on screen, and it would be pictured blank. */
export function keepDrawingBuffers() {
  const { prototype } = HTMLCanvasElement;
  prototype.getContext = new Proxy(prototype.getContext, {
    apply(native, canvas, [kind, options]) {
      const kept = String(kind).includes("webgl") ? { ...options, preserveDrawingBuffer: true } : options;
      return Reflect.apply(native, canvas, [kind, kept]);
    },
  });
}

/** The caret blinks, so two pictures of one state would differ. */
export async function hideCaret() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("* { caret-color: transparent !important }");
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
}

export function canvasPixels() {
  return [...document.querySelectorAll("canvas")].slice(0, MOST_CANVASES).map((canvas, index) => {
    const { id, width, height } = canvas;
    const fits = width * height > 0 && width * height <= MOST_PIXELS_HASHED;
    const pixels = fits
      ? drawn(canvas, width, height).getContext("2d")?.getImageData(0, 0, width, height).data
      : undefined;
    return { canvas: id ? `#${id}` : `canvas ${index + 1}`, size: `${width}x${height}`, pixels };
  });
}

/** The properties that animations hold, for each element. */
function animatedProperties() {
  /** @type {Map<Element, Set<string>>} */
  const animated = new Map();
  for (const { effect } of document.getAnimations()) {
    if (!(effect instanceof KeyframeEffect) || !effect.target || effect.pseudoElement) continue;
    const names = effect
      .getKeyframes()
      .flatMap(Object.keys)
      .filter((name) => name !== "offset");
    const dashed = names.map((name) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`));
    animated.set(effect.target, new Set([...(animated.get(effect.target) ?? []), ...dashed]));
  }
  return animated;
}

/**
 * The root's background, or else the body's, covers the whole view. In a copy neither does by itself.
 * @param {HTMLElement} view
 * @param {HTMLElement} copy
 */
function spreadBackground(view, copy) {
  const isBare = (/** @type {CSSStyleDeclaration} */ it) =>
    it.backgroundImage === "none" && it.backgroundColor === "rgba(0, 0, 0, 0)";
  const root = getComputedStyle(document.documentElement);
  const isBodys = isBare(root) && document.body;
  view.style.background = (isBodys ? getComputedStyle(document.body) : root).background;
  const body = copy.querySelector("body");
  (isBodys ? body : copy)?.style.setProperty("background", "none", "important");
  // The same goes for their overflow.
  if (root.overflow === "visible") body?.style.setProperty("overflow", "visible", "important");
  copy.style.setProperty("overflow", "visible", "important");
}

/** @returns {Promise<string>} What is in view, as a PNG in a data URL. */
export async function pictureOfPage() {
  const [root, width, height] = [document.documentElement, innerWidth, innerHeight];
  if (!width || !height) throw new Error("The applet is not on screen, so it has no picture.");
  const inert = document.implementation.createHTMLDocument();
  const copy = /** @type {HTMLElement} */ (cloneLive(root, inert, animatedProperties()));
  const { colorScheme, fontSize } = getComputedStyle(root);
  const isDark =
    colorScheme.includes("dark") &&
    (!colorScheme.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  const shift = { position: "relative", left: `${-scrollX}px`, top: `${-scrollY}px`, "font-size": fontSize };
  for (const [name, value] of Object.entries({ ...shift, "color-scheme": isDark ? "dark" : "light" })) {
    copy.style.setProperty(name, value, "important");
  }
  copy.style.setProperty("color", getComputedStyle(root).color, "important");

  const view = inert.createElement("foveal-view");
  view.style.cssText = `all: initial; display: block; box-sizing: border-box; width: ${width}px; height: ${height}px`;
  view.style.paddingRight = `${width - root.clientWidth}px`;
  spreadBackground(view, copy);
  view.append(Object.assign(inert.createElement("style"), { textContent: sheetsText() }), copy);
  // The applet's own rules for `svg` and `*` must not touch the picture's frame.
  const reset = `all: initial; display: block; width: ${width}px; height: ${height}px; font-size: ${fontSize}`;
  const svg = `<svg xmlns="${SVG}" width="${width}" height="${height}" style="${reset}"><foreignObject style="${reset}">${new XMLSerializer().serializeToString(view)}</foreignObject></svg>`;

  const image = new Image();
  await new Promise((resolve, reject) => {
    image.onload = resolve;
    image.onerror = () => reject(new Error("The applet could not be drawn as a picture."));
    image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg.toWellFormed())}`;
  });
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = isDark ? "#121212" : "#fff";
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0);
  return canvas.toDataURL("image/png");
}
