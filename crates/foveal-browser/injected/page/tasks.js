// Tells the timers and requests that an action has started from those of the page's own loops.

import { addEventListener, apply, intercept, onMessage } from "./intercept.js";

const FRAME_MS = 16;
/** A timer like one that has kept firing until this recently is the same poll going round again. */
const POLL_MEMORY_MS = 1500;
const SHORTEST_POLL_MS = 50;
const SOCKET_REPLY_TIMEOUT_MS = 600;
/** The events that follow input, and that are not UI events. */
const INPUT_EVENTS = new Set(["input", "change", "submit", "paste", "toggle"]);

const { queueMicrotask } = window;
const { postMessage } = MessagePort.prototype;
const sourceOf = Function.prototype.toString;
const now = performance.now.bind(performance);

/**
 * @typedef {object} Task
 * @property {string} signature Tells a task that has rescheduled itself from a new one.
 * @property {number} delay
 * @property {number} round How often its chain has gone round.
 * @property {number} action The action whose work it is, or 0.
 */

/** The page's load is action 1. */
let action = 1;
export let acting = true;
/** @type {Task | null} */
let running = null;
/** The current action's tasks, by timer id; frame ids are negated. @type {Map<number, Task>} */
const pending = new Map();
/** The ids of the callbacks that wait for a frame, whoever has asked for them. @type {Set<number>} */
export const requestedFrames = new Set();
/** @type {Map<string, { runs: number, at: number }>} */
const backgroundRuns = new Map();
/** @type {Map<string, number>} */
const rounds = new Map();
/** How many responses and bodies the action is waiting for. */
let awaitedAnswers = 0;
/** Until when a message on a socket may be the answer to one that the action sent. */
let answerDueBy = 0;
/** Schedulers such as React's go on with their work through a message channel. */
let hasPostedWork = false;
/** A frame may come before the tasks that are queued. A message of our own, queued behind them, tells when they have run. */
const markers = new MessageChannel();
let queuedMarkers = 0;
markers.port1.onmessage = () => queuedMarkers--;

function queueMarker() {
  queuedMarkers++;
  apply(postMessage, markers.port2, [null]);
}

function notePostedWork() {
  if (!isWork("postMessage")) return;
  hasPostedWork = true;
  queueMarker();
}

/** @param {string} signature */
function recentRuns(signature) {
  const past = backgroundRuns.get(signature);
  return past && now() - past.at <= POLL_MEMORY_MS ? past.runs : 0;
}

/** @param {string} signature */
function isWork(signature) {
  if (!acting) return false;
  if (running) return running.action === action;
  return isHandlingInput() || recentRuns(signature) < 2;
}

function isHandlingInput() {
  return window.event instanceof UIEvent || INPUT_EVENTS.has(window.event?.type ?? "");
}

/** Whether the running code certainly answers the action's input: it is a listener, or a timer that is no loop. */
function isCausedByInput() {
  return acting && action > 1 && (running ? running.action === action && running.round < 3 : isHandlingInput());
}

/** Counts an answer as awaited, and returns the function to call when it has come. */
function awaitAnswer() {
  const startedIn = action;
  awaitedAnswers++;
  return () => void (acting && startedIn === action && awaitedAnswers--);
}

/**
 * @param {Task} task
 * @param {() => unknown} callback
 */
function run(task, callback) {
  const isCurrent = acting && task.action === action;
  if (isCurrent) rounds.set(task.signature, ++task.round);
  if ((!isCurrent || action === 1) && task.delay >= SHORTEST_POLL_MS) {
    if (backgroundRuns.size > 500) backgroundRuns.clear();
    backgroundRuns.set(task.signature, { runs: recentRuns(task.signature) + 1, at: now() });
  }
  running = task;
  try {
    return callback();
  } finally {
    // What awaited this task goes on in microtasks, and belongs to it too.
    queueMicrotask(() => queueMicrotask(() => queueMicrotask(() => (running = null))));
  }
}

/**
 * @param {string} start
 * @param {string} cancel
 * @param {1 | -1} sign
 */
