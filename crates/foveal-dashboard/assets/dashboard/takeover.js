// While the run is paused, the user's clicks, scrolls and keys on the preview go to the surface, in their order.

import { byId, fill, make, setText } from "../dom.js";
import { sleep } from "../sleep.js";
import { toast } from "../toast.js";
import { submit } from "./api.js";
import { onStroke, pointOf, preview, refresh, screen } from "./preview.js";
import { changed, hasSurface, store, watch } from "./store.js";

/** A click waits this long for a second one. */
const DOUBLE_CLICK_MS = 200;
/** An Escape waits this long for a second one, which leaves instead. */
const DOUBLE_ESCAPE_MS = 600;
const LINE_PX = 40;
const NAMED_KEY = /^(Enter|Tab|Escape|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow\w+|F\d+)$/;

/** @typedef {Record<string, Record<string, any>>} Step */
const queue = /** @type {Step[]} */ ([]);
let isSending = false;
let sending = Promise.resolve();
/** Keys go to the surface only after a click or Enter, so that Tab can pass over the preview. */
let hasKeys = false;
/** The timer of an Escape that is held back. */
let heldEscape = 0;

const mayTakeOver = () => hasSurface() && Boolean(store.status?.paused);

/**
 * Whether the step could be made part of the one before, which has not been sent yet.
 * @param {Step} last
 * @param {Step} step
 */
function merged({ type, scroll, click }, step) {
  if (type && step.type) type.text += step.type.text;
  else if (scroll && scroll.direction === step.scroll?.direction) scroll.amount += step.scroll.amount;
  else if (click && JSON.stringify(click) === JSON.stringify(step.click)) click.double = true;
  else return false;
  return true;
}

/** @param {Step} step */
function enqueue(step) {
  releaseEscape();
  if (!merged(queue.at(-1) ?? {}, step)) queue.push(step);
  if (!isSending) sending = send();
}

function releaseEscape() {
  if (dropEscape()) enqueue({ press: { keys: "Escape" } });
}

/** Whether one was held back. */
function dropEscape() {
  const wasHeld = heldEscape !== 0;
  clearTimeout(heldEscape);
  heldEscape = 0;
  return wasHeld;
}

/** Resolves when the surface has all the input so far. A resume must not overtake that. */
export function flushInput() {
  releaseEscape();
  return sending;
}

async function send() {
  isSending = true;
  while (queue.length > 0) {
    if (queue.length === 1 && queue[0].click) await sleep(DOUBLE_CLICK_MS);
    // What was typed for a field must not go elsewhere because the click on it failed.
    if (!(await submit("/input", queue.shift()))) queue.length = 0;
    refresh();
  }
  isSending = false;
}

/** @param {boolean} wanted */
function takeKeys(wanted) {
  hasKeys = wanted;
  changed();
}

/** @param {KeyboardEvent | MouseEvent} event */
function heldKeys({ ctrlKey, altKey, metaKey, shiftKey }) {
  return [ctrlKey && "Ctrl", altKey && "Alt", metaKey && "Meta", shiftKey && "Shift"].filter(Boolean);
}

/**
 * Rounds a point, and keeps it within the surface's last row and column.
 * @param {number[]} point
 */
function inside([x, y]) {
  const [left, top, across, down] = preview.clip ?? [];
  return { x: Math.min(Math.round(x), left + across - 1), y: Math.min(Math.round(y), top + down - 1) };
}

onStroke({
  end({ from, to, isDrag, press }) {
    if ((isDrag && !press.shiftKey && store.kind === "run") || !screen.contains(/** @type {Node} */ (press.target)))
      return;
    if (!mayTakeOver()) return toast("Pause to take over.");
    takeKeys(true);
    if (isDrag) return enqueue({ drag: { from: Object.values(inside(from)), to: Object.values(inside(to)) } });
    const [button, modifiers] = [["left", "middle", "right"][press.button], heldKeys(press).join("+") || undefined];
    if (button) enqueue({ click: { ...inside(from), button, modifiers } });
  },
});

screen.addEventListener("keydown", (event) => {
  const { key } = event;
  if (!mayTakeOver()) return;
  const isLetter = [...key].length === 1;
  // AltGr comes as Ctrl and Alt, and a Mac's Option key makes letters too.
  const makesText = event.getModifierState("AltGraph") || (event.altKey && !event.ctrlKey && !/^[a-z0-9]$/i.test(key));
  const isText = isLetter && (makesText || !(event.ctrlKey || event.metaKey || event.altKey));
  const isPaste = (event.ctrlKey || event.metaKey) && key.toLowerCase() === "v";
  if (isPaste || !(isLetter || NAMED_KEY.test(key)) || !(hasKeys || isText || key === "Enter")) return;
  event.preventDefault();
  if (key === "Escape") {
    if (dropEscape()) takeKeys(false);
    else heldEscape = setTimeout(releaseEscape, DOUBLE_ESCAPE_MS);
    return;
  }
  if (!hasKeys) {
    takeKeys(true);
    if (!isText) return;
  }
  const chord = [...heldKeys(event), key === " " ? "Space" : key].join("+");
  enqueue(isText ? { type: { text: key } } : { press: { keys: chord } });
});

document.addEventListener("paste", (event) => {
  const text = event.clipboardData?.getData("text/plain");
  if (text && document.activeElement === screen && mayTakeOver()) enqueue({ type: { text } });
});

screen.addEventListener(
  "wheel",
  (event) => {
    if (!mayTakeOver() || event.ctrlKey) return;
    event.preventDefault();
    const isAcross = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const by = (isAcross ? event.deltaX : event.deltaY) * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : LINE_PX);
    const direction = (isAcross ? ["left", "right"] : ["up", "down"])[Number(by > 0)];
    if (by) enqueue({ scroll: { ...inside(pointOf(event)), direction, amount: Math.ceil(Math.abs(by)) } });
  },
  { passive: false },
);
byId("stage").addEventListener("contextmenu", (event) => mayTakeOver() && event.preventDefault());
screen.addEventListener("blur", () => document.activeElement !== screen && takeKeys(false));
screen.addEventListener("focus", changed);

let drawnTabs = "";

function drawTabs() {
  const tabs = hasSurface() && preview.tabs.length > 1 ? preview.tabs : [];
  if (drawnTabs === (drawnTabs = JSON.stringify(tabs))) return;
  const buttons = tabs.map(({ id, title, url, active }) => {
    const button = make("button", "button small", make("span", "one-line", title || url));
    const onclick = () => (mayTakeOver() ? enqueue({ tab: { id, close: false } }) : toast("Pause to switch tabs."));
    return Object.assign(button, { title: url, ariaPressed: String(active), onclick });
  });
  fill(byId("tabs"), ...buttons);
  byId("tabs").hidden = tabs.length === 0;
}

function advice() {
  if (!hasSurface()) return store.status?.ended ? "The run has let go of its surface." : "";
  if (preview.fault && preview.clip) return preview.fault;
  const cropping = store.kind === "run" ? "Drag to crop. " : "";
  if (!mayTakeOver()) return `${cropping}Pause to take over.`;
  if (hasKeys) return "Your keys go to the surface, unrecorded. Esc twice leaves.";
  return screen.matches(":focus-visible")
    ? "Enter sends your keys to the surface."
    : `${cropping}Click and type to take over.`;
}

watch(() => {
  hasKeys &&= mayTakeOver();
  screen.classList.toggle("taken", hasKeys);
  setText(byId("advice"), advice());
  drawTabs();
});
