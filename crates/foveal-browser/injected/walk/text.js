// Text on the walk: runs of inline text that become elements, and the words that name a control.

import { ILLEGIBLE } from "../visibility/visibility.js";
import { encloses, readingArea, union } from "./clip.js";
import { STRUCK, UiNode, tidy } from "./node.js";

/** @import { Edges, Visit } from "./node.js" */

export const HAS_WORD = /[\p{L}\p{N}]/u;
/** A smaller box may have been scaled down with its text. */
const SMALLEST_UNSCALED_BOX = 10;
const range = new Range();

/**
 * @param {Text} first
 * @param {Text} last
 */
export function rangeOver(first, last) {
  // `setStart` and `setEnd` are slow, so a single node does without them.
  range.selectNodeContents(first);
  if (last !== first) range.setEnd(last, last.length);
  return range;
}

/**
 * Whether the text of an element that holds nothing else, and cuts nothing off, is sure to be readable.
 * Asking this is quicker than measuring the text.
 * @param {Visit} visit
 * @param {Edges} box
 */
export function isSureToShowText({ style, clip }, box) {
  const isLargeAndNear =
    encloses(readingArea(clip), box) && Math.min(box.right - box.left, box.bottom - box.top) >= SMALLEST_UNSCALED_BOX;
  return isLargeAndNear && parseFloat(style.fontSize) >= 6 && style.textIndent === "0px";
}

/** The inline content of one block. Links stay in their sentence; any other box ends the run. */
export class Flow {
  /** @type {UiNode[]} */
  nodes = [];
  #runs = 0;
  #runStart = 0;
  #text = "";
  #textOutsideLinks = "";
  /** The run's first and last pieces that are not blank. @type {Text | null} */
  #first = null;
  /** @type {Text | null} */
  #last = null;
  /** The box around those pieces and the links between them. @type {Edges | null} */
  #edges = null;
  /** How many of the nodes that box already includes. */
  #nodesInEdges = 0;
  /** Whether all of the run so far is struck out. */
  #isStruck = true;

  /**
   * @param {Visit} visit
   * @param {Edges | null} textBox The element's box, which spares measuring a text whose own box is not needed.
   */
  constructor(visit, textBox) {
    this.visit = visit;
    this.textBox = textBox;
  }

