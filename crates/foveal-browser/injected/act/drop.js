// Tells whether the page accepts what is being dragged over it.

/** @type {Event | null} */
let lastDragOver = null;

window.addEventListener("dragover", (event) => (lastDragOver = event), true);

/** A page accepts a drop by cancelling the event before it. */
export function acceptsDrop() {
  const isAccepted = lastDragOver?.defaultPrevented ?? false;
  lastDragOver = null;
  return isAccepted;
}

let wasRefused = false;

window.addEventListener("pointerdown", () => (wasRefused = false), true);
window.addEventListener("dragend", (event) => (wasRefused = event.dataTransfer?.dropEffect === "none"), true);

/** Whether the last press began a drag of the browser's own, which then ended with no drop. */
export function wasDropRefused() {
  return wasRefused;
}
