// Writes the visible page as plain HTML, for turning into Markdown. Shadow trees are included.

import { hasKnownChanges } from "./cache-deps.js";
import { flatChildren, shadowOf } from "./flat-tree.js";
import { pdfLines } from "./pdf-viewer.js";
import { elementFor } from "./registry.js";
import { gridHtml, tableHtml } from "./shown-table.js";
import { currentVisibility } from "./visibility/visibility.js";
import { FULLY_CLIPPED, edgesOf } from "./walk/clip.js";
import { isPassword, valueOf } from "./walk/controls.js";
import { infoOf } from "./walk/element-info.js";
import { findings } from "./walk/findings.js";
import { iconInCell } from "./walk/icons.js";
import { generatedText } from "./walk/names.js";

/** @import { Visit } from "./walk/node.js" */

const KEPT_TAGS = new Set("h1 h2 h3 h4 h5 h6 p ul li pre code blockquote strong b em i br hr".split(" "));
const LONGEST_NAVIGATION = 20_000;
const LONGEST_BADGE = 60;
const TALLEST_BADGE = 48;
const SKIPPED_TAGS = new Set(["canvas", "iframe", "video", "audio"]);
const FIELD_AND_PICTURE_TAGS = new Set(["input", "select", "textarea", "img", "svg"]);
const NAVIGATION_TAGS = new Set(["header", "footer", "aside", "ul", "div"]);
const NAVIGATION_ROLES = new Set(["navigation", "banner", "contentinfo"]);

/** @param {string} text */
export const escaped = (text) =>
  /[&<>]/.test(text) ? text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;") : text;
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
  if (/^(img|svg)$/.test(infoOf(element).tag)) return visibility.showsPicture(visit, box);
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
 * @param {string} role
 * @param {string} html
 */
function isNavigation(element, role, html) {
  const { tag } = infoOf(element);
  if (tag === "nav" || NAVIGATION_ROLES.has(role)) return !/<h[1-6]>/.test(html);
  if (!NAVIGATION_TAGS.has(tag) || html.length > LONGEST_NAVIGATION || /<h[1-6]>|<table/.test(html)) return false;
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
 * @param {Element} canvas
 */
function fallbackTables(canvas) {
  const cellsOf = (/** @type {HTMLTableRowElement} */ row) => [...row.cells].map((it) => escaped(it.textContent ?? ""));
  return [...canvas.querySelectorAll("table")].map((table) => gridHtml([...table.rows].map(cellsOf), true)).join("");
}

/**
 * @param {Node} child
 * @param {Visit} parent
 */
function htmlOfChild(child, parent) {
  const type = child.nodeType;
  if (type !== Node.TEXT_NODE) return type === Node.ELEMENT_NODE ? htmlOf(/** @type {Element} */ (child)) : "";
  const text = /** @type {Text} */ (child);
  const data = text.data;
  if (parent.showsAllText || !data.trim() || currentVisibility().showsText(text)) return escaped(data);
  return /\s/.test(data) ? " " : "";
}

/** @param {Visit} visit */
function htmlInside(visit) {
  const element = visit.element;
  if (infoOf(element).tag === "slot" || shadowOf(element))
    return [...flatChildren(element)].map((child) => htmlOfChild(child, visit)).join("");
  // Following siblings is much quicker than iterating over a list.
  let html = "";
  for (let child = element.firstChild; child; child = child.nextSibling) html += htmlOfChild(child, visit);
  return html;
}

/** @param {Visit} visit */
function htmlOfFieldOrPicture(visit) {
  const [element, isShown] = [visit.element, showsWords(visit)];
  if (element instanceof HTMLImageElement && isShown && element.alt && /^https?:/.test(element.src))
    return `<img alt=${attribute(element.alt)} src=${attribute(element.src)}>`;
  const hasDrawnText = element instanceof SVGElement && element.ariaHidden !== "true";
  const drawnText = hasDrawnText ? currentVisibility().textIn(element).trim() : "";
  return isShown || drawnText ? ` ${escaped(`${isShown ? wordsFor(element) : ""} ${drawnText}`.trim())} ` : "";
}

/**
 * @param {Element} element
 * @returns {string}
 */
function htmlOf(element) {
  const [visibility, { tag }] = [currentVisibility(), infoOf(element)];
  if (tag === "canvas" && visibility.showsBox(element)) return fallbackTables(element);
  const visit = SKIPPED_TAGS.has(tag) ? null : visibility.visitOf(element);
  if (!visit) return "";
  if (FIELD_AND_PICTURE_TAGS.has(tag)) return htmlOfFieldOrPicture(visit);
  const role = (visit.hasAttributes && element.getAttribute("role")) || "";
  const table = tag === "table" || role ? tableHtml(element, htmlOf) : null;
  if (table !== null) return table;
  let inside = htmlInside(visit);
  if ((tag === "td" || role === "cell" || role === "gridcell") && !inside.trim())
    inside = escaped(iconInCell(element)?.name ?? "");
  if (!inside) {
    const isPicture = role === "img" && visibility.showsPicture(visit, edgesOf(element));
    inside = escaped(generatedText(element) || (isPicture ? (element.ariaLabel ?? "") : ""));
  }
  const hasText = inside.trim() !== "";
  // What has lost all its text must leave no bullet, rule or empty heading behind.
  const keepsTag = hasText || tag === "br" || ((tag === "li" || tag === "hr") && showsPlace(visit));
  // Without these, an old price would read as the price, and 10³ as 103.
  if (hasText && visit.style.textDecorationLine.includes("line-through")) inside = `<s>${inside}</s>`;
  if (hasText && tag === "sup") inside = `^${inside}`;
  if (keepsTag && tag === "ol" && element instanceof HTMLOListElement)
    return `<ol start=${element.start}>${inside}</ol>`;
  if (tag === "a") {
    const href = hasText && element instanceof HTMLAnchorElement ? element.href : "";
    return /^(https?|mailto|file):/.test(href) ? `<a href=${attribute(href)}>${inside}</a>` : inside;
  }
  if (hasText && isNavigation(element, role, inside)) {
    const block = tag === "ul" ? "ul" : "div";
    return `<nav><${block}>${inside.replace(/<\/?nav>/g, "")}</${block}></nav>`;
  }
  if (keepsTag && KEPT_TAGS.has(tag)) return `<${tag}>${inside}${tag === "br" ? "" : `</${tag}>`}`;
  if (visit.display === "inline" || visit.display === "contents") return inside;
  if (!hasText && visit.innerClip === FULLY_CLIPPED) return " ";
  return /^(inline|table-cell)/.test(visit.display) || isBadge(visit, inside) ? ` ${inside} ` : `<div>${inside}</div>`;
}

/**
 * It must follow a read.
 * @param {number | null} id
 */
export function shownHtml(id) {
  if (pdfLines) return `<p>${pdfLines.map(escaped).join("<br>")}</p>`;
  if (document.contentType === "application/pdf") return "";
  if (!hasKnownChanges()) currentVisibility().adopt(findings.visits);
  return htmlOf(id === null ? (document.body ?? document.documentElement) : elementFor(id));
}
