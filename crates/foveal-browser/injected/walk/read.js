// Reads this document by running the walk, and checks whether the last read is still valid.

import { forgetDetached, invalidFields, revision, roots, canRunScripts, watchRoot } from "../activity.js";
import { elementAt, flatClosest, flatContains, focusedElement, referencedBy } from "../flat-tree.js";
import { checkTrackedValues, hasKnownChanges, hasSelfMovingElement } from "../cache-deps.js";
import { currentNodes, idOf, idCount } from "../registry.js";
import { loadPdfText, pdfLines, pdfNodes } from "../pdf-viewer.js";
import { setFrameBackground } from "../visibility/background.js";
import { changesSinceLastRead } from "./changes.js";
import { markChosen } from "./chosen.js";
import { isPinchZoomed, offsetsOf, pageScroller, rectOf, viewportEdges } from "./clip.js";
import { valueOf } from "./controls.js";
import { findings, startFindings } from "./findings.js";
import { hostCandidates } from "./hosts.js";
import { applyLabels } from "./names.js";
import { CONTROLLED, FLOATING, FRAME, SECRET, UiNode, amend, tidy, undoAmendments } from "./node.js";
import { flatten, withoutKnownRows } from "./rows.js";
import { Walk } from "./walk.js";

/** @import { Visit } from "./node.js" */
/** @import { FrameBackground } from "../visibility/background.js" */

/** Stands in for the pseudo-element backdrop of each element that has one. @type {WeakMap<Element, Element>} */
const backdropKeys = new WeakMap();

/**
 * A backdrop drawn by ::before or ::after has no element, and shows only to a hit test.
 * @param {Walk} walk
 * @param {Visit} root
 * @returns {UiNode[]}
 */
function pseudoBackdrop(walk, root) {
  if (![...walk.positioned.keys()].some((element) => walk.builder.nodes.has(element))) return [];
  const corners = [elementAt(2, 2), elementAt(innerWidth - 20, innerHeight - 20)];
  for (const element of new Set(corners.filter((hit) => hit !== null))) {
    for (const pseudo of ["::before", "::after"]) {
      const style = getComputedStyle(element, pseudo);
      const isBackdrop =
        style.content !== "none" && /fixed|absolute/.test(style.position) && style.pointerEvents !== "none";
      if (!isBackdrop || !(parseFloat(style.width) * parseFloat(style.height) >= innerWidth * innerHeight * 0.85))
        continue;
      const holder = flatClosest(element, (it) => walk.positioned.has(it));
      const visit = walk.visibility.begin(element, style, (holder && walk.positioned.get(holder)) ?? root, false);
      // ::before is painted ahead of everything in its element.
      const first = [...walk.positioned.values()].find(
        (it) => it.element !== element && flatContains(element, it.element),
      );
      if (pseudo === "::before" && first) visit.order = first.order - 0.5;
      const node = new UiNode(visit, "group", walk.visibility.page.view);
      if (!backdropKeys.has(element)) backdropKeys.set(element, document.createElement("div"));
      node.element = backdropKeys.get(element) ?? element;
      node.flags |= FLOATING;
      return [node];
    }
  }
  return [];
}

/** @param {import("./builder.js").Builder} builder */
function markControlled({ focused, nodes }) {
  if (!focused) return;
  const attributes = ["aria-controls", "aria-owns", "popovertarget"];
  for (const controlled of attributes.flatMap((name) => referencedBy(focused, name))) {
    const box = flatClosest(controlled, (element) => (nodes.get(element)?.flags ?? 0) & FLOATING);
    const node = box && !flatContains(box, focused) && controlled.checkVisibility() ? nodes.get(box) : undefined;
    if (node) amend(node).flags |= CONTROLLED;
  }
}

/**
 * Returns where a frame's own coordinates start in this document, and how they are scaled.
 * @param {Element} frame
 */
export function placementOf(frame) {
  const box = frame.getBoundingClientRect();
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = /** @type {HTMLElement} */ (frame);
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  // The offset sizes are rounded, which must not pass for a scale.
  const scale = (/** @type {number} */ drawn, /** @type {number} */ laidOut) =>
    Math.abs(drawn - laidOut) < 1 ? 1 : drawn / laidOut;
  const [across, down] = [scale(box.width, offsetWidth), scale(box.height, offsetHeight)];
  return [
    box.left + (clientLeft + parseFloat(paddingLeft)) * across,
    box.top + (clientTop + parseFloat(paddingTop)) * down,
    across,
    down,
  ];
}

