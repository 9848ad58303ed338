// Finds the elements whose boxes overlap a rectangle. Hit tests cannot, since they miss what is inert or out of view.

import { flatChildren, shadowOf } from "../flat-tree.js";
import { areaOf, edgesOf, meets } from "../walk/clip.js";
import { LEAF, infoOf } from "../walk/element-info.js";

/** @import { Edges } from "../walk/node.js" */
/** @typedef {{ element: Element, edges: Edges }} ElementBox */

const BAND_HEIGHT = 128;
const MOST_BANDS = 1000;

/**
 * Returns the numbers of the horizontal bands that a rectangle touches.
 * @param {Edges} edges
 */
function bandsOf({ top, bottom }) {
  const first = Math.floor(top / BAND_HEIGHT);
  const last = Math.min(Math.floor(bottom / BAND_HEIGHT), first + MOST_BANDS);
  const bands = [];
  for (let band = first; band <= last; band++) bands.push(band);
  return bands;
}

/**
 * Returns the rendered children that are elements. Following siblings is much quicker than iterating over a list.
 * @param {Element} parent
 * @returns {Element[]}
 */
function childElementsOf(parent) {
  const { tag, traits } = infoOf(parent);
  if (traits & LEAF || tag === "select") return [];
  if (tag === "slot" || shadowOf(parent)) return [...flatChildren(parent)].filter((child) => child instanceof Element);
  const children = [];
  for (let child = parent.firstElementChild; child; child = child.nextElementSibling) children.push(child);
  return children;
}

/**
 * @template K, V
 * @param {Map<K, V[]>} lists
 * @param {K} key
 * @param {V} item
 */
function addToList(lists, key, item) {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** The boxes of all elements. Making it measures the whole document, so that is done only on demand. */
export class BoxIndex {
  /** Those at least half as tall as the viewport. They are in no band. @type {ElementBox[]} */
  tall = [];
  /** The elements that take no room, by their parents. @type {Map<Element, Element[]>} */
  empty = new Map();
  /** @type {Map<number, ElementBox[]>} */
  #bands = new Map();

  constructor() {
    const tallFrom = Math.max(innerHeight / 2, BAND_HEIGHT);
    const parents = [/** @type {Element} */ (document.documentElement)];
    for (const parent of parents) {
      for (const element of childElementsOf(parent)) {
        const edges = edgesOf(element);
        if (areaOf(edges) === 0) {
          if (infoOf(element).style.display === "none") continue;
          addToList(this.empty, parent, element);
        } else if (edges.bottom - edges.top >= tallFrom) {
          this.tall.push({ element, edges });
        } else {
          for (const band of bandsOf(edges)) addToList(this.#bands, band, { element, edges });
        }
        parents.push(element);
      }
    }
  }

  /**
   * @param {Edges} box
   * @returns {Element[]}
   */
  overlapping(box) {
    const near = [this.tall, ...bandsOf(box).map((band) => this.#bands.get(band) ?? [])];
    return [...new Set(near.flatMap((boxes) => boxes.filter((it) => meets(it.edges, box)).map((it) => it.element)))];
  }
}
