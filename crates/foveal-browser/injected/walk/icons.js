// Names for icons and colour swatches, which have no words of their own.

import { svgTitle } from "./builder.js";
import { HAS_WORD } from "./text.js";
import { tidy } from "./node.js";

const TOOLTIP_ATTRIBUTE = /^(data-)?([\w-]+-)?(\w*tooltip|tip|tippy|title|hint)(-(content|text|title|label))?$/;
/** Values that configure a tooltip, and are not its text. */
const TOOLTIP_SETTING = /^(true|false|(top|bottom|left|right|auto)(-\w+)?|[#{[].*|\w+:.*;.*)$/;
/** Words of a class that say how an icon is drawn, and not what it shows. */
const DRAWING_WORDS = /^(icons?|svg|img|image|btn|button|solid|regular|fw|xs|sm|md|lg|xl|\d+\w*)$/i;
const LARGEST_ICON = 48;
const HUES = ["red", "orange", "yellow", "green", "green", "green", "cyan", "blue", "blue", "purple", "pink", "pink"];

/**
 * Returns the text that a script would show as the tooltip of an element, or of the icon in it.
 * @param {Element} element
 */
export function tooltipOf(element) {
  const wrapper = element.parentElement?.childElementCount === 1 ? element.parentElement : null;
  for (const holder of [element, element.firstElementChild, wrapper?.textContent?.trim() ? null : wrapper]) {
    for (const { name, value } of holder?.attributes ?? []) {
      if (TOOLTIP_ATTRIBUTE.test(name) && HAS_WORD.test(value) && !TOOLTIP_SETTING.test(value)) return tidy(value);
    }
  }
  return "";
}

/**
 * Returns the words of the class that says what an icon shows: "trash" for `fa fa-trash ms-2`.
 * @param {Element} icon
 */
function classWords(icon) {
  const names = [...icon.classList].filter((name) => /^[a-z][\w-]{1,40}$/i.test(name));
  const partsOf = (/** @type {string} */ name) => name.split(/[-_]+|(?<=[a-z])(?=[A-Z])/);
  // An icon set puts its own name, or the word "icon", before the name of each picture.
  const isPrefix = (/** @type {string} */ word, /** @type {string} */ name) =>
    /icon/i.test(word) || names.some((other) => other !== name && other.startsWith(word));
  const pictureOf = (/** @type {string} */ name) => {
    const parts = partsOf(name);
    const start = Math.max(
      parts.findIndex((part) => /icon/i.test(part)),
      isPrefix(parts[0], name) ? 0 : -1,
    );
    return start < 0 ? [] : parts.slice(start + 1).filter((part) => !DRAWING_WORDS.test(part));
  };
  const words = names.map(pictureOf).find((it) => it.length);
  return (words ?? (names.length <= 2 ? names.flatMap(partsOf).filter((part) => !DRAWING_WORDS.test(part)) : [])).join(
    " ",
  );
}

/**
 * Guesses a name for an unnamed icon from its file, sprite, id or class, to tell it from its neighbours.
 * @param {Element} element
 */
export function iconHint(element) {
  const icon = element.querySelector("img, svg, i, span:empty") ?? element;
  const { content, backgroundImage, maskImage } = getComputedStyle(icon);
  const sources = [
    icon.getAttribute("src"),
    icon.querySelector("use")?.href.baseVal,
    content,
    backgroundImage,
    maskImage,
  ];
  const file = sources
    .map((source) => /^(?!.*data:).*?([\w-]{2,40})(?:\.\w{3,4}["?]|\.\w{3,4}$|(?<=#[\w-]+)$)/.exec(source ?? "")?.[1])
    .find(Boolean);
  const names = [file, icon.getAttribute("data-icon"), icon.getAttribute("data-testid"), element.id];
  const name = names.find((name) => name && name.length <= 40 && /^[a-z][a-z\s_:-]+$/i.test(name));
  return tidy(
    name?.replace(/[-_]hover$/, "").replace(/[-_:]/g, " ") ??
      (classWords(icon) || (icon === element ? "" : classWords(element))),
  );
}

/**
 * Returns a colour as a word and a number, such as "red #d32f2f". A see-through one has no name.
 * @param {string} colour As a computed style gives it.
 */
export function colourName(colour) {
  const channels = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(colour)?.slice(1).map(Number);
  if (!channels) return "";
  const [red, green, blue] = channels;
  const [least, most] = [Math.min(...channels), Math.max(...channels)];
  const hue = (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI;
  const grey = most < 48 ? "black" : least > 224 ? "white" : "grey";
  const word = most - least < 24 ? grey : HUES[Math.round((hue + 360) / 30) % 12];
  return `${word} #${channels.map((it) => it.toString(16).padStart(2, "0")).join("")}`;
}

/**
 * Returns the colour of a small box that is only a patch of colour, or that holds only such a patch.
 * @param {Element} element
 * @returns {string}
 */
export function swatchName(element) {
  const { width, height } = element.getBoundingClientRect();
  if (element.childElementCount > 1 || element instanceof SVGElement || element instanceof HTMLImageElement) return "";
  if (element.firstElementChild) return swatchName(element.firstElementChild);
  if (Math.min(width, height) < 8 || Math.max(width, height) > 2 * LARGEST_ICON || width > 3 * height) return "";
  const style = getComputedStyle(element);
  const isDrawn = style.backgroundImage !== "none" || style.maskImage !== "none" || hasGeneratedContent(element);
  // The browser's own grey is no colour of the page's.
  const isNative =
    element.localName === "button" &&
    style.borderTopStyle === "outset" &&
    /^rgb\((\d+), \1, \1\)$/.test(style.backgroundColor);
  return isDrawn || isNative ? "" : colourName(style.backgroundColor);
}

/** @param {Element} element */
function hasGeneratedContent(element) {
  return ["::before", "::after"].some((pseudo) => getComputedStyle(element, pseudo).content !== "none");
}

/**
 * Returns the one icon or swatch that an otherwise empty cell holds, and its name.
 * @param {Element} cell
 * @returns {{ icon: Element, name: string } | null}
 */
export function iconInCell(cell) {
  let icon = cell.firstElementChild;
  while (icon?.firstElementChild && !(icon instanceof SVGElement)) icon = icon.firstElementChild;
  if (!icon || (icon.textContent?.trim() && !(icon instanceof SVGElement))) return null;
  const { width, height } = icon.getBoundingClientRect();
  const isSmall = Math.min(width, height) >= 4 && Math.max(width, height) <= 2 * LARGEST_ICON;
  if (!isSmall || !icon.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return null;
  const name =
    tidy(svgTitle(icon) ?? "") || tooltipOf(icon) || swatchName(icon) || iconHint(icon) || drawingColour(icon);
  return name ? { icon, name } : null;
}

/** @param {Element} icon */
function drawingColour(icon) {
  const shape = icon.querySelector("path, line, polyline, circle, rect");
  const { stroke, fill } = shape ? getComputedStyle(shape) : { stroke: "", fill: "" };
  return colourName(stroke) || colourName(fill);
}
