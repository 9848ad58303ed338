// Writes the visible page as plain HTML, for turning into Markdown. Shadow trees are included.

import { flatChildren } from "./flat-tree.js";
import { pdfLines } from "./pdf-viewer.js";
import { elementFor } from "./registry.js";
import { gridHtml, tableHtml } from "./shown-table.js";
import { currentVisibility } from "./visibility/visibility.js";
import { FULLY_CLIPPED, edgesOf } from "./walk/clip.js";
import { isPassword, valueOf } from "./walk/controls.js";
import { iconInCell } from "./walk/icons.js";
import { generatedText } from "./walk/names.js";

/** @import { Visit } from "./walk/node.js" */

const KEPT_TAGS = /^(h[1-6]|p|ul|li|pre|code|blockquote|strong|b|em|i|br|hr|a|img)$/;
const LONGEST_NAVIGATION = 20_000;
const LONGEST_BADGE = 60;
const TALLEST_BADGE = 48;
const SKIPPED_TAGS = /^(canvas|iframe|video|audio)$/;

/** @param {string} text */
export const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
/** @param {string} text */
const attribute = (text) => `"${escaped(text).replaceAll('"', "&quot;")}"`;

/**
 * Returns a field's value, or the text alternative of a picture.
 * @param {Element} element
 */
function wordsFor(element) {
  if (element instanceof HTMLImageElement) return element.alt;
  if (element instanceof SVGElement) return element.ariaHidden === "true" ? "" : (element.ariaLabel ?? "");
  if (!(element instanceof HTMLInputElement)) return valueOf(element);
  if (/^(checkbox|radio)$/.test(element.type)) return element.indeterminate ? "▣" : element.checked ? "☑" : "☐";
  return isPassword(element) || element.type === "file" ? "" : element.value;
}

/**
 * Whether what `wordsFor` gives for a field or a picture can be seen.
 * @param {Visit} visit
 */
function showsWords(visit) {
  const [visibility, element] = [currentVisibility(), visit.element];
  const box = edgesOf(element);
  if (element.matches("img, svg")) return visibility.showsPicture(visit, box);
  if (!(element instanceof HTMLInputElement) || !/^(checkbox|radio)$/.test(element.type))
    return visibility.showsBox(element, box) && visibility.showsValue(visit, box);
  // Pages hide a tick box, and draw its state in its label or under it.
  const isDrawn = () =>
    [...(element.labels ?? [])].some((label) => visibility.showsBox(label)) ||
    visibility.backgrounds.hasStandIn(visit, box);
  return visibility.showsBox(element, box) || isDrawn();
}

/**
 * Whether a list item or a rule can be seen. A rule is often only a hairline.
 * @param {Visit} visit
 */
function showsPlace(visit) {
  const box = edgesOf(visit.element);
  return currentVisibility().showsBox(visit.element, { ...box, top: box.top - 1, bottom: box.bottom + 1 });
}

/**
 * Whether a block is a page's navigation: it says so, or it is little else than links and lies outside the main content.
 * @param {Element} element
 * @param {string} html
 */
function isNavigation(element, html) {
  if (element.matches("nav, [role=navigation], [role=banner], [role=contentinfo]")) return !/<h[1-6]>/.test(html);
  if (
    !element.matches("header, footer, aside, ul, div") ||
    html.length > LONGEST_NAVIGATION ||
    /<h[1-6]>|<table/.test(html)
  )
    return false;
  const links = html.match(/<a .*?<\/a>/gs) ?? [];
  if (links.length < 3 || element.closest("main, [role=main], article, td, li")) return false;
  const letters = (/** @type {string} */ part) => part.replace(/<[^>]*>|\s/g, "").length;
  const { top, bottom, left, right } = edgesOf(element);
  const isAtAnEdge =
    bottom + scrollY <= 120 ||
    (right - left <= innerWidth / 4 && bottom - top > 60) ||
    top + scrollY > document.documentElement.scrollHeight - 120;
  return isAtAnEdge && letters(links.join("")) >= letters(html) * 0.7;
}

/**
 * Whether a block is only a word or two that its parent lays out in a row, and so belongs on its neighbours' line.
 * @param {Visit} visit
 * @param {string} html
 */
