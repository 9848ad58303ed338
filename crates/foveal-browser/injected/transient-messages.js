// Records messages that an action shows and removes again before it has settled, since no read sees them.

import { flatClosest } from "./flat-tree.js";
import { currentVisibility } from "./visibility/visibility.js";
import { tidy } from "./walk/node.js";

const LONGEST_MESSAGE = 200;
/** Nobody can read a message that disappears sooner than this. */
const SHORTEST_MESSAGE_MS = 250;
/** How long a message gets to fade or slide in. */
const LONGEST_ENTRANCE_MS = 1000;
const MOST_MESSAGE_PLACES = 40;
const LIVE_REGION = "[role=alert], [role=status], [aria-live=polite], [aria-live=assertive], output";

/** Where the page has changed since the last frame. @type {Set<Element>} */
const changedPlaces = new Set();
/** What each place shows, and since when. @type {Map<Element, { text: string, since: number }>} */
const shownMessages = new Map();
/** The places whose text cannot be seen yet, and since when. @type {Map<Element, number>} */
const enteringMessages = new Map();
let isMessageCheckDue = false;
/** @type {Set<string>} */
const removedMessages = new Set();

/** @param {Element} element */
function messageIn(element) {
  const isShort = (element.textContent ?? "").length <= LONGEST_MESSAGE * 4;
  const text = element.isConnected && isShort ? tidy(currentVisibility().textIn(element)) : "";
  return text.length <= LONGEST_MESSAGE ? text : "";
}

/** @param {Element} element */
function holdsMessages(element) {
  // A status bar with many buttons is a live region too, and changes all the time.
  if (element.matches(LIVE_REGION)) return element.querySelectorAll("a, button, [role=button]").length <= 3;
  return getComputedStyle(element).position === "fixed" && !element.querySelector("input, select, textarea, a, li");
}

function checkMessages() {
  const time = performance.now();
  for (const [element, { text, since }] of shownMessages) {
    if (messageIn(element) === text) continue;
    if (time - since >= SHORTEST_MESSAGE_MS) removedMessages.add(text);
    shownMessages.delete(element);
  }
  for (const place of changedPlaces) {
    const holder = place.isConnected ? (flatClosest(place, holdsMessages) ?? place.querySelector(LIVE_REGION)) : null;
    if (holder && !shownMessages.has(holder) && enteringMessages.size < MOST_MESSAGE_PLACES)
      enteringMessages.set(holder, time);
  }
  changedPlaces.clear();
  for (const [holder, since] of enteringMessages) {
    const text = messageIn(holder);
    if (text) shownMessages.set(holder, { text, since: time });
    const mayAppear = !text && time - since < LONGEST_ENTRANCE_MS && holder.checkVisibility() && holder.textContent;
    if (!mayAppear) enteringMessages.delete(holder);
  }
  if (enteringMessages.size) checkMessagesNextFrame();
}

function checkMessagesNextFrame() {
  if (isMessageCheckDue) return;
  isMessageCheckDue = true;
  requestAnimationFrame(() => {
    isMessageCheckDue = false;
    checkMessages();
  });
}

/** @param {MutationRecord[]} records */
export function watchForTransientMessages(records) {
  for (const { target, addedNodes } of records) {
    for (const node of [target, ...addedNodes]) {
      const element = node instanceof Element ? node : node.parentElement;
      if (element && changedPlaces.size < MOST_MESSAGE_PLACES) changedPlaces.add(element);
    }
    if (changedPlaces.size >= MOST_MESSAGE_PLACES) break;
  }
  if (changedPlaces.size) checkMessagesNextFrame();
}

export function takeTransientMessages() {
  checkMessages();
  const texts = [...removedMessages];
  removedMessages.clear();
  return texts;
}

export function forgetTransientMessages() {
  for (const group of [changedPlaces, enteringMessages, shownMessages, removedMessages]) group.clear();
}
