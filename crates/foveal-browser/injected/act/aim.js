// Finds points at which the pointer would really reach an element.

import { hasChangedRecently, movingAnimations, nextDistinctFrame, nextFrame, targetOf, timeLeft } from "../activity.js";
import { elementAt, flatClosest, flatContains, flatParent } from "../flat-tree.js";
import { withPointerListener } from "../hooks-channel.js";
import { currentNodes, nodeFor, reportedId, targetFor } from "../registry.js";
import { currentVisibility } from "../visibility/visibility.js";
import { areaOf, edgesOf, meets, overlap, scrollStateOf, viewportEdges } from "../walk/clip.js";
import { boxOfParts } from "../walk/builder.js";
import { controlOf } from "../walk/names.js";
import { tidy } from "../walk/node.js";
import { areaBox } from "../walk/pictures.js";
import { isInert } from "../walk/pressable.js";
import { placementOf } from "../walk/read.js";
import { CONTROL_ROLES, isControlKind, kindOf } from "../walk/roles.js";
import { rangeOver } from "../walk/text.js";
import { scrollClear, scrollToBox } from "./scrolling.js";
import { boxesOfWords } from "./words.js";

/** @import { Edges, UiNode } from "../walk/node.js" */
/** @typedef {[x: number, y: number]} Point */
/** @typedef {{ intent: "point", words: string | null } | { intent: "caret", offset: number } | { intent: "wheel", vertical: boolean }} Intent */
/** @typedef {{ by: number | null, description: string, inMotion: boolean, isLarge: boolean }} Cover */
/** @typedef {{ points: Point[] } | { covered: Cover } | "moving" | "outOfView"} Aim */

/** Fractions of a box's width and height, from its middle outward. */
const FRACTIONS = [0.5, 0.3, 0.7, 0.12, 0.88, 0.03, 0.97];
const GRID = FRACTIONS.flatMap((x) => FRACTIONS.map((y) => [x, y])).sort(
  (a, b) => Math.hypot(a[0] - 0.5, a[1] - 0.5) - Math.hypot(b[0] - 0.5, b[1] - 0.5),
);

/**
 * Returns the boxes to try, best first. A link that wraps has a box for each line.
 * @param {UiNode} node
 * @param {Intent} intent
 * @returns {Edges[]}
 */
function boxesOf(node, intent) {
  const { element, standIn } = node;
  if (element === document.documentElement) return [viewportEdges()];
  if (element instanceof HTMLAreaElement) return [areaBox(element, standIn)];
  const words = boxesOfWords(node, intent);
  // Any part of a control will do, but a click on text must land on its words.
  if (intent.intent === "caret" || (words.length && (!node.isOperable || node.role === "input" || node.scroll)))
    return words;
  const span = node.span?.every((text) => text.isConnected) && intent.intent === "point" ? node.span : null;
  const own = [...(span ? rangeOver(...span) : standIn).getClientRects()].filter((box) => areaOf(box) > 0);
  const parts = own.length ? null : boxOfParts(standIn);
  return [...words, ...own, ...(parts ? [parts] : []), ...boxesOnOutline(element)].slice(0, 20);
}

/**
 * Returns small boxes along a shape's outline, since a line or a ring fills little of its own box.
 * @param {Element} shape
 * @returns {Edges[]}
 */
function boxesOnOutline(shape) {
  if (!(shape instanceof SVGGeometryElement)) return [];
  return FRACTIONS.map((share) => {
    const { x, y } = DOMPoint.fromPoint(shape.getPointAtLength(shape.getTotalLength() * share)).matrixTransform(
      shape.getScreenCTM() ?? undefined,
    );
    return { left: x - 2, top: y - 2, right: x + 2, bottom: y + 2 };
  });
}

/**
 * Returns the element at a point. The browser reports slotted text as its host, but a press goes to the slot's parent.
 * @param {UiNode} node
 * @param {Point} point
 */
export function hitFor(node, point) {
  const hit = elementAt(...point) ?? document.documentElement;
  const root = node.standIn.getRootNode();
  const isOwnText =
    root instanceof ShadowRoot && root.host === hit && root.elementsFromPoint(...point).includes(node.standIn);
  return isOwnText ? node.standIn : hit;
}

/**
 * Whether a press on `hit` is a press on the node.
 * @param {UiNode} node
 * @param {Element} hit
 */
export function reaches(node, hit) {
  if (node.element instanceof HTMLAreaElement) return hit === node.element;
  if (flatContains(node.standIn, hit) || describesDrawingUnder(node, hit)) return true;
  const label = flatClosest(hit, (element) => element instanceof HTMLLabelElement);
  if (label && controlOf(/** @type {HTMLLabelElement} */ (label)) === node.element) return true;
  // Text that lets the pointer through is a caption for whatever lies under it.
  return !node.isOperable && node.text !== "" && (isInert(node) || isStretchedOver(hit, node.element));
}

