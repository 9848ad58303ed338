// What is shown of the page as plain HTML, for turning into Markdown: shadow trees included, hidden parts left out.

import { flatChildren } from "./flat-tree.js";
import { elementFor } from "./registry.js";
import { tableHtml } from "./shown-table.js";
import { isClippedAway } from "./walk/clip.js";
import { isPassword, valueOf } from "./walk/controls.js";
import { generatedText } from "./walk/names.js";

const KEPT_TAGS = /^(h[1-6]|p|ul|li|pre|code|blockquote|strong|b|em|i|br|hr|a|img)$/;
const SKIPPED_TAGS = /^(script|style|head|template|noscript|canvas|iframe|video|audio|rt|rp)$/;

/** @param {string} text */
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
/** @param {string} text */
const attribute = (text) => `"${escaped(text).replaceAll('"', "&quot;")}"`;

/**
 * What a field holds, or what an icon stands for.
 * @param {Element} element
 */
function wordsFor(element) {
  if (element instanceof HTMLImageElement) return element.alt;
  if (element instanceof SVGElement) return element.ariaHidden === "true" ? "" : (element.ariaLabel ?? "");
  if (!(element instanceof HTMLInputElement)) return valueOf(element);
  if (/^(checkbox|radio)$/.test(element.type)) return element.checked ? "☑" : "☐";
  return isPassword(element) || element.type === "file" ? "" : element.value;
}

/**
 * @param {Node} node
 * @param {boolean} isShown
 * @returns {string}
 */
function htmlOf(node, isShown) {
  if (node instanceof Text) return isShown ? escaped(node.data) : "";
  if (!(node instanceof Element) || SKIPPED_TAGS.test(node.localName)) return "";
  const style = getComputedStyle(node);
  const isRendered = style.display === "contents" || node.checkVisibility();
  if (!isRendered || style.opacity === "0" || style.contentVisibility === "hidden" || isClippedAway(style)) return "";
  const hasText = style.visibility === "visible" && style.fontSize !== "0px" && !node.matches("details:not([open])");
  if (node instanceof HTMLImageElement && hasText && node.alt && /^https?:/.test(node.src))
    return `<img alt=${attribute(node.alt)} src=${attribute(node.src)}>`;
  if (node.matches("input, select, textarea, img, svg")) return hasText ? ` ${escaped(wordsFor(node))} ` : "";
  const table = tableHtml(node, (part) => htmlOf(part, hasText));
  if (table) return table;
  let inside = [...flatChildren(node)].map((child) => htmlOf(child, hasText)).join("");
  if (!inside && hasText) inside = escaped(generatedText(node) || (node.role === "img" ? (node.ariaLabel ?? "") : ""));
  // Without these, an old price would read as the price, and 10³ as 103.
  if (style.textDecorationLine.includes("line-through") && inside.trim()) inside = `<s>${inside}</s>`;
  if (node.localName === "sup" && inside.trim()) inside = `^${inside}`;
  if (node instanceof HTMLOListElement) return `<ol start=${node.start}>${inside}</ol>`;
  if (node instanceof HTMLAnchorElement) {
    return /^(https?|mailto|file):/.test(node.href) && inside.trim()
      ? `<a href=${attribute(node.href)}>${inside}</a>`
      : inside;
  }
  if (KEPT_TAGS.test(node.localName))
    return `<${node.localName}>${inside}${node.localName === "br" ? "" : `</${node.localName}>`}`;
  if (style.display === "inline" || style.display === "contents") return inside;
  return /^(inline|table-cell)/.test(style.display) ? ` ${inside} ` : `<div>${inside}</div>`;
}

/** @param {number | null} id */
export function shownHtml(id) {
  return htmlOf(id === null ? (document.body ?? document.documentElement) : elementFor(id), true);
}
