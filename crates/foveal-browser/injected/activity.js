// Watches mutations, scrolling and animations, and decides when those that an action caused have ended.

import { forgetTransientMessages, watchForTransientMessages } from "./transient-messages.js";
import { noteElementChange, noteMutations, setHadInput } from "./cache-deps.js";
import { focusedElement } from "./flat-tree.js";
import { askHooks } from "./hooks-channel.js";
import { awaitsFrame, forgetFrameWork, noteAddedWork } from "./next-frame.js";
import { currentNodes, reportedId } from "./registry.js";
import { ENTRY_EDITOR } from "./walk/node.js";

/** Hidden and throttled frames get no animation frames, so a timer stands in. */
const FRAME_FALLBACK_MS = window === top ? 250 : 100;
const FRAME_MS = 1000 / 60;
/** A change is recent for this long, and on a busy machine until a few frames have passed too. */
const RECENT_MS = 100;
const RECENT_FRAMES = 3;
/** The limit for a document that gets no frames. */
const LONGEST_RECENT_MS = 1000;
const SHORTEST_BLINK_MS = 400;
/** A node that changes this often with no action behind it is a clock or a ticker, until it pauses. */
const NOISY_AFTER = 3;
const NOISE_PAUSE_MS = 400;
const COLOUR_ONLY =
  /color|background|shadow|outline|fill|stroke|decoration|filter|^(offset|computedOffset|easing|composite)$/i;

/** The document, and the shadow roots that a walk has found. @type {Set<Document | ShadowRoot>} */
export const roots = new Set();
/** @type {Set<Element>} */
const scrolledElements = new Set();
/** @type {WeakMap<Node, { count: number, at: number }>} */
const idleChanges = new WeakMap();
/** What has changed since the last frame of a settle. @type {Set<Node>} */
const changedNodes = new Set();
/** @type {WeakSet<Animation>} */
let earlierAnimations = new WeakSet();
/** @type {Set<() => void>} */
const changeWaiters = new Set();
let isPageLoad = true;
let isActing = true;
let lastChange = -Infinity;
let recentFramesLeft = 0;
let lastActionChange = -Infinity;
let lastSettled = -Infinity;
export let revision = 0;
export let changesByPresses = 0;

/** False in a sandbox that forbids scripts, where no listener or timer ever runs. */
export const canRunScripts = (() => {
  const probe = new EventTarget();
  probe.addEventListener("probe", (event) => event.preventDefault());
  return !probe.dispatchEvent(new Event("probe", { cancelable: true }));
})();

/** @param {Node} node */
function recentIdleChanges(node) {
  const past = idleChanges.get(node);
  return past && performance.now() - past.at < NOISE_PAUSE_MS ? past.count : 0;
}

function countFrame() {
  recentFramesLeft = lastChange > lastSettled ? recentFramesLeft - 1 : 0;
  if (recentFramesLeft) requestAnimationFrame(countFrame);
}

function markAsChanged() {
  if (!recentFramesLeft) requestAnimationFrame(countFrame);
  recentFramesLeft = RECENT_FRAMES;
  lastChange = performance.now();
}

/** @param {Iterable<Node>} nodes */
function noteChange(nodes) {
  markAsChanged();
  // An observer runs right after the listener that made the change, while its event is still the current one.
  if (window.event?.type === "pointerdown" || window.event?.type === "mousedown") changesByPresses++;
  for (const node of nodes) {
    const count = recentIdleChanges(node);
    if (!isActing || count >= NOISY_AFTER) {
      idleChanges.set(node, { count: count + 1, at: lastChange });
    } else {
      if (changedNodes.size < 1000) changedNodes.add(node);
      lastActionChange = lastChange;
      revision++;
    }
  }
  for (const wake of changeWaiters) wake();
}

const observer = new MutationObserver((records) => {
  noteMutations(records);
  noteChange(new Set(records.map((record) => record.target)));
  if (!isActing || isPageLoad) return;
  watchForTransientMessages(records);
  noteAddedWork(records);
});

/** @param {Event} event */
function noteScroll({ target }) {
  // What is anchored to scrolled content follows it only in this frame.
  noteElementChange("edited", target);
  if (target instanceof Element) scrolledElements.add(target);
  markAsChanged();
  if (isActing && target instanceof Node) changedNodes.add(target);
}

/** These change a picture's size, a field's value or a popover, with no mutation. @param {Event} event */
function noteEdit({ target }) {
  noteElementChange("edited", target);
}

/** @param {Document | ShadowRoot} root */
export function watchRoot(root) {
  // The listeners are added every time, since `document.open` drops them.
  for (const type of ["load", "error", "resize", "input", "beforetoggle"]) root.addEventListener(type, noteEdit, true);
  root.addEventListener("scroll", noteScroll, { capture: true, passive: true });
  if (roots.has(root)) return;
  roots.add(root);
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

watchRoot(document);

/** The fields that failed validation during this action. @type {Set<HTMLInputElement>} */
export const invalidFields = new Set();
window.addEventListener("invalid", (event) => invalidFields.add(/** @type {HTMLInputElement} */ (event.target)), true);

/** A download begins in the browser some time after the page has asked for it. */
let downloadsAskedFor = 0;
/** @type {any} */ (window).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
  if (event.downloadRequest !== null) downloadsAskedFor++;
});

export function takeDownloadCount() {
  const count = downloadsAskedFor;
  downloadsAskedFor = 0;
  return count;
}

