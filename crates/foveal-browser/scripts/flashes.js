// Messages that an action shows and takes away again before it has settled. No read ever sees those.

import { flatClosest } from "./flat-tree.js";
import { tidy } from "./walk/node.js";

const LONGEST_FLASH = 200;
/** Nobody reads what is gone sooner. */
const SHORTEST_FLASH_MS = 250;
const MOST_FLASH_PLACES = 40;
const LIVE_REGION = "[role=alert], [role=status], [aria-live=polite], [aria-live=assertive], output";

/** Where the page has changed since the last frame. @type {Set<Element>} */
const flashPlaces = new Set();
/** What each place shows, and since when. @type {Map<Element, { text: string, since: number }>} */
const flashing = new Map();
/** @type {Set<string>} */
const flashed = new Set();

/** @param {Element} element */
function messageIn(element) {
  const isShown = element.isConnected && element.checkVisibility({ visibilityProperty: true });
  const isShort = (element.textContent ?? "").length <= LONGEST_FLASH * 4;
  const text = isShown && isShort && element instanceof HTMLElement ? tidy(element.innerText) : "";
  return text.length <= LONGEST_FLASH ? text : "";
}

/** @param {Element} element */
function holdsMessages(element) {
  if (element.matches(LIVE_REGION)) return true;
  return getComputedStyle(element).position === "fixed" && !element.querySelector("input, select, textarea, a, li");
}

function noteFlashes() {
  const time = performance.now();
  for (const [element, { text, since }] of flashing) {
    if (messageIn(element) === text) continue;
    if (time - since >= SHORTEST_FLASH_MS) flashed.add(text);
    flashing.delete(element);
  }
  for (const place of flashPlaces) {
    const holder = place.isConnected ? (flatClosest(place, holdsMessages) ?? place.querySelector(LIVE_REGION)) : null;
    const text = holder && !flashing.has(holder) ? messageIn(holder) : "";
    if (holder && text) flashing.set(holder, { text, since: time });
  }
  flashPlaces.clear();
}

/** @param {MutationRecord[]} records */
export function watchForFlashes(records) {
  const wasIdle = !flashPlaces.size;
  for (const { target, addedNodes } of records) {
    for (const node of [target, ...addedNodes]) {
      const element = node instanceof Element ? node : node.parentElement;
      if (element && flashPlaces.size < MOST_FLASH_PLACES) flashPlaces.add(element);
    }
    if (flashPlaces.size >= MOST_FLASH_PLACES) break;
  }
  if (wasIdle && flashPlaces.size) requestAnimationFrame(noteFlashes);
}

export function takeFlashes() {
  noteFlashes();
  const texts = [...flashed];
  flashed.clear();
  return texts;
}

export function forgetFlashes() {
  for (const group of [flashPlaces, flashing, flashed]) group.clear();
}
