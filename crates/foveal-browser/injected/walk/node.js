// The nodes that the walk builds, and their flags. `rows.js` serialises them for Rust.

import { edgesOf } from "./clip.js";
import { findings } from "./findings.js";
import { CONTROL_ROLES } from "./roles.js";

export const FOCUSED = 1;
export const DISABLED = 1 << 1;
export const READONLY = 1 << 2;
export const SELECTED = 1 << 3;
export const UNSELECTED = 1 << 4;
export const EXPANDED = 1 << 5;
export const COLLAPSED = 1 << 6;
export const PRESSABLE = 1 << 7;
export const SECRET = 1 << 8;
export const INCIDENTAL = 1 << 9;
export const FLOATING = 1 << 10;
export const PINNED = 1 << 11;
export const PAINTED = 1 << 12;
export const INERT = 1 << 13;
export const MODAL = 1 << 14;
export const CONTROLLED = 1 << 15;
export const ENTRY_LINE = 1 << 16;
export const ENTRY_LINES = 1 << 17;
export const ENTRY_ASSIGNED = 1 << 18;
export const ENTRY_LISTED = 1 << 19;
export const IN_VIEW = 1 << 20;
export const REQUIRED = 1 << 21;
export const INVALID = 1 << 22;
export const STRUCK = 1 << 23;
export const MIXED = 1 << 24;
export const ENTRY_EDITOR = 1 << 25;
/** It has no box, so its edges are made up, and the pointer cannot reach it. */
export const UNPLACED = 1 << 26;
export const FRAME = 1 << 27;

/** The most characters reported for one text or value. */
export const LONGEST_TEXT = 20_000;

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Edges */

/**
 * One rendered element on the walk's way down, with what it hands to its children.
 * @typedef {object} Visit
 * @property {Element} element
 * @property {CSSStyleDeclaration} style
 * @property {Visit | null} parent
 * @property {boolean} hasAttributes
 * @property {number} depth
 * @property {number} order Its position in the document.
 * @property {string} display
 * @property {string} position
 * @property {boolean} floats Its position is absolute or fixed.
 * @property {Visit | null} plane The nearest positioned visit, itself included. Paint order is kept by plane.
 * @property {number} topLayer Above 0 in the top layer, in its order.
 * @property {Edges | null} box Its box, if that has been measured.
 * @property {boolean} clips Its overflow is not visible.
 * @property {boolean} isLazy Its content is laid out only on demand.
 * @property {import("./clip.js").Clip} clip What limits the element itself.
 * @property {import("./clip.js").Clip} innerClip What limits its children.
 * @property {import("./clip.js").Clip} absoluteClip What limits absolutely placed descendants.
 * @property {boolean} isClippedAway An effect on it or on an ancestor hides even the descendants that float.
 * @property {{ x: number, y: number }} scrolled How far the page is scrolled.
 * @property {number} inherited The flags that descendants share.
 * @property {boolean} shown
 * @property {boolean} showsAllText The walk has found each of its own text nodes visible.
 * @property {number} opacity Its own, multiplied by that of its ancestors.
 * @property {boolean} isTransparent Its own opacity makes it too faint to see.
 * @property {readonly number[] | null | undefined} background The colour behind its text. `colourOf` fills it in.
 * @property {true | undefined} hasContrast Its text has been found to differ from that colour.
 * @property {boolean | undefined} hasPointerCursor The cursor is a pointing hand. `hasPointerCursor` fills it in.
 * @property {boolean} isAriaHidden It is left out of the name of the control around it.
 * @property {boolean} inControl
 * @property {boolean} delegates It listens on behalf of its items.
 * @property {boolean} [isStruck] Its text is struck out. `isStruck` fills it in.
 * @property {number[]} [stackingPath]
 * @property {number} [rank]
 */

export class UiNode {
  subrole = "";
  text = "";
  label = "";
  placeholder = "";
  /** @type {string | null} */
  value = null;
  /** @type {UiNode[]} */
  children = [];
  /** Offsets, then ranges. @type {number[] | null} */
  scroll = null;
  /** Which of its element's runs of text it is, from 1; 0 for the element itself. */
  run = 0;
  /** The first and last text node of a run. @type {[Text, Text] | null} */
  span = null;
  /** Left out of the rows, its children taking its place. */
  dropped = false;
  /** The pointer can reach it only through a control inside it. */
  isFilledByParts = false;
  /** @type {Edges | null} */
  #edges;

  /**
   * @param {Visit} visit
   * @param {string} role
   * @param {Edges | null} edges Null for its element's own, which are measured only if the node turns out to need them.
   */
  constructor(visit, role, edges) {
    this.visit = visit;
    this.element = visit.element;
    /** What a person clicks for it: itself, unless it is hidden behind a label or a styled box. */
    this.standIn = visit.element;
    this.role = role;
    this.#edges = edges;
    this.clip = visit.clip;
    this.flags = visit.inherited;
    findings.nodes.push(this);
  }

  /** Its edges, if they have been measured. */
  get measuredEdges() {
    return this.#edges;
  }

  get edges() {
    return (this.#edges ??= edgesOf(this.visit.element));
  }

  set edges(edges) {
    this.#edges = edges;
  }

  /** Whether it is a control, or responds to the pointer like one. */
  get isOperable() {
    return CONTROL_ROLES.has(this.role) || (this.flags & PRESSABLE) !== 0;
  }
}

/** Nodes as the walk made them, before the rest of the page had its say. @type {[UiNode, string, string, number][]} */
const amendedNodes = [];

/**
 * Returns a node that is about to be changed after the walk. The next read undoes that, since it may reuse the node.
 * @param {UiNode} node
 */
export function amend(node) {
  amendedNodes.push([node, node.text, node.label, node.flags]);
  return node;
}

export function undoAmendments() {
  for (const [node, text, label, flags] of amendedNodes.splice(0).reverse())
    Object.assign(node, { text, label, flags, dropped: false });
}

const UNTIDY = /[^\S ]|[\ue000-\uf8ff\u200b]|^ | $| {2}/;

/** @param {string} text */
export function tidy(text) {
  if (text === "" || (text.length <= LONGEST_TEXT && !UNTIDY.test(text))) return text;
  const cut = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  // Private-use characters are icon glyphs, which read as nothing.
  return cut.replace(/[\s\ue000-\uf8ff\u200b]+/g, " ").trim();
}