function trackTasks(start, cancel, sign) {
  intercept(window, start, (native, self, args) => {
    const [callback, wait, ...rest] = args;
    if (typeof callback !== "function") return apply(native, self, args);
    const delay = sign < 0 ? FRAME_MS : Number(wait) || 0;
    const signature = `${start} ${delay} ${apply(sourceOf, callback, []).length}`;
    const task = { signature, delay, round: rounds.get(signature) ?? 0, action: isWork(signature) ? action : 0 };
    /**
     * @this {unknown}
     * @param {unknown[]} given
     */
    function tracked(...given) {
      if (start !== "setInterval") pending.delete(sign * id);
      if (sign < 0) requestedFrames.delete(id);
      const outcome = run(task, () => apply(callback, this, given));
      // The timer may have posted a message to the window, which is seen only when it arrives.
      if (sign > 0 && isCausedByInput()) queueMarker();
      return outcome;
    }
    const id = /** @type {number} */ (apply(native, self, [tracked, wait, ...rest]));
    if (sign < 0) requestedFrames.add(id);
    const isPageClock = action === 1 && start === "setInterval";
    if (task.action && !isPageClock) pending.set(sign * id, task);
    return id;
  });
  intercept(window, cancel, (native, self, args) => {
    pending.delete(sign * args[0]);
    if (sign < 0) requestedFrames.delete(args[0]);
    return apply(native, self, args);
  });
}

trackTasks("setTimeout", "clearTimeout", 1);
trackTasks("setInterval", "clearInterval", 1);
trackTasks("requestAnimationFrame", "cancelAnimationFrame", -1);

/** @type {(native: Function, self: any, args: any[]) => any} */
function postWork(native, self, args) {
  const outcome = apply(native, self, args);
  notePostedWork();
  return outcome;
}

intercept(MessagePort.prototype, "postMessage", postWork);
for (const name of ["postTask", "yield"]) intercept(/** @type {any} */ (window).Scheduler?.prototype, name, postWork);
window.addEventListener("message", (event) => event.source === window && notePostedWork(), true);

intercept(WebSocket.prototype, "send", (native, self, args) => {
  if (isWork("send") && action > 1) {
    answerDueBy = now() + SOCKET_REPLY_TIMEOUT_MS;
    apply(addEventListener, self, ["message", () => (answerDueBy = 0), { once: true }]);
  }
  return apply(native, self, args);
});

for (const reader of ["json", "text", "blob", "arrayBuffer"]) {
  intercept(Response.prototype, reader, (native, self, args) => {
    const body = apply(native, self, args);
    return acting ? body.finally(awaitAnswer()) : body;
  });
}

// Rust judges a request by its address, and so cannot tell these from a poll of the same one.
intercept(window, "fetch", (native, self, args) => {
  const response = apply(native, self, args);
  return isCausedByInput() ? response.finally(awaitAnswer()) : response;
});

intercept(XMLHttpRequest.prototype, "send", (native, self, args) => {
  apply(native, self, args);
  if (isCausedByInput() && self.readyState === XMLHttpRequest.OPENED)
    apply(addEventListener, self, ["loadend", awaitAnswer(), { once: true }]);
});

// The page changes only once the browser has taken a picture of its old state.
intercept(Document.prototype, "startViewTransition", (native, self, args) => {
  const transition = apply(native, self, args);
  const done = acting && awaitAnswer();
  if (done) transition.ready.then(done, done);
  return transition;
});

/**
 * A loop is work only while it keeps changing the page; one that the load started never is.
 * @param {number} longest
 * @param {number} quietFor
 */
function isBusy(longest, quietFor) {
  const hadPosted = hasPostedWork;
  hasPostedWork = false;
  if ((hadPosted || queuedMarkers > 0) && quietFor < 30 * FRAME_MS) return true;
  for (const task of pending.values()) {
    const stillChanging = action > 1 && quietFor < Math.max(2 * task.delay, 6 * FRAME_MS);
    if (task.delay <= longest && (task.round < 2 || stillChanging)) return true;
  }
  return awaitedAnswers > 0 || now() < answerDueBy;
}

/** @param {boolean} isActing */
function setActing(isActing) {
  acting = isActing;
  if (acting) action++;
  pending.clear();
  rounds.clear();
  awaitedAnswers = 0;
  hasPostedWork = false;
}

onMessage("busy", isBusy);
onMessage("begin", () => setActing(true));
onMessage("end", () => setActing(false));
