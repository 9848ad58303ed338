// Shows Excalidraw, and posts its scene to the server after each change.
import { createElement } from "react";
import { createRoot } from "react-dom/client";
import { convertToExcalidrawElements, Excalidraw } from "@excalidraw/excalidraw";
import "@excalidraw/excalidraw/index.css";

window.EXCALIDRAW_ASSET_PATH = "/";
const texts = [
  { type: "text", x: 420, y: 160, text: "Release plan", fontSize: 28 },
  { type: "text", x: 420, y: 260, text: "Write the notes" },
  { type: "text", x: 420, y: 320, text: "Old idea" },
  { type: "text", x: 800, y: 420, text: "Done" },
];
// A text keeps the width that it had when it was made, so its font must be there by then.
async function fill(editor) {
  while (![...document.fonts].some((it) => it.family.includes("Excalifont")) || editor.getAppState().isLoading) {
    await new Promise(requestAnimationFrame);
  }
  await document.fonts.load("20px Excalifont");
  editor.updateScene({ elements: convertToExcalidrawElements(texts) });
}
let last;
function onChange(scene) {
  const body = JSON.stringify(scene.filter((it) => !it.isDeleted).map(({ text, x, y }) => ({ text, x, y })));
  if (body !== last) navigator.sendBeacon("/", body);
  last = body;
}
createRoot(document.querySelector("main")).render(createElement(Excalidraw, { excalidrawAPI: fill, onChange }));
