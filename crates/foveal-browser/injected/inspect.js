// Describes one element for its developer: attributes, computed styles, box, overflow and contrast.

import { flatClosest, flatParent } from "./flat-tree.js";
import { elementFor } from "./registry.js";
import { canvasColour } from "./visibility/background.js";
import { blend, parseColour } from "./visibility/colour.js";

/** @import { Colour } from "./visibility/colour.js" */

const USUAL_STYLES = [
  ...["display", "position", "z-index", "width", "height", "margin", "padding", "border", "overflow"],
  ...["color", "background-color", "opacity", "visibility", "font-family", "font-size", "font-weight", "line-height"],
];
const CLIPPING = /hidden|clip/;

/** @param {Element} element */
function ancestorsOf(element) {
  const all = [];
  for (let at = flatParent(element); at; at = flatParent(at)) all.push(at);
  return all;
}

/** @param {Element} element */
function tagWithId({ localName, id, classList }) {
  return localName + (id ? `#${id}` : classList[0] ? `.${classList[0]}` : "");
}

/** @param {Element} element */
function whyHidden(element) {
  const undisplayed = flatClosest(element, (it) => getComputedStyle(it).display === "none");
  const transparent = flatClosest(element, (it) => getComputedStyle(it).opacity === "0");
  if (undisplayed) return `display: none on ${tagWithId(undisplayed)}`;
  if (transparent) return `opacity: 0 on ${tagWithId(transparent)}`;
  const { visibility } = getComputedStyle(element);
  return visibility === "visible" ? undefined : `visibility: ${visibility}`;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function overflowOf(element, style) {
  const box = element.getBoundingClientRect();
  const [x, y] = [element.scrollWidth - element.clientWidth, element.scrollHeight - element.clientHeight];
  let clipped = (x > 0 && CLIPPING.test(style.overflowX)) || (y > 0 && CLIPPING.test(style.overflowY));
  for (const ancestor of style.position === "fixed" ? [] : ancestorsOf(element)) {
    const [{ overflowX, overflowY }, outer] = [getComputedStyle(ancestor), ancestor.getBoundingClientRect()];
    if (/auto|scroll/.test(overflowX + overflowY) || ancestor === document.body) break;
    clipped ||= CLIPPING.test(overflowX) && (box.left < outer.left - 1 || box.right > outer.right + 1);
    clipped ||= CLIPPING.test(overflowY) && (box.top < outer.top - 1 || box.bottom > outer.bottom + 1);
  }
  const beyond = box.left + scrollX < -1 || box.right + scrollX > document.documentElement.clientWidth + 1;
  return { x, y, clipped, beyond_viewport: beyond };
}

/** @param {Colour} colour */
function luminanceOf(colour) {
  const linear = colour.map((it) => (it / 255 <= 0.04045 ? it / 255 / 12.92 : ((it / 255 + 0.055) / 1.055) ** 2.4));
  return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2];
}

/** @param {Colour} colour */
const hexOf = (colour) => `#${[0, 1, 2].map((at) => Math.round(colour[at]).toString(16).padStart(2, "0")).join("")}`;

/**
 * Returns the element that styles the first of its text.
 * @param {Element} element
 */
function textHolderOf(element) {
  if (element.matches("input, textarea, select")) return element;
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { textContent, parentElement } = texts.currentNode;
    if (textContent?.trim() && parentElement?.checkVisibility()) return parentElement;
  }
  return null;
}

/** @param {Element | null} holder */
function contrastOf(holder) {
  if (!holder) return undefined;
  const styles = [holder, ...ancestorsOf(holder)].map((it) => getComputedStyle(it));
  const opaque = styles.findIndex((it) => parseColour(it.backgroundColor)[3] === 1);
  const canvas = canvasColour() ?? [255, 255, 255, 1];
  if (styles.slice(0, opaque + 1 || undefined).some((it) => it.backgroundImage !== "none")) return undefined;
  /** @type {(depth: number, below: Colour, ink: Colour) => Colour} */
  const paint = (depth, below, ink) => {
    if (depth < 0) return blend(ink, below);
    const own = paint(depth - 1, blend(parseColour(styles[depth].backgroundColor), below), ink);
    return blend([...own.slice(0, 3), Number(styles[depth].opacity)], below);
  };
  const [text, ground] = [parseColour(styles[0].color), [0, 0, 0, 0]].map((ink) =>
    paint(styles.length - 1, canvas, ink),
  );
  const [darker, lighter] = [text, ground].map(luminanceOf).sort((a, b) => a - b);
  const ratio = (lighter + 0.05) / (darker + 0.05);
  const isLarge = parseFloat(styles[0].fontSize) >= (Number(styles[0].fontWeight) >= 700 ? 18.66 : 24);
  const level = ratio >= (isLarge ? 4.5 : 7) ? "AAA" : ratio >= (isLarge ? 3 : 4.5) ? "AA" : "none";
  return { ratio: Math.floor(ratio * 100 + 1e-6) / 100, level, color: hexOf(text), background: hexOf(ground) };
}

/**
 * Returns a description, or the name of a style that does not exist.
 * @param {number} id
 * @param {string[]} names
 */
export function inspectElement(id, names) {
  const element = elementFor(id);
  const [style, { x, y, width, height }] = [getComputedStyle(element), element.getBoundingClientRect()];
  const asInCss = (/** @type {string} */ name) =>
    name.startsWith("--") ? name : name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  const unknown = names.find((name) => !CSS.supports(asInCss(name), "inherit"));
  if (unknown !== undefined) return { Err: unknown };
  const isSecret = (/** @type {string} */ name) => name === "value" && element.matches("[type=password i]");
  const attributes = [...element.attributes].map(({ name, value }) => [name, isSecret(name) ? "********" : value]);
  const styles = (names.length ? names : USUAL_STYLES).map((name) => [name, style.getPropertyValue(asInCss(name))]);
  const inspection = {
    tag: element.localName,
    hidden: whyHidden(element),
    attributes: Object.fromEntries(attributes),
    styles: Object.fromEntries(styles),
    box: [x, y, width, height].map((side) => Math.round(side * 100) / 100),
    overflow: overflowOf(element, style),
    contrast: contrastOf(textHolderOf(element)),
  };
  return { Ok: inspection };
}
