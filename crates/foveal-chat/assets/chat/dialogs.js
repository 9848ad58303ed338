// The page's own questions, which no applet can answer or cover.

import { byId } from "../dom.js";

const dialog = byId("confirm", HTMLDialogElement);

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