  /**
   * @param {Text} piece
   * @param {string} data It is not blank.
   * @param {Edges} edges
   * @param {Visit} visit That of the piece's parent.
   */
  addText(piece, data, edges, visit) {
    this.#isStruck &&= isStruck(visit);
    if (this.#edges) {
      for (let at = this.#nodesInEdges; at < this.nodes.length; at++) edges = union(edges, this.nodes[at].edges);
    }
    this.#edges = this.#edges ? union(this.#edges, edges) : edges;
    this.#nodesInEdges = this.nodes.length;
    this.#text += data;
    this.#textOutsideLinks += data;
    this.#first ??= piece;
    this.#last = piece;
  }

  /** @param {string} text White space or markup, which has no box of its own. */
  addUnmeasured(text) {
    this.#text += text;
  }

  get endsInDigit() {
    const last = this.#text.at(-1) ?? "";
    return last >= "0" && last <= "9";
  }

  /** @param {UiNode} node */
  addInline(node) {
    this.nodes.push(node);
    this.#text += node.text;
  }

  /** @param {UiNode[]} nodes */
  addBlock(nodes) {
    this.endRun();
    for (let at = 0; at < nodes.length; at++) this.nodes.push(nodes[at]);
    this.#runStart = this.nodes.length;
  }

  endRun() {
    // Separators between links are not worth an element.
    if (this.#first && this.#last && (this.nodes.length === this.#runStart || HAS_WORD.test(this.#textOutsideLinks)))
      this.#addRun(tidy(this.#text), this.#first, this.#last);
    this.#text = this.#textOutsideLinks = "";
    this.#isStruck = true;
    this.#first = this.#last = this.#edges = null;
    this.#runStart = this.nodes.length;
  }

  /**
   * @param {string} text
   * @param {Text} first
   * @param {Text} last
   */
  #addRun(text, first, last) {
    if (!text) return;
    // A range cannot cross from a shadow tree to what is slotted into it.
    const isOneTree = first === last || first.getRootNode() === last.getRootNode();
    const node = new UiNode(this.visit, "txt", this.#edges);
    node.clip = this.visit.innerClip;
    node.run = ++this.#runs;
    node.text = text;
    if (this.#isStruck && !text.startsWith("~~")) node.flags |= STRUCK;
    node.span = isOneTree ? [first, last] : null;
    if (this.nodes.length > this.#runStart) node.children = this.nodes.splice(this.#runStart);
    this.nodes.push(node);
  }
}

const SEEN = 1;
const SPOKEN = 2;
/** Illegible text names a control only if nothing else does. */
const LAST_RESORT = 4;
const MOST_NAME_PIECES = 400;

/** @typedef {{ pieces: string[], uses: number[] }} Words */

/** Collects the text that the walk has passed, so that each control can take its name from its own part. */
export class NameCollector {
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
   * @param {import("../visibility/visibility.js").Hidden | null} hidden Why it cannot be seen, if it cannot.
   */
  add(piece, visit, hidden) {
    const spoken = hidden === ILLEGIBLE ? LAST_RESORT : SPOKEN;
    this.#pieces.push(piece);
    this.#uses.push((hidden ? 0 : SEEN) | (visit.isAriaHidden ? 0 : spoken));
  }

  /** @param {number} mark */
  forgetSince(mark) {
    this.#pieces.length = this.#uses.length = mark;
  }

  /**
   * Returns as many of the words since `mark` as can be a part of any name.
   * @param {number} mark
   * @returns {Words}
   */
  copySince(mark) {
    const end = mark + MOST_NAME_PIECES;
    return { pieces: this.#pieces.slice(mark, end), uses: this.#uses.slice(mark, end) };
  }

  /** @param {Words} words */
  append({ pieces, uses }) {
    this.#pieces.push(...pieces);
    this.#uses.push(...uses);
  }

  addSpace() {
    this.#pieces.push(" ");
    this.#uses.push(SEEN | SPOKEN);
  }

  /**
   * Returns what a person sees of the words since `mark`, and what a screen reader says.
   * `isIllegible` tells that there is nothing but illegible text.
   * @param {number} mark
   */
  since(mark) {
    let seen = "";
    let spoken = "";
    let illegible = "";
    const end = Math.min(this.#pieces.length, mark + MOST_NAME_PIECES);
    for (let at = mark; at < end; at++) {
      if (this.#uses[at] & SEEN) seen += this.#pieces[at];
      if (this.#uses[at] & SPOKEN) spoken += this.#pieces[at];
      if (this.#uses[at] & LAST_RESORT) illegible += ` ${this.#pieces[at]}`;
    }
    if (illegible && !HAS_WORD.test(seen + spoken))
      return { seen: tidy(seen), spoken: tidy(illegible), isIllegible: !(seen + spoken).trim() };
    const same = seen === spoken;
    seen = tidy(seen);
    if (same) return { seen, spoken: seen, isIllegible: false };
    spoken = tidy(spoken);
    // Visible text that is `aria-hidden` is decoration, so it is left out.
    return { seen: HAS_WORD.test(spoken) && seen.includes(spoken) ? spoken : seen, spoken, isIllegible: false };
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

/**
 * A line through an element's text is also drawn through that of its children, although their styles do not say so.
 * @param {Visit} visit
 * @param {number} [levels] How far up to look.
 * @returns {boolean}
 */
function isStruck(visit, levels = 2) {
  visit.isStruck ??= visit.style.textDecorationLine.includes("line-through");
  const inherits = levels > 0 && !visit.floats && !visit.display.startsWith("inline-");
  return visit.isStruck || (inherits && visit.parent !== null && isStruck(visit.parent, levels - 1));
}

const NO_MARKUP = ["", ""];

/**
 * Returns the markup around inline text. Without it an old price would read as the price, and 9⁹⁹ as 999.
 * @param {Visit} visit
 * @param {string} tag
 * @param {Flow} flow
 */
export function markupAround({ element, style }, tag, flow) {
  const text = element.textContent ?? "";
  const isNumber = text.length <= 24 && /\d/.test(text);
  // A run that is struck out as a whole has a state for it instead.
  const isPart = () => text.trim() !== element.parentNode?.textContent?.trim();
  if (style.textDecorationLine.includes("line-through") && (isNumber || isPart())) return ["~~", "~~"];
  const isRaised =
    isNumber && flow.endsInDigit && /^\d/.test(text) && (tag === "sup" || style.verticalAlign === "super");
  return isRaised ? ["^", ""] : NO_MARKUP;
}
