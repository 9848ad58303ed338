// The record of one walk, in its order. A subtree keeps its own part of it, so that a later walk can take that over.

/** @import { Edges, UiNode, Visit } from "./node.js" */

export class Findings {
  /** @type {Visit[]} */
  visits = [];
  /** Every node that was made, kept or not. @type {UiNode[]} */
  nodes = [];
  /** Each element with the node that stands for it. @type {[Element, UiNode][]} */
  built = [];
  /** @type {import("./names.js").SeenLabel[]} */
  labels = [];
  /** @type {{ subject: any, measure: (subject: any) => unknown, value: unknown }[]} */
  tracked = [];
  /** The elements that need not move with those around them. @type {{ element: Element, box: Edges }[]} */
  anchors = [];
  /** @type {import("./subtrees.js").Subtree[]} */
  subtrees = [];
  /** How often something was out of reach. It might not be in another place. */
  misses = 0;
  /** The depth of the outermost element that the current subtree's result depends on. */
  neededDepth = Infinity;

  get lengths() {
    const { visits, nodes, built, labels, tracked, anchors, subtrees } = this;
    return [visits.length, nodes.length, built.length, labels.length, tracked.length, anchors.length, subtrees.length];
  }

  /** @param {number[]} lengths */
  since(lengths) {
    return {
      visits: this.visits.slice(lengths[0]),
      nodes: this.nodes.slice(lengths[1]),
      built: this.built.slice(lengths[2]),
      labels: this.labels.slice(lengths[3]),
      tracked: this.tracked.slice(lengths[4]),
      anchors: this.anchors.slice(lengths[5]),
      subtrees: this.subtrees.slice(lengths[6]),
    };
  }

  /** @param {ReturnType<Findings["since"]>} part */
  append(part) {
    for (const it of part.visits) this.visits.push(it);
    for (const it of part.nodes) this.nodes.push(it);
    for (const it of part.built) this.built.push(it);
    for (const it of part.labels) this.labels.push(it);
    for (const it of part.tracked) this.tracked.push(it);
    for (const it of part.anchors) this.anchors.push(it);
    for (const it of part.subtrees) this.subtrees.push(it);
  }

  /**
   * Notes that what is found here depends on another element, so that only a subtree with both can be kept.
   * @param {Visit} visit
   * @param {Element} other
   */
  needs(visit, other) {
    while (visit.parent && !visit.element.contains(other)) visit = visit.parent;
    this.neededDepth = Math.min(this.neededDepth, visit.depth);
  }

  /** Notes that what is found here may depend on any part of the page. */
  needsAll() {
    this.neededDepth = 0;
  }
}

/** Those of the walk under way, or else of the last one. */
export let findings = new Findings();

export function startFindings() {
  findings = new Findings();
}