/**
 * An application that draws on a canvas takes the pointer wherever it lands, also on an empty box among the unseen
 * elements that describe the drawing.
 * @param {UiNode} node
 * @param {Element} hit
 */
function describesDrawingUnder({ element, edges, visit }, hit) {
  const isClear = (/** @type {Element} */ it) => getComputedStyle(it).backgroundColor === "rgba(0, 0, 0, 0)";
  const isUnseen = () =>
    visit.style.color === "rgba(0, 0, 0, 0)" ||
    flatClosest(element, (it) => /opacity\(0\)/.test(getComputedStyle(it).filter));
  const isEmpty =
    hit.localName === "canvas" || (!hit.role && !hit.ariaLabel && !hit.textContent?.trim() && isClear(hit));
  if (isEmpty && element.localName === "canvas") return isLayerOf(edges, hit, element);
  return Boolean(isEmpty && isUnseen() && currentVisibility().backgrounds.liesOnCanvas(element, edges));
}

/**
 * Whether `hit` is in a box that lies exactly over a canvas, as the one that takes its pointer and its scrolling does.
 * @param {Edges} edges
 * @param {Element} hit
 * @param {Element} canvas
 */
function isLayerOf(edges, hit, canvas) {
  const layer = edgesOf(flatClosest(hit, (it) => flatContains(flatParent(it) ?? it, canvas)) ?? hit);
  return areaOf(overlap(layer, edges)) >= Math.max(areaOf(layer), areaOf(edges)) * 0.9;
}

/**
 * A card's link often spreads a pseudo-element over the whole card, so that any of its text leads there.
 * @param {Element} link
 * @param {Element} text
 */
function isStretchedOver(link, text) {
  const card = link instanceof HTMLAnchorElement && link.offsetParent !== document.body ? link.offsetParent : null;
  const isStretched = () =>
    ["::before", "::after"].some((pseudo) => getComputedStyle(link, pseudo).position === "absolute");
  return card !== null && flatContains(card, text) && isStretched();
}

/**
 * @param {UiNode} node
 * @param {Intent} intent
 * @param {Point} point
 * @returns {Element | null} What is in the way.
 */
function obstacleAt(node, intent, point) {
  const hit = hitFor(node, point);
  if (!reaches(node, hit)) return hit;
  if (intent.intent !== "wheel") return controlInside(node, hit);
  return closestInside(node, hit, (element) => {
    const scrolls = (scrollStateOf(element, getComputedStyle(element))?.[intent.vertical ? 3 : 2] ?? 0) > 1;
    return element.localName === "iframe" || (scrolls && element !== document.body);
  });
}

/**
 * Returns the first element that passes the test, on the way from `hit` up to the node.
 * @param {UiNode} node
 * @param {Element} hit
 * @param {(element: Element) => unknown} test
 */
function closestInside(node, hit, test) {
  const first = flatContains(node.standIn, hit) ? flatClosest(hit, (it) => it === node.standIn || test(it)) : null;
  return first === node.standIn ? null : first;
}

/**
 * Returns a control inside the node that would take a press on `hit`. It may have appeared on hover, after the read.
 * @param {UiNode} node
 * @param {Element} hit
 */
export function controlInside(node, hit) {
  if (node.standIn !== node.element) return null;
  return closestInside(node, hit, (element) => {
    const listens =
      !CONTROL_ROLES.has(node.role) && (withPointerListener.has(element) || element.hasAttribute("onclick"));
    const isControl = isControlKind(kindOf(element, element.localName, true));
    return listens || isControl || currentNodes.get(reportedId(element) ?? -1)?.isOperable;
  });
}

/** @param {Element} element */
export function describeElement(element) {
  const text = element !== document.body && element.parentElement ? tidy(currentVisibility().textIn(element)) : "";
  const name = element.id ? `#${element.id}` : element.classList.length ? `.${element.classList[0]}` : "";
  return `<${element.localName}${name.slice(0, 40)}>${text ? ` "${text.slice(0, 60)}"` : ""}`;
}

/**
 * @param {Element} obstacle
 * @param {Element} target
 * @returns {Cover}
 */
function coverFrom(obstacle, target) {
  const reported = flatClosest(obstacle, (element) => reportedId(element) !== null);
  return {
    by: reported && !flatContains(reported, target) ? reportedId(reported) : null,
    description: describeElement(obstacle),
    inMotion: movingAnimations().some(
      (animation) => timeLeft(animation) !== Infinity && flatContains(targetOf(animation) ?? target, obstacle),
    ),
    isLarge:
      areaOf(obstacle.getBoundingClientRect()) > innerWidth * innerHeight * 0.85 && !flatContains(obstacle, target),
  };
}

