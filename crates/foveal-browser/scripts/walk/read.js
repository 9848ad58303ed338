// A read of this document: the walk, finished and flattened into rows.

import { forgetDetached, invalidFields, revision, watchRoot } from "../activity.js";
import { elementAt, flatClosest, flatContains, referencedBy } from "../flat-tree.js";
import { current, idOf, issuedCount } from "../registry.js";
import { isPinched, meets, offsetsOf, overlap, pageScroller, rectOf, viewportEdges } from "./clip.js";
import { valueOf } from "./controls.js";
import { suspects } from "./hosts.js";
import { applyLabels } from "./names.js";
import { CONTROLLED, FLOATING, FRAME, SECRET, UiNode, tidy } from "./node.js";
import { rankPlanes } from "./stacking.js";
import { Walk } from "./walk.js";

/** @typedef {import("./node.js").Visit} Visit */
/** @typedef {import("./node.js").Edges} Edges */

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
  const owners = new Set([elementAt(2, 2), elementAt(innerWidth - 20, innerHeight - 20)]);
  for (const owner of owners) {
    for (const pseudo of owner ? ["::before", "::after"] : []) {
      const element = /** @type {Element} */ (owner);
      const style = getComputedStyle(element, pseudo);
      const isSheet =
        style.content !== "none" && /fixed|absolute/.test(style.position) && style.pointerEvents !== "none";
      if (!isSheet || !(parseFloat(style.width) * parseFloat(style.height) >= innerWidth * innerHeight * 0.85))
        continue;
      const holder = flatClosest(element, (it) => walk.positioned.has(it));
      const visit = walk.enter(element, style, (holder && walk.positioned.get(holder)) ?? root, false);
      // ::before is painted ahead of everything in its element.
      const first = [...walk.positioned.values()].find(
        (it) => it.element !== element && flatContains(element, it.element),
      );
      if (pseudo === "::before" && first) visit.order = first.order - 0.5;
      const node = new UiNode(visit, "group", walk.page.view);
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
  for (const controlled of ["aria-controls", "aria-owns", "popovertarget"].flatMap((name) =>
    referencedBy(focused, name),
  )) {
    const box = flatClosest(controlled, (element) => (nodes.get(element)?.flags ?? 0) & FLOATING);
    const node = box && !flatContains(box, focused) && controlled.checkVisibility() ? nodes.get(box) : undefined;
    if (node) node.flags |= CONTROLLED;
  }
}

/**
 * The depth of the deepest visit that both lie in.
 * @param {Visit} a
 * @param {Visit} b
 */
function sharedDepth(a, b) {
  let [one, other] = [a, b];
  while (one !== other) {
    if (one.depth < other.depth) [one, other] = [other, one];
    if (!one.parent) break;
    one = one.parent;
  }
  return one.depth;
}

/**
 * @param {UiNode} node
 * @returns {number[] | boolean} True if all of it is in view, and false if none is.
 */
function partInView({ edges, clip: { view } }) {
  if (!meets(edges, view)) return false;
  const isWhole =
    edges.left >= view.left && edges.top >= view.top && edges.right <= view.right && edges.bottom <= view.bottom;
  return isWhole || rectOf(overlap(edges, view));
}

/**
 * Where a frame's own coordinates start in this document, and how they are scaled.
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

export function read() {
  forgetDetached();
  watchRoot(document);
  current.clear();
  const facts = {
    url: location.href,
    title: tidy(document.title),
    viewport: rectOf(viewportEdges()),
    isPinched: isPinched(),
    revision,
  };
  if (!document.documentElement)
    return {
      ...facts,
      rows: [],
      frames: [],
      secrets: [],
      issued: issuedCount(),
      isCut: false,
      hasSuspectedHosts: false,
    };

  const walk = new Walk();
  const { visit, nodes } = walk.run();
  applyLabels(walk.builder.labels, walk.builder.nodes);
  markControlled(walk.builder);
  const root = new UiNode(visit, "web", walk.page.view);
  const scroller = pageScroller();
  const spare = [scroller.scrollWidth - scroller.clientWidth, scroller.scrollHeight - scroller.clientHeight].map((it) =>
    Math.max(0, it),
  );
  root.scroll = offsetsOf(scroller, getComputedStyle(document.body ?? scroller), spare[0], spare[1]);
  root.children = [...nodes, ...pseudoBackdrop(walk, visit)];

  /** @type {[node: UiNode, parent: number][]} */
  const flat = [];
  /** @type {Set<Visit>} */
  const planes = new Set();
  /** @type {(node: UiNode, parent: number) => void} */
  const flatten = (node, parent) => {
    const index = node.dropped ? parent : flat.push([node, parent]) - 1;
    if (node.visit.plane) planes.add(node.visit.plane);
    for (const child of node.children) flatten(child, index);
  };
  flatten(root, -1);
  const baseRank = rankPlanes(planes);

  /** @type {[row: number, placement: number[]][]} */
  const frames = [];
  const rows = flat.map(([node, parent], index) => {
    const id = idOf(node.element, node.run);
    current.set(id, node);
    if (node.flags & FRAME) frames.push([index, placementOf(node.element)]);
    const branch = index ? sharedDepth(flat[index - 1][0].visit, node.visit) : 0;
    const { role, subrole, text, label, placeholder, value, flags, scroll } = node;
    const rank = node.visit.plane?.rank ?? baseRank;
    return [
      id,
      parent,
      branch,
      role,
      subrole,
      text,
      label,
      placeholder,
      value,
      flags,
      rank,
      rectOf(node.edges),
      partInView(node),
      scroll,
    ];
  });
  // The browser shows its objection by focusing the field, where a script's own check does not.
  const refused = [...invalidFields].find((field) => field === walk.builder.focused && field.validationMessage);
  const objection = refused ? [idOf(refused), refused.validationMessage] : null;
  const secrets = flat.filter(([node]) => node.flags & SECRET).map(([node]) => valueOf(node.element));
  return {
    ...facts,
    rows,
    frames,
    objection,
    secrets,
    issued: issuedCount(),
    isCut: walk.isCut,
    hasSuspectedHosts: suspects.length > 0,
  };
}
