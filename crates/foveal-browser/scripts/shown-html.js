// What is shown of the page as plain HTML, for turning into Markdown: shadow trees included, hidden parts left out.

import { flatChildren } from "./flat-tree.js";
import { elementFor } from "./registry.js";
import { tableHtml } from "./shown-table.js";
import { isClippedAway } from "./walk/clip.js";

const KEPT_TAGS = /^(h[1-6]|p|ul|li|pre|code|blockquote|strong|b|em|i|br|hr|a|img)$/;
const SKIPPED_TAGS = /^(script|style|head|template|noscript|svg|canvas|select|input|textarea|iframe|video|audio)$/;

/** @param {string} text */
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
/** @param {string} text */
const attribute = (text) => `"${escaped(text).replaceAll('"', "&quot;")}"`;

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
  if (node instanceof HTMLImageElement) {
    const isWorthIt = hasText && node.alt && /^https?:/.test(node.src);
    return isWorthIt ? `<img alt=${attribute(node.alt)} src=${attribute(node.src)}>` : "";
  }
  const table = node instanceof HTMLTableElement && tableHtml(node, (part) => htmlOf(part, hasText));
  if (table) return table;
  let inside = [...flatChildren(node)].map((child) => htmlOf(child, hasText)).join("");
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
