// Shows an error briefly at the foot of the page.

import { byId, fill, make } from "./dom.js";
import { messageOf } from "./requests.js";

const TOAST_MS = 6000;

/** @param {unknown} error An error, or its text. */
export function toast(error) {
  const box = make("p", "toast", messageOf(error));
  fill(byId("toasts"), box);
  setTimeout(() => box.remove(), TOAST_MS);
}
