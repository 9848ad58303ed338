// Computed CSS colours as numbers, and whether a person can tell two of them apart.

/** Red, green and blue from 0 to 255, then alpha from 0 to 1. @typedef {readonly number[]} Colour */

/** At this opacity or less, nothing can be made out. */
export const FAINTEST_OPACITY = 0.05;
/** @type {Colour} */
export const TRANSPARENT = [0, 0, 0, 0];

const COLOUR_FUNCTION = /\b(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)/g;
const MOST_PARSED_COLOURS = 2000;
/** @type {Map<string, Colour>} */
const parsedColours = new Map();
/** @type {OffscreenCanvasRenderingContext2D | null} */
let colourCanvas = null;

/**
 * Has the browser convert a colour from any other colour space, by drawing it.
 * @param {string} text
 * @returns {Colour}
 */
function drawColour(text) {
  colourCanvas ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!colourCanvas) return TRANSPARENT;
  colourCanvas.clearRect(0, 0, 1, 1);
  colourCanvas.fillStyle = text;
  colourCanvas.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = colourCanvas.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

/**
 * @param {string} text A computed colour.
 * @returns {Colour}
 */
export function parseColour(text) {
  let colour = parsedColours.get(text);
  if (colour) return colour;
  const parts = /^rgba?\(([\d., ]+)\)$/.exec(text)?.[1].split(",").map(Number);
  colour = parts ? [parts[0], parts[1], parts[2], parts[3] ?? 1] : drawColour(text);
  if (parsedColours.size >= MOST_PARSED_COLOURS) parsedColours.clear();
  parsedColours.set(text, colour);
  return colour;
}

/**
 * Returns the colours that a computed gradient, shadow or border names.
 * @param {string} value
 */
export function coloursIn(value) {
  return (value.match(COLOUR_FUNCTION) ?? []).map(parseColour);
}

/**
 * Returns the result of painting a colour on an opaque one.
 * @param {Colour} top
 * @param {Colour} bottom
 * @returns {Colour}
 */
export function blend(top, bottom) {
  const alpha = top[3];
  if (alpha === 0) return bottom;
  return [...[0, 1, 2].map((channel) => top[channel] * alpha + bottom[channel] * (1 - alpha)), 1];
}

/**
 * Whether painting a colour on a background makes a difference that a person can see.
 * @param {Colour} colour
 * @param {Colour | null} background Null if it is unknown, and then only transparency counts.
 * @param {number} opacity
 */
export function contrasts(colour, background, opacity = 1) {
  const difference = background
    ? Math.max(
        Math.abs(colour[0] - background[0]),
        Math.abs(colour[1] - background[1]),
        Math.abs(colour[2] - background[2]),
      )
    : 255;
  return (difference / 255) * colour[3] * opacity > FAINTEST_OPACITY;
}