function isBadge({ parent, element, style }, html) {
  const isInARow =
    style.float !== "none" || (parent && /flex/.test(parent.display) && parent.style.flexDirection.startsWith("row"));
  if (!isInARow || /<(div|p|h[1-6]|ul|ol|pre|table|nav|br)\b/.test(html)) return false;
  return (
    html.replace(/<[^>]*>/g, "").trim().length <= LONGEST_BADGE &&
    element.getBoundingClientRect().height <= TALLEST_BADGE
  );
}

/**
 * Returns the tables with which a canvas describes the grid that it draws.
 * @param {HTMLCanvasElement} canvas
 */
function fallbackTables(canvas) {
  const cellsOf = (/** @type {HTMLTableRowElement} */ row) => [...row.cells].map((it) => escaped(it.textContent ?? ""));
  return [...canvas.querySelectorAll("table")].map((table) => gridHtml([...table.rows].map(cellsOf), true)).join("");
}

/**
 * @param {Node} node
 * @returns {string}
 */
function htmlOf(node) {
  const visibility = currentVisibility();
  if (node instanceof Text) {
    if (!node.data.trim() || visibility.showsText(node)) return escaped(node.data);
    return /\s/.test(node.data) ? " " : "";
  }
  if (node instanceof HTMLCanvasElement && visibility.showsBox(node)) return fallbackTables(node);
  const visit = node instanceof Element && !SKIPPED_TAGS.test(node.localName) ? visibility.visitOf(node) : null;
  if (!visit || !(node instanceof Element)) return "";
  if (node.matches("input, select, textarea, img, svg")) {
    const isShown = showsWords(visit);
    if (node instanceof HTMLImageElement && isShown && node.alt && /^https?:/.test(node.src))
      return `<img alt=${attribute(node.alt)} src=${attribute(node.src)}>`;
    const drawnText = node instanceof SVGElement && node.ariaHidden !== "true" ? visibility.textIn(node).trim() : "";
    return isShown || drawnText ? ` ${escaped(`${isShown ? wordsFor(node) : ""} ${drawnText}`.trim())} ` : "";
  }
  const table = tableHtml(node, htmlOf);
  if (table !== null) return table;
  let inside = [...flatChildren(node)].map(htmlOf).join("");
  if (!inside.trim() && node.matches("td, [role=cell], [role=gridcell]"))
    inside = escaped(iconInCell(node)?.name ?? "");
  if (!inside) {
    const isPicture = node.role === "img" && visibility.showsPicture(visit, edgesOf(node));
    inside = escaped(generatedText(node) || (isPicture ? (node.ariaLabel ?? "") : ""));
  }
  // What has lost all its text must leave no bullet, rule or empty heading behind.
  const keepsTag = inside.trim() || node.localName === "br" || (node.matches("li, hr") && showsPlace(visit));
  // Without these, an old price would read as the price, and 10³ as 103.
  if (visit.style.textDecorationLine.includes("line-through") && inside.trim()) inside = `<s>${inside}</s>`;
  if (node.localName === "sup" && inside.trim()) inside = `^${inside}`;
  if (keepsTag && node instanceof HTMLOListElement) return `<ol start=${node.start}>${inside}</ol>`;
  if (node instanceof HTMLAnchorElement) {
    return /^(https?|mailto|file):/.test(node.href) && inside.trim()
      ? `<a href=${attribute(node.href)}>${inside}</a>`
      : inside;
  }
  if (inside.trim() && isNavigation(node, inside)) {
    const tag = node.localName === "ul" ? "ul" : "div";
    return `<nav><${tag}>${inside.replace(/<\/?nav>/g, "")}</${tag}></nav>`;
  }
  if (keepsTag && KEPT_TAGS.test(node.localName))
    return `<${node.localName}>${inside}${node.localName === "br" ? "" : `</${node.localName}>`}`;
  if (visit.display === "inline" || visit.display === "contents") return inside;
  if (!inside.trim() && visit.innerClip === FULLY_CLIPPED) return " ";
  return /^(inline|table-cell)/.test(visit.display) || isBadge(visit, inside) ? ` ${inside} ` : `<div>${inside}</div>`;
}

/** @param {number | null} id */
export function shownHtml(id) {
  if (pdfLines) return `<p>${pdfLines.map(escaped).join("<br>")}</p>`;
  if (document.contentType === "application/pdf") return "";
  return htmlOf(id === null ? (document.body ?? document.documentElement) : elementFor(id));
}