export function forgetDetached() {
  for (const group of [roots, scrolledElements]) {
    for (const node of group) if (!node.isConnected) /** @type {Set<Node>} */ (group).delete(node);
  }
}

/** Returns a string that changes with any scroll, of the page or of a box in it. */
export function scrollStamp() {
  const moved = [...scrolledElements].filter((box) => box.scrollLeft || box.scrollTop);
  return [scrollX, scrollY, ...moved.flatMap((box) => [box.scrollLeft, box.scrollTop])].join();
}

/** @returns {Promise<void>} */
export function nextFrame() {
  return new Promise((resolve) => {
    if (!canRunScripts) return resolve();
    requestAnimationFrame(() => resolve());
    setTimeout(resolve, FRAME_FALLBACK_MS);
  });
}

/** Waits for a frame that is at least half a frame away. A busy browser may draw two at almost the same moment. */
export async function nextDistinctFrame() {
  if (canRunScripts) await new Promise((resolve) => setTimeout(resolve, FRAME_MS / 2));
  await nextFrame();
}

/** Resolves once the tasks that are queued now have run. */
function nextTask() {
  return new Promise((resolve) => setTimeout(resolve));
}

const allAnimations = () => [...roots].flatMap((root) => root.getAnimations());

/** Returns the running animations that move, resize, show or hide something. */
export function movingAnimations() {
  return allAnimations().filter(({ playState, timeline, effect }) => {
    if (playState !== "running" || !(timeline instanceof DocumentTimeline) || !(effect instanceof KeyframeEffect))
      return false;
    return effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => !COLOUR_ONLY.test(key)));
  });
}

/** @param {Animation} animation */
export function targetOf(animation) {
  return /** @type {KeyframeEffect} */ (animation.effect).target;
}

/** @param {Animation} animation */
export function timeLeft(animation) {
  return Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
}

/** Whether the page has changed so lately that something may still be on the move. */
export function hasChangedRecently() {
  const limit = recentFramesLeft ? LONGEST_RECENT_MS : RECENT_MS;
  return lastChange > lastSettled && performance.now() - lastChange < limit;
}

export function beginAction() {
  earlierAnimations = new WeakSet(allAnimations());
  invalidFields.clear();
  setHadInput(true);
  forgetFrameWork();
  forgetTransientMessages();
  isPageLoad = false;
  isActing = true;
  lastActionChange = performance.now();
  changedNodes.clear();
  askHooks("begin");
}

export function endAction() {
  isActing = false;
  setHadInput(false);
  changedNodes.clear();
  askHooks("end");
}

/** @param {number} cap */
function isAnimating(cap) {
  return movingAnimations().some((animation) => {
    if (earlierAnimations.has(animation)) return false;
    const left = timeLeft(animation);
    // One that outlasts the wait and holds no text is a progress bar or a countdown.
    return left <= cap || (left !== Infinity && !isPageLoad && Boolean(targetOf(animation)?.textContent?.trim()));
  });
}

/** Whether an editor or a terminal has the focus. Each key restarts the timer that makes its caret blink. */
function drawsOwnCaret() {
  const focused = focusedElement();
  const node = focused && currentNodes.get(reportedId(focused) ?? -1);
  return Boolean(node && node.standIn !== node.element && (node.flags & ENTRY_EDITOR || node.subrole === "terminal"));
}

/**
 * Waits until the action's timers, animations and changes have ended.
 * @param {number} cap
 * @param {number} longestTimer
 * @param {boolean} maySkipFrame If the page has nothing to do in the next frame.
 * @returns {Promise<boolean>} False if they had not at the cap.
 */
export async function settle(cap, longestTimer, maySkipFrame) {
  const start = performance.now();
  // Changes that no known work explains get this long before they count as the page's own noise.
  const unexplainedLimit = isPageLoad ? 150 : 1000;
  let explainedUntil = start;
  let quietFrames = 0;
  const hasChanged = changedNodes.size > 0;
  for (let skipsFrame = maySkipFrame && canRunScripts && !isPageLoad; ; skipsFrame = false) {
    changedNodes.clear();
    await (skipsFrame ? nextTask() : nextFrame());
    if (!canRunScripts) return true;
    const time = performance.now();
    const longest = Math.min(longestTimer, isPageLoad ? 500 : drawsOwnCaret() ? SHORTEST_BLINK_MS : Infinity);
    // In frames as well, since on a busy machine a page does less in the same time.
    quietFrames = changedNodes.size || skipsFrame ? 0 : quietFrames + 1;
    const quietFor = Math.min(time - lastActionChange, quietFrames * FRAME_MS);
    if (askHooks("busy", longest, quietFor) || isAnimating(cap - (time - start))) {
      explainedUntil = time;
    } else if (!changedNodes.size && !(skipsFrame && awaitsFrame(hasChanged))) {
      if (lastChange <= lastActionChange) lastSettled = time;
      if (!skipsFrame) forgetFrameWork();
      return true;
    } else if (time - explainedUntil > unexplainedLimit) {
      for (const node of changedNodes) idleChanges.set(node, { count: NOISY_AFTER, at: time });
      return true;
    }
    if (time - start >= cap) return false;
  }
}

/**
 * Resolves on the frame after the next change, or after `longest`.
 * @param {number} longest
 */
export async function awaitChange(longest) {
  await new Promise((resolve) => {
    const wake = () => resolve(changeWaiters.delete(wake));
    changeWaiters.add(wake);
    setTimeout(wake, longest);
  });
  await nextFrame();
}