let readCount = 0;
/** What the last read depends on, apart from the elements. */
let lastDocumentStamp = "";
/** @type {Element | null} */
let lastFocused = null;

function documentFacts() {
  return {
    url: location.href,
    title: tidy(document.title),
    viewport: rectOf(viewportEdges()),
    isPinchZoomed: isPinchZoomed(),
    revision,
  };
}

/** The browser focuses a field when it shows its validation message, which a script's own check does not. */
function validationError() {
  const focused = focusedElement();
  const refused = [...invalidFields].find((field) => field === focused && field.validationMessage);
  return refused ? [idOf(refused), refused.validationMessage] : null;
}

/**
 * @param {number} known The number of the read whose rows the caller has.
 * @param {FrameBackground} [background] What lies behind this document, if it is in a frame. It is remembered.
 */
export async function read(known, background) {
  await loadPdfText();
  if (background) setFrameBackground(background);
  forgetDetached();
  watchRoot(document);
  currentNodes.clear();
  const facts = { ...documentFacts(), number: ++readCount };
  if (!document.documentElement) return { ...facts, idCount };

  undoAmendments();
  const walk = new Walk(changesSinceLastRead());
  startFindings();
  const { visit, nodes: outermost } = walk.run();
  applyLabels(findings.labels, walk.builder.nodes);
  markControlled(walk.builder);
  markChosen(walk.builder.nodes.values());
  const root = new UiNode(visit, "web", walk.visibility.page.view);
  const scroller = pageScroller();
  const across = Math.max(0, scroller.scrollWidth - scroller.clientWidth);
  const down = Math.max(0, scroller.scrollHeight - scroller.clientHeight);
  root.scroll = offsetsOf(scroller, getComputedStyle(document.body ?? scroller), across, down);
  root.children = pdfLines ? pdfNodes(pdfLines, visit) : [...outermost, ...pseudoBackdrop(walk, visit)];

  const { nodes, rows } = flatten(root);
  /** @type {[row: number, placement: number[], background: FrameBackground][]} */
  const frames = [];
  /** @type {string[]} */
  const secrets = [];
  nodes.forEach(({ flags, element }, row) => {
    if (flags & FRAME) frames.push([row, placementOf(element), walk.visibility.backgroundOfFrame(nodes[row], false)]);
    if (flags & SECRET) secrets.push(valueOf(element));
  });
  [lastFocused, lastDocumentStamp] = [walk.builder.focused, documentStamp()];
  return {
    ...facts,
    ...withoutKnownRows(rows, known, readCount),
    reusedCount: walk.reusedCount,
    frames,
    validationError: validationError(),
    secrets,
    idCount,
    isTruncated: walk.isTruncated,
    hasUnrenderedRows: walk.hasUnrenderedRows,
    accessibilitySwitch: walk.builder.accessibilitySwitch && idOf(walk.builder.accessibilitySwitch),
    needsCheckedBackground: walk.visibility.backgrounds.needsCheckedFrameBackground,
    hasHostCandidates: hostCandidates.length > 0,
  };
}

function documentStamp() {
  return JSON.stringify([documentFacts(), validationError(), scrollX, scrollY, document.designMode, pdfLines?.length]);
}

/**
 * Brings style and layout up to date, so that the browser's counts of them tell of any change.
 * @returns {number | null} The number of the last read, if nothing else speaks against it.
 */
export function validReadNumber() {
  document.documentElement?.getBoundingClientRect();
  if (hasKnownChanges() || lastFocused !== focusedElement() || lastDocumentStamp !== documentStamp()) return null;
  checkTrackedValues();
  // With no scripts there is no observer. The compositor runs an animation with no restyle.
  const isInMotion = (/** @type {Document | ShadowRoot} */ root) =>
    root.getAnimations().some((animation) => animation.playState === "running") || hasSelfMovingElement(root);
  return canRunScripts && !hasKnownChanges() && ![...roots].some(isInMotion) ? readCount : null;
}
