// Records messages that an action shows and removes again before it has settled, since no read sees them.

import { flatClosest } from "./flat-tree.js";
import { currentVisibility } from "./visibility/visibility.js";
import { tidy } from "./walk/node.js";

const LONGEST_FLASH = 200;
/** Nobody can read a message that disappears sooner than this. */
const SHORTEST_FLASH_MS = 250;
/** How long a message gets to fade or slide in. */
const LONGEST_ENTRANCE_MS = 1000;
const MOST_FLASH_PLACES = 40;
const LIVE_REGION = "[role=alert], [role=status], [aria-live=polite], [aria-live=assertive], output";

/** Where the page has changed since the last frame. @type {Set<Element>} */
const flashPlaces = new Set();
/** What each place shows, and since when. @type {Map<Element, { text: string, since: number }>} */
const flashing = new Map();
/** The places whose text cannot be seen yet, and since when. @type {Map<Element, number>} */
const entering = new Map();
let isFlashCheckDue = false;
/** @type {Set<string>} */
const flashed = new Set();

/** @param {Element} element */
function messageIn(element) {
  const isShort = (element.textContent ?? "").length <= LONGEST_FLASH * 4;
  const text = element.isConnected && isShort ? tidy(currentVisibility().textIn(element)) : "";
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
    if (holder && !flashing.has(holder) && entering.size < MOST_FLASH_PLACES) entering.set(holder, time);
  }
  flashPlaces.clear();
  for (const [holder, since] of entering) {
    const text = messageIn(holder);
    if (text) flashing.set(holder, { text, since: time });
    const mayAppear = !text && time - since < LONGEST_ENTRANCE_MS && holder.checkVisibility() && holder.textContent;
    if (!mayAppear) entering.delete(holder);
  }
  if (entering.size) noteFlashesNextFrame();
}

function noteFlashesNextFrame() {
  if (isFlashCheckDue) return;
  isFlashCheckDue = true;
  requestAnimationFrame(() => {
    isFlashCheckDue = false;
    noteFlashes();
  });
}

/** @param {MutationRecord[]} records */
export function watchForFlashes(records) {
  for (const { target, addedNodes } of records) {
    for (const node of [target, ...addedNodes]) {
      const element = node instanceof Element ? node : node.parentElement;
      if (element && flashPlaces.size < MOST_FLASH_PLACES) flashPlaces.add(element);
    }
    if (flashPlaces.size >= MOST_FLASH_PLACES) break;
  }
  if (flashPlaces.size) noteFlashesNextFrame();
}

export function takeFlashes() {
  noteFlashes();
  const texts = [...flashed];
  flashed.clear();
  return texts;
}

export function forgetFlashes() {
  for (const group of [flashPlaces, entering, flashing, flashed]) group.clear();
}
