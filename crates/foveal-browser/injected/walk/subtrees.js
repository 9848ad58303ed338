// Keeps what a walk has found in each subtree, and takes that over where nothing in it has changed but its place.
//
// An element's inner layout follows from its size and from what is in it. The exceptions are handled one by one: tables,
// subgrids, size containers, floats, and positioned descendants.

import { areaOf, clipInside, edgesOf, encloses, FULLY_CLIPPED, meets, movedBy, readingArea } from "./clip.js";
import { findings } from "./findings.js";

/** @import { Clip } from "./clip.js" */
/** @import { ElementInfo } from "./element-info.js" */
/** @import { Findings } from "./findings.js" */
/** @import { Edges, UiNode, Visit } from "./node.js" */
/** @import { Walk } from "./walk.js" */

/** Walking fewer elements costs no more than checking them. */
const FEWEST_KEPT = 3;
/** In pixels. Transforms leave errors of rounding. */
const BOX_TOLERANCE = 0.002;

/**
 * @typedef {object} Subtree
 * @property {number} walk The number of the last walk that it was a part of.
 * @property {Visit} visit That of its root.
 * @property {Edges} box
 * @property {UiNode[]} nodes What it adds to the flow around it.
 * @property {import("./text.js").Words} words
 * @property {ReturnType<Findings["since"]>} found
 * @property {boolean} isMovable Nothing in it was out of reach.
 */

/**
 * @param {Edges} one
 * @param {Edges} other
 */
function isSameBox(one, other, across = 0, down = 0) {
  const isNear = (/** @type {number} */ a, /** @type {number} */ b) => a === b || Math.abs(a - b) < BOX_TOLERANCE;
  return (
    isNear(one.left + across, other.left) &&
    isNear(one.right + across, other.right) &&
    isNear(one.top + down, other.top) &&
    isNear(one.bottom + down, other.bottom)
  );
}

/**
 * @param {Clip} one
 * @param {Clip} other
 */
function isSameClip(one, other) {
  if (one === FULLY_CLIPPED || other === FULLY_CLIPPED) return one === other;
  return (
    isSameBox(one.view, other.view) &&
    isSameBox(one.reach, other.reach) &&
    isSameBox(one.floatingReach, other.floatingReach)
  );
}

/**
 * Returns where a table's columns begin. A cell that spans rows ties them together, and then it never returns the same.
 * @param {HTMLTableElement} table
 */
function columnsOf(table) {
  if (table.querySelector("[rowspan]:not([rowspan='1'])")) return NaN;
  let widest;
  for (const row of table.rows) if (row.childElementCount > (widest?.childElementCount ?? 0)) widest = row;
  const boxes = [...(widest?.cells ?? [])].map(edgesOf);
  // A hidden row tells nothing.
  return boxes.some(areaOf) ? boxes.map((box) => [box.left - boxes[0].left, box.right - box.left]).join() : NaN;
}

/**
 * Returns the clips that take the place of a subtree's own once it has moved, or null if something would go out of reach.
 * @param {Subtree} subtree
 * @param {Map<Clip, Clip>} clips Those from outside it.
 * @param {number} across
 * @param {number} down
 */
function withMovedClips({ found, box, visit: root }, clips, across, down) {
  for (const visit of found.visits) {
    const clip = clips.get(visit.clip) ?? visit.clip;
    const moved = visit.box && movedBy(visit.box, across, down);
    if (!moved || clip === FULLY_CLIPPED) continue;
    if (visit.floats && !meets(moved, clip.floatingReach)) return null;
    if (!visit.clips || visit.innerClip === FULLY_CLIPPED) continue;
    const inner = clipInside(visit.element, visit.style, moved, clip);
    if (inner === FULLY_CLIPPED) return null;
    clips.set(visit.innerClip, inner);
  }
  const areaFor = (/** @type {Clip} */ clip) => readingArea(clips.get(clip) ?? clip);
  const staysInReach = (/** @type {UiNode} */ { measuredEdges: edges, clip }) =>
    !edges || encloses(box, edges) || meets(movedBy(edges, across, down), areaFor(clip));
  return encloses(areaFor(root.clip), movedBy(box, across, down)) && found.nodes.every(staysInReach) ? clips : null;
}

export class Subtrees {
  /** How many elements this walk has taken over from the last. */
  reusedCount = 0;
  /** How far down the floats that came before reach. Text beside one depends on it. */
  floatsBottom = -Infinity;
  #walk;
  #changes;

  /**
   * @param {Walk} walk
   * @param {import("./changes.js").Changes} changes
   */
  constructor(walk, changes) {
    this.#walk = walk;
    this.#changes = changes;
  }

