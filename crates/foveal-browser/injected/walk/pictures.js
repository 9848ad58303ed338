// What is inside a picture: a canvas's fallback content, the areas of an image map, and a drawing's named shapes.

import { focusedElement } from "../flat-tree.js";
import { withPointerListener } from "../hooks-channel.js";
import { edgesOf } from "./clip.js";
import { describeControl } from "./controls.js";
import { findings } from "./findings.js";
import { ariaName } from "./names.js";
import { FOCUSED, PRESSABLE, UNPLACED, UiNode, tidy } from "./node.js";
import { isControlKind, kindOf } from "./roles.js";

/** @import { Edges, Visit } from "./node.js" */

const MOST_FALLBACK_NODES = 2000;
const LARGEST_DRAWN_ICON = 48;

/**
 * Gives nodes that have no box a part of one each, so that they read as lines, and a row's cells as columns.
 * @param {UiNode[]} nodes
 * @param {Edges} box
 */
export function shareOut(nodes, { left, top, right, bottom }, isAcross = false) {
  const [width, height] = [(right - left) / nodes.length, (bottom - top) / nodes.length];
  nodes.forEach((node, at) => {
    node.flags |= UNPLACED;
    node.edges = isAcross
      ? { left: left + at * width, top, right: left + (at + 1) * width, bottom }
      : { left, top: top + at * height, right, bottom: top + (at + 1) * height };
    shareOut(node.children, node.edges, node.role === "row");
  });
  return nodes;
}

/**
 * Returns the controls, tables and headings with which a canvas describes its drawing. Bare text there is meant for
 * browsers that cannot draw it, and is left out.
 * @param {Visit} visit
 */
export function fallbackNodes(visit) {
  let count = 0;
  /** @type {(element: Element) => UiNode[]} */
  const nodesOf = (element) => {
    if (getComputedStyle(element).display === "none" || element.ariaHidden === "true") return [];
    const kind = kindOf(element, element.localName, true);
    if (kind && ++count > MOST_FALLBACK_NODES) return [];
    const children = isControlKind(kind) ? [] : [...element.children].flatMap(nodesOf);
    if (!kind || kind[0] === "web" || (kind[0] === "group" && !element.role)) return children;
    const node = new UiNode(visit, kind[0], null);
    [node.element, node.subrole, node.children] = [element, kind[1], children];
    describeControl(node, true);
    if (!children.length && node.value === null) node.text ||= tidy(element.textContent ?? "");
    const label = /** @type {HTMLInputElement} */ (element).labels?.[0]?.textContent ?? element.getAttribute("alt");
    node.label = ariaName(element, node.value !== null) || tidy(label ?? "");
    if (element === focusedElement()) node.flags |= FOCUSED;
    if (!children.length && (withPointerListener.has(element) || element.hasAttribute("onclick")))
      node.flags |= PRESSABLE;
    return [node];
  };
  const nodes = [...visit.element.children].flatMap(nodesOf);
  return nodes.length ? shareOut(nodes, edgesOf(visit.element)) : nodes;
}

/**
 * Returns the box around an area of an image map.
 * @param {HTMLAreaElement} area
 * @param {Element} image
 * @returns {Edges}
 */
export function areaBox(area, image) {
  const box = edgesOf(image);
  const numbers = area.coords
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map(Number);
  if (/^default/i.test(area.shape) || numbers.length < 3) return box;
  const [x, y, radius] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, at) => at % 2 === axis));
  const [left, top] = [box.left + Math.min(...xs), box.top + Math.min(...ys)];
  return { left, top, right: box.left + Math.max(...xs), bottom: box.top + Math.max(...ys) };
}

/** @param {Visit} visit That of an image with a map. */
export function areaNodes(visit) {
  const image = /** @type {HTMLImageElement} */ (visit.element);
  findings.needsAll();
  const name = CSS.escape(image.useMap.replace(/^#/, ""));
  const map = /** @type {ParentNode} */ (image.getRootNode()).querySelector(`map[name="${name}"], map[id="${name}"]`);
  return [...(map?.querySelectorAll("area") ?? [])].map((area) => {
    const node = new UiNode(visit, area.href ? "lnk" : "btn", areaBox(area, image));
    [node.element, node.label] = [area, ariaName(area, false) || tidy(area.alt || area.title)];
    return node;
  });
}

/**
 * Whether a shape of a drawing has a name of its own, as the bars of a chart and the countries of a map do.
 * @param {Element} element
 */
export function isNamedShape(element) {
  if (!(element instanceof SVGGraphicsElement) || !element.ownerSVGElement) return false;
  if (!element.ariaLabel && element.firstElementChild?.localName !== "title") return false;
  const { width, height } = element.ownerSVGElement.getBoundingClientRect();
  return Math.max(width, height) > LARGEST_DRAWN_ICON;
}

/**
 * Whether this is the unseen button with which an application that draws on a canvas offers its elements.
 * @param {UiNode} node
 */
export function isAccessibilitySwitch({ element, role, edges }) {
  return (
    role === "btn" &&
    edges.right - edges.left <= 2 &&
    /\b(enable|activate|turn on)\b.*\b(accessibility|screen reader)/i.test(
      element.ariaLabel ?? element.textContent ?? "",
    )
  );
}
