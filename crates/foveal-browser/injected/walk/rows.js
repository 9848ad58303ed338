// The walk's nodes as the rows that `src/page/rows.rs` reads.

import { currentNodes, idOf } from "../registry.js";
import { encloses, meets, overlap, rectOf } from "./clip.js";
import { INERT, IN_VIEW } from "./node.js";
import { isInert } from "./pressable.js";
import { rankPlanes } from "./stacking.js";

/** @import { UiNode, Visit } from "./node.js" */

/**
 * Returns the depth of the nearest common ancestor of two visits.
 * @param {Visit} one
 * @param {Visit} other
 */
function sharedDepth(one, other) {
  while (one !== other) {
    if (one.depth < other.depth) other = other.parent ?? one;
    else if (one.parent) one = one.parent;
    else break;
  }
  return one.depth;
}

/**
 * Lengths are in hundredths, since whole numbers are quicker to write and to read. What is empty at the end is left out.
 * @param {UiNode} node
 * @param {number} id
 * @param {number} parent
 * @param {number} branch
 * @param {number} rank
 */
function rowOf(node, id, parent, branch, rank) {
  const { edges, text, label, subrole, value, placeholder, scroll } = node;
  const { left, top, right, bottom } = edges;
  const view = node.clip.view;
  const isInView = meets(edges, view);
  const isPartlyInView = isInView && !encloses(view, edges);
  /** @type {unknown[]} */
  const row = [
    id,
    parent,
    branch,
    isInView ? node.flags | IN_VIEW | (isInert(node) ? INERT : 0) : node.flags,
    rank,
    Math.round(left * 100),
    Math.round(top * 100),
    Math.round((right - left) * 100),
    Math.round((bottom - top) * 100),
    node.role,
    text,
  ];
  if (isPartlyInView || scroll || placeholder)
    row.push(label, value, subrole, placeholder, isPartlyInView ? rectOf(overlap(edges, view)) : null, scroll);
  else if (subrole) row.push(label, value, subrole);
  else if (value !== null) row.push(label, value);
  else if (label) row.push(label);
  return row;
}

/**
 * Returns the nodes and their rows in reading order, and makes these nodes the current ones.
 * @param {UiNode} root
 */
export function flatten(root) {
  /** @type {UiNode[]} */
  const nodes = [];
  /** @type {number[]} */
  const parents = [];
  /** @type {Set<Visit>} */
  const planes = new Set();
  /** @type {(node: UiNode, parent: number) => void} */
  const add = (node, parent) => {
    if (!node.dropped) {
      parents.push(parent);
      parent = nodes.push(node) - 1;
    }
    if (node.visit.plane) planes.add(node.visit.plane);
    for (let at = 0; at < node.children.length; at++) add(node.children[at], parent);
  };
  add(root, -1);
  const baseRank = rankPlanes(planes);

  const rows = nodes.map((node, at) => {
    const id = idOf(node.element, node.run);
    currentNodes.set(id, node);
    const branch = at ? sharedDepth(nodes[at - 1].visit, node.visit) : 0;
    return rowOf(node, id, parents[at], branch, node.visit.plane?.rank ?? baseRank);
  });
  return { nodes, rows };
}
