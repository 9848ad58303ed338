// Text on the walk: runs of inline text that become elements, and the words that name a control.

import { SHUT, meets } from "./clip.js";
import { UiNode, tidy } from "./node.js";

/** @typedef {import("./node.js").Visit} Visit */

const HAS_WORD = /[\p{L}\p{N}]/u;
const range = new Range();

/**
 * @param {Text} first
 * @param {Text} last
 */
export function rangeOver(first, last) {
  range.setStart(first, 0);
  range.setEnd(last, last.length);
  return range;
}

/** The inline content of one block. Links stay in their sentence; any other box ends the run. */
export class Flow {
  /** @type {UiNode[]} */
  nodes = [];
  #runs = 0;
  #runStart = 0;
  #text = "";
  #ownText = "";
  /** @type {Text[]} */
  #pieces = [];

  /** @param {Visit} visit */
  constructor(visit) {
    this.visit = visit;
  }

  /** @param {Text} piece */
  addText(piece) {
    const data = piece.data;
    this.#text += data;
    if (!data.trim()) return;
    this.#ownText += data;
    this.#pieces.push(piece);
  }

  addSpace() {
    this.#text += " ";
  }

  /** @param {UiNode} node */
  addInline(node) {
    this.nodes.push(node);
    this.#text += node.text;
  }

  /** @param {UiNode[]} nodes */
  addBlock(nodes) {
    this.endRun();
    for (const node of nodes) this.nodes.push(node);
    this.#runStart = this.nodes.length;
  }

  endRun() {
    // Separators between links are not worth an element.
    const isWorthIt = this.#pieces.length > 0 && (this.nodes.length === this.#runStart || HAS_WORD.test(this.#ownText));
    const text = isWorthIt ? tidy(this.#text) : "";
    if (text) this.#addRun(text);
    this.#text = this.#ownText = "";
    if (this.#pieces.length) this.#pieces = [];
    this.#runStart = this.nodes.length;
  }

  /** @param {string} text */
  #addRun(text) {
    const [first, last] = [this.#pieces[0], this.#pieces[this.#pieces.length - 1]];
    // A range cannot cross from a shadow tree to what is slotted into it.
    const isOneTree = first === last || first.getRootNode() === last.getRootNode();
    const edges = (isOneTree ? rangeOver(first, last) : this.visit.element).getBoundingClientRect();
    const node = new UiNode(this.visit, "txt", edges);
    node.clip = this.visit.innerClip;
    node.run = ++this.#runs;
    if (!meets(edges, node.clip.reach)) return;
    node.text = text;
    node.span = isOneTree ? [first, last] : null;
    node.children = this.nodes.splice(this.#runStart);
    this.nodes.push(node);
  }
}

const SEEN = 1;
const SPOKEN = 2;
const MOST_NAME_PIECES = 400;

/** All the words passed so far, from which each control takes its own stretch. */
export class Words {
  /** @type {string[]} */
  #pieces = [];
  /** @type {number[]} */
  #uses = [];

  get mark() {
    return this.#pieces.length;
  }

  /**
   * @param {string} piece
   * @param {Visit} visit
   * @param {boolean} isPainted
   */
  add(piece, visit, isPainted) {
    this.#pieces.push(piece);
    this.#uses.push((isPainted && visit.innerClip !== SHUT ? SEEN : 0) | (visit.muted ? 0 : SPOKEN));
  }

  /** @param {number} mark */
  forgetSince(mark) {
    this.#pieces.length = this.#uses.length = mark;
  }

  addSpace() {
    this.#pieces.push(" ");
    this.#uses.push(SEEN | SPOKEN);
  }

  /**
   * What a person sees of the words since `mark`, and what a screen reader says.
   * @param {number} mark
   */
  since(mark) {
    let [seen, spoken] = ["", ""];
    const end = Math.min(this.#pieces.length, mark + MOST_NAME_PIECES);
    for (let at = mark; at < end; at++) {
      if (this.#uses[at] & SEEN) seen += this.#pieces[at];
      if (this.#uses[at] & SPOKEN) spoken += this.#pieces[at];
    }
    const same = seen === spoken;
    seen = tidy(seen);
    spoken = same ? seen : tidy(spoken);
    // What the author hid from the name is decoration.
    return { seen: HAS_WORD.test(spoken) && seen.includes(spoken) ? spoken : seen, spoken };
  }
}

/**
 * Whether an icon font draws this word as a picture.
 * @param {string} data
 * @param {Visit} visit
 */
export function isLigature(data, visit) {
  return (
    data.length < 32 && /^\s*[a-z][a-z_]+\s*$/.test(data) && /icon|symbols/i.test(visit.style.fontFamily.split(",")[0])
  );
}
