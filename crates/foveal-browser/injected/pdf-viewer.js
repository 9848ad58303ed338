// The text of a PDF. The browser shows one in a frame of its own viewer, which answers a script's messages.

import { askHooks } from "./hooks-channel.js";
import { viewportEdges } from "./walk/clip.js";
import { UiNode, tidy } from "./walk/node.js";
import { shareOut } from "./walk/pictures.js";

/** @import { Visit } from "./walk/node.js" */

const VIEWER_ORIGIN = "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai";
/** After this long the viewer is read as any page is, which shows its progress, its error or its password field. */
const LONGEST_FOR_A_PDF_MS = 1200;
const ASK_AGAIN_MS = 50;

/** The lines of the PDF, in the viewer's frame once they are known. @type {string[] | null} */
export let pdfLines = null;
/** @type {Promise<void> | undefined} */
let pdfRequest;

/** @returns {Promise<void>} */
function requestText() {
  return new Promise((resolve) => {
    window.addEventListener("message", ({ data }) => {
      if (data?.type !== "getSelectedTextReply" || pdfLines) return;
      pdfLines = String(data.selectedText).split(/\r?\n/).map(tidy).filter(Boolean);
      askHooks("clearPdfSelection");
      resolve();
    });
    const ask = () => {
      if (!document.querySelector("pdf-viewer")?.shadowRoot?.querySelector("embed"))
        return setTimeout(ask, ASK_AGAIN_MS);
      for (const type of ["selectAll", "getSelectedText"]) window.postMessage({ type }, "*");
    };
    ask();
  });
}

/** Waits a short while for the PDF's text, if this frame is the viewer's. */
export async function loadPdfText() {
  if (location.origin !== VIEWER_ORIGIN || pdfLines) return;
  pdfRequest ??= requestText();
  await Promise.race([pdfRequest, new Promise((resolve) => setTimeout(resolve, LONGEST_FOR_A_PDF_MS))]);
}

/**
 * @param {string[]} lines
 * @param {Visit} root
 */
export function pdfNodes(lines, root) {
  const nodes = (lines.length ? lines : ["This PDF has only pictures, and no text."]).map((text, at) =>
    Object.assign(new UiNode(root, "txt", null), { text, run: at + 1 }),
  );
  const view = viewportEdges();
  return shareOut(nodes, { ...view, bottom: view.top + nodes.length * 20 });
}
