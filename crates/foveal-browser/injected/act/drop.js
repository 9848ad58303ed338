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
