// The crop: dragged on the preview, or given in numbers.

import { byId, place } from "../dom.js";
import { submit } from "./api.js";
import { onStroke, preview } from "./preview.js";
import { changed, hasSurface, store, watch } from "./store.js";

/** A smaller drag is taken as an accident. */
const SHORTEST_SIDE = 16;

const [box, form] = [byId("crop"), byId("crop-form")];
const fields = [...form.querySelectorAll("input")];
/** What is being dragged or typed, and is not yet the crop. */
let draft = /** @type {number[] | null} */ (null);
let isTyping = false;

/** @param {number[] | null} rect */
function setDraft(rect, isByKeys = false) {
  [draft, isTyping] = [rect, isByKeys];
  changed();
}

/** @param {number[] | null} rect */
async function send(rect) {
  setDraft(rect, isTyping);
  const isSet = await submit("/crop", rect);
  if (isSet && store.status) store.status.crop = rect;
  if (draft === rect && (isSet || !isTyping)) setDraft(null);
}

/** @param {import("./preview.js").Stroke} stroke */
function rectOf({ from, to, isDrag, press }) {
  if (store.kind !== "run" || !isDrag || press.shiftKey || press.button !== 0) return null;
  const [[x1, y1], [x2, y2]] = [from, to].map((point) => point.map(Math.round));
  return [Math.min(x1, x2), Math.min(y1, y2), Math.abs(x2 - x1), Math.abs(y2 - y1)];
}

onStroke({
  move: (stroke) => setDraft(rectOf(stroke)),
  end(stroke) {
    const rect = rectOf(stroke);
    return rect && Math.min(rect[2], rect[3]) >= SHORTEST_SIDE ? send(rect) : setDraft(null);
  },
  cancel: () => setDraft(null),
});

/** A field left empty reaches the surface's edge. */
function typed() {
  const [left, top, across, down] = preview.clip ?? [];
  const [x = left, y = top, width = left + across - x, height = top + down - y] = fields.map((field) =>
    field.value === "" ? undefined : Math.round(field.valueAsNumber),
  );
  return [x, y, width, height];
}

form.addEventListener("input", () => setDraft(typed(), true));
form.addEventListener("keydown", ({ key }) => key === "Escape" && setDraft(null));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(fields.some((field) => field.value) ? typed() : null);
});
byId("clear-crop").addEventListener("click", () => {
  isTyping = false;
  send(null);
});

watch(() => {
  const rect = draft ?? store.status?.crop;
  box.hidden = !rect;
  if (rect && preview.clip) place(box, rect, preview.clip);
  form.hidden = Boolean(store.status?.closed);
  form.inert = !hasSurface() || !preview.clip;
  fields.forEach((field, side) => {
    field.placeholder = String(preview.clip?.[side] ?? "");
    const value = String(rect?.[side] ?? "");
    if (!isTyping && field.value !== value) field.value = value;
  });
});
