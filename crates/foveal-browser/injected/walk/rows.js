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
 * @param {number} depth
 * @param {number} branch
 * @param {number} rank
 */
function rowOf(node, id, depth, branch, rank) {
  const { edges, text, label, subrole, value, placeholder, scroll } = node;
  const { left, top, right, bottom } = edges;
  const view = node.clip.view;
  const isInView = meets(edges, view);
  const isPartlyInView = isInView && !encloses(view, edges);
  /** @type {any[]} */
  const row = [
    id,
    depth,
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
  const depths = [];
  /** @type {Set<Visit>} */
  const planes = new Set();
  /** @type {(node: UiNode, depth: number) => void} */
  const add = (node, depth) => {
    if (!node.dropped) {
      depths.push(depth++);
      nodes.push(node);
    }
    if (node.visit.plane) planes.add(node.visit.plane);
    for (let at = 0; at < node.children.length; at++) add(node.children[at], depth);
  };
  add(root, 0);
  const baseRank = rankPlanes(planes);

  const rows = nodes.map((node, at) => {
    const id = idOf(node.element, node.run);
    currentNodes.set(id, node);
    const branch = at ? sharedDepth(nodes[at - 1].visit, node.visit) : 0;
    return rowOf(node, id, depths[at], branch, node.visit.plane?.rank ?? baseRank);
  });
  return { nodes, rows };
}

/** The places of x and y in a row. */
const [ROW_X, ROW_Y] = [5, 6];
let lastSent = { number: 0, rows: /** @type {any[][]} */ ([]) };

/**
 * Whether two rows differ at most in their place.
 * @param {any[] | undefined} one
 * @param {any[]} other
 */
function isSameRow(one, other) {
  if (one?.length !== other.length) return false;
  for (let at = 0; at < other.length; at++) if (one[at] !== other[at] && at !== ROW_X && at !== ROW_Y) return false;
  return true;
}

/**
 * Returns the rows that the caller lacks, and where among them to put stretches of those that it has.
 * @param {any[][]} all
 * @param {number} known The number of the read whose rows it has.
 * @param {number} number This read's.
 */
export function withoutKnownRows(all, known, number) {
  const earlier = lastSent.number === known ? lastSent.rows : [];
  lastSent = { number, rows: all };
  const rows = [];
  /** @type {[to: number, from: number, count: number, across: number, down: number][]} */
  const copies = [];
  /** @type {Map<number, number> | undefined} */
  let places;
  for (let to = 0, from = 0; to < all.length; to++, from++) {
    const row = all[to];
    if (earlier[from]?.[0] !== row[0] && earlier.length) {
      if (!places) earlier.forEach((it, at) => (places ??= new Map()).set(it[0], at));
      from = places?.get(row[0]) ?? from - 1;
    }
    if (!isSameRow(earlier[from], row)) {
      rows.push(row);
      continue;
    }
    const [across, down] = [row[ROW_X] - earlier[from][ROW_X], row[ROW_Y] - earlier[from][ROW_Y]];
    const last = copies.at(-1);
    if (last && last[0] + last[2] === to && last[1] + last[2] === from && last[3] === across && last[4] === down)
      last[2]++;
    else copies.push([to, from, 1, across, down]);
  }
  return { rows, copies };
}
