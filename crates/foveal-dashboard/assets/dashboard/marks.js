// Marks where an action that waits for approval will go.

import { make, place } from "../dom.js";

/**
 * @param {number[]} clip The rectangle of the surface that the picture shows.
 * @param {number[] | null | undefined} target
 * @param {number[][]} points
 */
export function marksOn(clip, target, points = []) {
  /** @type {(kind: string, rect: number[]) => HTMLElement} */
  const mark = (kind, rect) => {
    const box = make("div", kind);
    place(box, rect, clip);
    return box;
  };
  return [target && mark("target", target), ...points.map((point) => mark("point", [...point, 0, 0]))];
}