  /**
   * Whether styles or layout in an element may have changed, although the boxes there have not.
   * @param {Element} element
   * @param {ElementInfo} info
   */
  isStale(element, info) {
    const earlier = info.layout;
    if (info.tag === "table" && element instanceof HTMLTableElement) info.layout = columnsOf(element);
    else if (this.#changes.hasContainerQueries && info.style.containerType !== "normal")
      info.layout = `${element.clientWidth} ${element.clientHeight}`;
    return info.layout !== earlier || this.#changes.restyled.has(element);
  }

  /**
   * Adds what the last walk found in an element to this one, if it still holds.
   * @param {Element} element
   * @param {ElementInfo} info
   * @param {Visit} parent
   * @returns {Subtree | null}
   */
  reuse(element, { subtree }, parent) {
    const earlier = subtree?.visit.parent;
    if (!earlier || subtree.walk !== this.#walk.number - 1 || this.#changes.touched.has(element)) return null;
    const hasSameParent =
      earlier.element === parent.element &&
      earlier.delegates === parent.delegates &&
      earlier.opacity === parent.opacity &&
      earlier.isAriaHidden === parent.isAriaHidden &&
      earlier.isClippedAway === parent.isClippedAway &&
      (earlier.innerClip === FULLY_CLIPPED) === (parent.innerClip === FULLY_CLIPPED);
    if (!hasSameParent || parent.inControl) return null;

    const box = edgesOf(element);
    const [across, down] = [box.left - subtree.box.left, box.top - subtree.box.top];
    if (!isSameBox(subtree.box, box, across, down) || box.top < this.floatsBottom) return null;
    if (!subtree.found.anchors.every((it) => isSameBox(it.box, edgesOf(it.element), across, down))) return null;

    /** @type {Map<Clip, Clip>} */
    const clips = new Map().set(earlier.absoluteClip, parent.absoluteClip).set(earlier.innerClip, parent.innerClip);
    const isInPlace =
      !across &&
      !down &&
      isSameClip(earlier.innerClip, parent.innerClip) &&
      isSameClip(earlier.absoluteClip, parent.absoluteClip);
    if (!isInPlace && !(subtree.isMovable && withMovedClips(subtree, clips, across, down))) return null;
    this.#adopt(subtree, parent, clips, across, down);
    return subtree;
  }

  /**
   * @param {Subtree} subtree
   * @param {Visit} parent
   * @param {Map<Clip, Clip>} clips
   * @param {number} across
   * @param {number} down
   */
  #adopt(subtree, parent, clips, across, down) {
    const { found } = subtree;
    const { visibility, positioned, builder, number } = this.#walk;
    const hasMoved = across !== 0 || down !== 0;
    subtree.visit.parent = parent;
    for (const visit of found.visits) {
      visit.order = ++visibility.visitCount;
      visit.clip = clips.get(visit.clip) ?? visit.clip;
      visit.innerClip = clips.get(visit.innerClip) ?? visit.innerClip;
      visit.absoluteClip = clips.get(visit.absoluteClip) ?? visit.absoluteClip;
      visit.stackingPath = undefined;
      if (visit.plane !== visit) visit.plane = visit.parent?.plane ?? null;
      if (visit.floats) positioned.set(visit.element, visit);
      if (hasMoved && visit.box) visit.box = movedBy(visit.box, across, down);
    }
    for (const node of found.nodes) {
      node.clip = clips.get(node.clip) ?? node.clip;
      if (hasMoved && node.measuredEdges) node.edges = movedBy(node.measuredEdges, across, down);
    }
    for (const [element, node] of found.built) builder.nodes.set(element, node);
    for (const inner of found.subtrees) inner.walk = number;
    if (hasMoved) for (const it of [...found.anchors, ...found.subtrees]) it.box = movedBy(it.box, across, down);
    builder.words.append(subtree.words);
    findings.append(found);
    if (!subtree.isMovable) findings.misses++;
    this.reusedCount += found.visits.length;
  }

  /** Returns where the findings stand before an element, for `keep`. */
  mark() {
    const { lengths, misses, neededDepth } = findings;
    findings.neededDepth = Infinity;
    return { lengths, misses, neededDepth, words: this.#walk.builder.words.mark, floatsBottom: this.floatsBottom };
  }

  /**
   * Keeps what has been found since the mark, if it depends on nothing outside the element.
   * @param {ReturnType<Subtrees["mark"]>} mark
   * @param {ElementInfo} info
   * @param {{ visit: Visit, nodes: UiNode[] } | undefined} block The element's result, if it stands by itself.
   */
  keep(mark, info, block) {
    const { neededDepth } = findings;
    findings.neededDepth = Math.min(neededDepth, mark.neededDepth);
    info.subtree = undefined;
    if (!block || findings.visits.length - mark.lengths[0] < FEWEST_KEPT) return;
    const { visit, nodes } = block;
    const sharesTracks = visit.display.startsWith("table-")
      ? !/^(tr|tbody|thead|tfoot)$/.test(info.tag)
      : visit.display === "grid" && /grid|contents/.test(visit.parent?.display ?? "");
    if (neededDepth < visit.depth || sharesTracks) return;
    const box = visit.box ?? edgesOf(visit.element);
    if (box.top < mark.floatsBottom) return;
    const words = this.#walk.builder.words.copySince(mark.words);
    const found = findings.since(mark.lengths);
    const isMovable = findings.misses === mark.misses;
    info.subtree = { walk: this.#walk.number, visit, box, nodes, words, found, isMovable };
    found.subtrees.push(info.subtree);
    findings.subtrees.push(info.subtree);
  }
}
