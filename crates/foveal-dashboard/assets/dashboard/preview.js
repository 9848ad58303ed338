// The live picture of the whole surface. It is fetched only while somebody can see it.

import { byId, fill, setText } from "../dom.js";
import { get, messageOf, request } from "../requests.js";
import { marksOn } from "./marks.js";
import { changed, hasSurface, showsSurface, store, watch } from "./store.js";

/** Refresh intervals. The user works on the preview while paused; otherwise it would slow the run. */
const [PAUSED_MS, RUNNING_MS, FAILED_MS] = [250, 700, 1500];
/** Further than this, a press has become a drag. */
const LONGEST_CLICK_PX = 5;

export const screen = byId("screen");
/** `clip` is the rectangle of the surface that the picture shows, and `pendingId` the action that waited then. */
export const preview = {
  clip: /** @type {number[] | null} */ (null),
  fault: "",
  pendingId: 0,
  tabs: /** @type {{id: number, title: string, url: string, active: boolean}[]} */ ([]),
};

/** A drag may begin in the margin, to reach the very edge. */
const stage = byId("stage");
const picture = byId("preview", HTMLImageElement);
let [isInView, isFetching, timer] = [true, false, 0];
let isLarge = /** @type {boolean | null} */ (null);

export async function refresh() {
  if (isFetching) return;
  clearTimeout(timer);
  timer = 0;
  if (!hasSurface() || document.hidden || !isInView) return;
  isFetching = true;
  const before = JSON.stringify(preview);
  try {
    const pendingId = store.status?.pending?.id ?? 0;
    // A tab that hangs gives no picture, and the user must still be able to leave it.
    preview.tabs = (await get("/tabs")).tabs;
    const response = await request("/preview");
    const [old, next] = [picture.src, URL.createObjectURL(await response.blob())];
    await new Promise((done) => Object.assign(picture, { onload: done, onerror: done, src: next }));
    URL.revokeObjectURL(old);
    Object.assign(preview, {
      clip: response.headers.get("x-foveal-clip")?.split(",").map(Number),
      fault: "",
      pendingId,
    });
  } catch (error) {
    preview.fault = messageOf(error);
  }
  isFetching = false;
  timer = setTimeout(
    refresh,
    preview.fault ? FAILED_MS : store.status?.paused || store.status?.pending ? PAUSED_MS : RUNNING_MS,
  );
  if (JSON.stringify(preview) !== before) changed();
}

/**
 * The point of the surface under the pointer, or the nearest one.
 * @param {MouseEvent} event
 */
export function pointOf({ clientX, clientY }) {
  const [box, [x, y, width, height]] = [screen.getBoundingClientRect(), preview.clip ?? []];
  /** @param {number} share */
  const within = (share) => Math.min(1, Math.max(0, share));
  return [x + within((clientX - box.x) / box.width) * width, y + within((clientY - box.y) / box.height) * height];
}

/**
 * @typedef {{from: number[], to: number[], isDrag: boolean, press: PointerEvent}} Stroke
 * @param {{move?: (stroke: Stroke) => void, end: (stroke: Stroke) => void, cancel?: () => void}} listener
 */
export function onStroke({ move, end, cancel }) {
  let stroke = /** @type {Stroke | null} */ (null);
  /** @type {(event: PointerEvent, then?: (stroke: Stroke) => void) => void} */
  const follow = (event, then) => {
    if (!stroke) return;
    const distance = Math.hypot(event.clientX - stroke.press.clientX, event.clientY - stroke.press.clientY);
    stroke = { ...stroke, to: pointOf(event), isDrag: stroke.isDrag || distance > LONGEST_CLICK_PX };
    then?.(stroke);
  };
  const drop = () => {
    if (stroke) cancel?.();
    stroke = null;
  };
  stage.addEventListener("pointerdown", (press) => {
    if (!hasSurface() || !preview.clip || !press.isPrimary) return;
    stage.setPointerCapture(press.pointerId);
    stroke = { from: pointOf(press), to: pointOf(press), isDrag: false, press };
  });
  stage.addEventListener("pointermove", (event) => follow(event, move));
  stage.addEventListener("pointerup", (event) => {
    follow(event, end);
    stroke = null;
  });
  stage.addEventListener("pointercancel", drop);
  addEventListener("keydown", ({ key }) => key === "Escape" && drop());
}

new IntersectionObserver((entries) => {
  isInView = Boolean(entries.at(-1)?.isIntersecting);
  refresh();
}).observe(byId("live"));
document.addEventListener("visibilitychange", refresh);
byId("enlarge").addEventListener("click", () => {
  isLarge = !byId("main").classList.contains("enlarged");
  changed();
});

watch(() => {
  const isThere = showsSurface() && !(store.status?.closed && !preview.clip);
  // Before the first turn there is nothing else to look at.
  const isEnlarged = isThere && (isLarge ?? (!store.latest || Boolean(store.status?.question)));
  byId("live").hidden = !isThere;
  byId("main").classList.toggle("enlarged", isEnlarged);
  byId("main").classList.toggle("without-preview", !isThere);
  setText(byId("enlarge"), isEnlarged ? "Shrink" : "Enlarge");
  setText(byId("live-title"), hasSurface() || !preview.clip ? "Live preview" : "Last preview");
  screen.hidden = !preview.clip;
  screen.classList.toggle("stale", !hasSurface() || Boolean(preview.fault));
  if (preview.clip) screen.style.setProperty("--shape", String(preview.clip[2] / preview.clip[3]));
  byId("no-preview").hidden = Boolean(preview.clip);
  setText(byId("no-preview"), preview.fault || "Opening the surface…");
  // Only a picture from after the turn's earlier actions may be marked.
  const pending = store.status?.pending;
  const isCurrent = pending?.id === preview.pendingId;
  fill(byId("marks"), ...(pending && isCurrent ? marksOn(preview.clip ?? [], pending.target?.b, pending.points) : []));
  if (!timer || (pending && !isCurrent && !preview.fault)) refresh();
});
