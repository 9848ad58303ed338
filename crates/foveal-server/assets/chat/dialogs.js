// The page's own questions and notices, which no applet can answer or cover.

import { byId, fill, make } from "../dom.js";
import { messageOf } from "../requests.js";

const TOAST_MS = 6000;

const dialog = byId("confirm", HTMLDialogElement);
let toastTimer = 0;

byId("confirm-yes").onclick = () => dialog.close("yes");
byId("confirm-no").onclick = () => dialog.close();

/**
 * The focus starts on the refusal, so that a key meant for something else allows nothing.
 * @param {{title: string, text: string, yes: string, no: string}} words
 * @returns {Promise<boolean>}
 */
export async function confirm(words) {
  if (dialog.open) return false;
  for (const [part, text] of Object.entries(words)) byId(`confirm-${part}`).textContent = text;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue === "yes";
}

/** @param {unknown} error */
export function toast(error) {
  fill(byId("toasts"), make("p", "toast", messageOf(error)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toasts")), TOAST_MS);
}