/**
 * Whether the element has stopped moving. It compares two animation frames, unless the page has been still.
 * @param {() => Element} subject
 * @param {boolean} justScrolled
 */
async function isAtRest(subject, justScrolled) {
  const element = subject();
  const ownAnimations = movingAnimations().filter((animation) => flatContains(targetOf(animation) ?? element, element));
  if (!ownAnimations.length && !justScrolled && !hasChangedRecently()) return true;
  const middle = () => {
    const { x, y, width, height } = subject().getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  await nextFrame();
  const before = middle();
  await nextDistinctFrame();
  const isArriving = ownAnimations.some((animation) => animation.playState === "running" && timeLeft(animation) < 5000);
  return !isArriving && middle().every((at, axis) => Math.abs(at - before[axis]) < 0.5);
}

/**
 * @param {number} id
 * @param {ScrollLogicalPosition} block
 */
export function reveal(id, block) {
  const node = targetFor(id);
  const element = node.span?.[0].parentElement ?? node.standIn;
  const boxed = flatClosest(element, (it) => it.getClientRects().length > 0) ?? element;
  (boxed === element ? element : (element.firstElementChild ?? boxed)).scrollIntoView({
    block,
    inline: block === "center" ? "nearest" : "center",
    behavior: "instant",
  });
}

/**
 * @param {number} id
 * @param {Intent} intent
 * @param {ScrollLogicalPosition | "clear" | null} scrollTo
 * @param {number} wanted How many points to find: the frames around this one may cover some.
 * @param {number[] | null} crop
 * @returns {Promise<Aim>}
 */
export async function aim(id, intent, scrollTo, wanted, crop) {
  if (scrollTo) {
    reveal(id, scrollTo === "clear" ? "center" : scrollTo);
    const { standIn } = targetFor(id);
    const box = () => boxesOf(targetFor(id), intent)[0];
    // The words may be far from the middle of a long text.
    if (scrollTo === "center" && box()) scrollToBox(standIn, box);
    if (scrollTo === "clear" && box()) scrollClear(standIn, box);
  }
  if (!(await isAtRest(() => targetFor(id).standIn, scrollTo !== null))) return "moving";
  const node = targetFor(id);
  node.isFilledByParts = false;
  const inView = scrollTo ? viewportEdges() : node.clip.view;
  const view = crop
    ? overlap(inView, { left: crop[0], top: crop[1], right: crop[0] + crop[2], bottom: crop[1] + crop[3] })
    : inView;
  /** @type {Point[]} */
  const points = [];
  /** @type {Element | null} */
  let obstacle = null;
  /** @type {Point | null} */
  let onInnerPart = null;
  const parts = boxesOf(node, intent)
    .filter((box) => meets(box, view))
    .map((box) => overlap(box, view));
  for (const { left, top, right, bottom } of parts) {
    for (const [across, down] of GRID) {
      /** @type {Point} */
      const point = [left + (right - left) * across, top + (bottom - top) * down];
      const inTheWay = obstacleAt(node, intent, point);
      if (!inTheWay && points.push(point) >= wanted) return { points };
      if (inTheWay && flatContains(node.standIn, inTheWay)) onInnerPart ??= point;
      obstacle ??= inTheWay;
    }
  }
  if (points.length) return { points };
  // It is filled by its own parts, as a menu item is by its link.
  if (onInnerPart) {
    node.isFilledByParts = true;
    return { points: [onInnerPart] };
  }
  return obstacle ? { covered: coverFrom(obstacle, node.standIn) } : "outOfView";
}

/**
 * Converts points from inside a frame to this document, keeping those where the frame is topmost.
 * @param {number} id
 * @param {Point[]} inner
 * @param {boolean} justScrolled
 * @returns {Promise<Aim>}
 */
export async function aimThroughFrame(id, inner, justScrolled) {
  const frame = nodeFor(id).element;
  if (!(await isAtRest(() => frame, justScrolled))) return "moving";
  const [left, top, across, down] = placementOf(frame);
  const moved = inner.map(([x, y]) => /** @type {Point} */ ([left + x * across, top + y * down]));
  const hits = moved.map((point) => elementAt(...point));
  const points = moved.filter((_, at) => hits[at] === frame);
  const obstacle = hits.find((hit) => hit !== null);
  if (points.length) return { points };
  return obstacle ? { covered: coverFrom(obstacle, frame) } : "outOfView";
}
