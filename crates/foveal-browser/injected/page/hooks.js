// The only script that runs in the page's own world. It learns what no other world can see: closed shadow roots,
// which elements listen to the pointer, which canvases the GPU draws, and which timers an action has started.
// It also keeps the page from opening the print dialog.

const CHANNEL_EVENT = "foveal-channel";
const POINTER_EVENTS = new Set([
  "click",
  "dblclick",
  "contextmenu",
  "mousedown",
  "mouseup",
  "pointerdown",
  "pointerup",
]);
/** `src/cdp/events.rs` looks for this message. */
const PRINT_MESSAGE = "foveal: the page asked to print";
const FRAME_MS = 16;
/** A timer like one that has kept firing until this recently is the same poll going round again. */
const POLL_MEMORY_MS = 1500;
const SHORTEST_POLL_MS = 50;
const SOCKET_REPLY_TIMEOUT_MS = 600;

const { apply } = Reflect;
const { addEventListener, dispatchEvent } = EventTarget.prototype;
const { debug } = console;
const { parse } = JSON;
const { Event, FocusEvent, SubmitEvent, queueMicrotask } = window;
const sourceOf = Function.prototype.toString;
const now = performance.now.bind(performance);

/** A detached element that both worlds hold, and that the page cannot reach. */
const channel = document.createElementNS("http://www.w3.org/1999/xhtml", "div");

/**
 * Wraps a native function in a proxy, so that it still looks native to the page.
 * @param {any} owner
 * @param {string} name
 * @param {(native: Function, self: any, args: any[]) => any} around
 */
function intercept(owner, name, around) {
  owner[name] = new Proxy(owner[name], { apply: around });
}

/** @param {unknown} target */
function reportListener(target) {
  // A submitter is the one node that an event carries across worlds and out of shadow trees as it is.
  if (target instanceof HTMLElement) {
    apply(dispatchEvent, channel, [new SubmitEvent("listener", { submitter: target })]);
  } else if (target instanceof SVGElement) {
    apply(dispatchEvent, channel, [new FocusEvent("listener", { relatedTarget: target })]);
  }
}

intercept(EventTarget.prototype, "addEventListener", (native, self, args) => {
  if (POINTER_EVENTS.has(args[0])) reportListener(self);
  return apply(native, self, args);
});
for (const prototype of [HTMLElement.prototype, SVGElement.prototype]) {
  for (const type of POINTER_EVENTS) {
    const property = Object.getOwnPropertyDescriptor(prototype, `on${type}`);
    if (!property?.set) continue;
    intercept(property, "set", (native, self, args) => {
      if (args[0]) reportListener(self);
      return apply(native, self, args);
    });
    Object.defineProperty(prototype, `on${type}`, property);
  }
}

intercept(Element.prototype, "attachShadow", (native, self, args) => {
  const root = apply(native, self, args);
  if (root.mode === "closed") {
    // An event cannot carry the root itself, only something in it. Nothing observes it yet.
    const inside = root.appendChild(channel.cloneNode());
    apply(dispatchEvent, channel, [new SubmitEvent("shadow", { submitter: inside })]);
    inside.remove();
  }
  return root;
});

intercept(HTMLCanvasElement.prototype, "getContext", (native, self, args) => {
  const context = apply(native, self, args);
  if (context && args[0] !== "2d") apply(dispatchEvent, channel, [new SubmitEvent("gpu", { submitter: self })]);
  return context;
});

let isPrinting = false;

/**
 * Stands in for the print dialog, which stops the page until a person closes it. The page gets the events of a
 * dialog that was cancelled.
 * @param {Window} view
 */
function dismissPrinting(view) {
  if (isPrinting) return;
  // The console reaches Rust from any document, even from a popup that is written, printed and closed in one go.
  debug(PRINT_MESSAGE);
  const fireEvents = () => {
    isPrinting = true;
    for (const type of ["beforeprint", "afterprint"]) apply(dispatchEvent, view, [new Event(type)]);
    isPrinting = false;
  };
  // The browser, too, puts printing off until the page has loaded.
  if (view.document.readyState === "complete") fireEvents();
  else apply(addEventListener, view, ["load", fireEvents, { once: true }]);
}

intercept(window, "print", (_native, self) => dismissPrinting(self ?? window));
intercept(Document.prototype, "execCommand", (native, self, args) => {
  if (`${args[0]}`.toLowerCase() !== "print") return apply(native, self, args);
  if (self.defaultView) dismissPrinting(self.defaultView);
  return true;
});

/**
 * @typedef {object} Task
 * @property {string} signature Tells a task that has rescheduled itself from a new one.
 * @property {number} delay
 * @property {number} round How often its chain has gone round.
 * @property {number} action The action whose work it is, or 0.
 */

/** The page's load is action 1. */
let action = 1;
let acting = true;
/** @type {Task | null} */
let running = null;
/** The current action's tasks, by timer id; frame ids are negated. @type {Map<number, Task>} */
const pending = new Map();
/** @type {Map<string, { runs: number, at: number }>} */
const backgroundRuns = new Map();
/** @type {Map<string, number>} */
const rounds = new Map();
let bodiesBeingRead = 0;
/** Until when a message on a socket may be the answer to one that the action sent. */
let answerDueBy = 0;
/** Schedulers such as React's go on with their work through a message channel. */
let hasPostedWork = false;

/** @param {string} signature */
function recentRuns(signature) {
  const past = backgroundRuns.get(signature);
  return past && now() - past.at <= POLL_MEMORY_MS ? past.runs : 0;
}

/** @param {string} signature */
function isWork(signature) {
  if (!acting) return false;
  if (running) return running.action === action;
  const answersInput = window.event instanceof UIEvent;
  return answersInput || recentRuns(signature) < 2;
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
      return run(task, () => apply(callback, this, given));
    }
    const id = /** @type {number} */ (apply(native, self, [tracked, wait, ...rest]));
    const isPageClock = action === 1 && start === "setInterval";
    if (task.action && !isPageClock) pending.set(sign * id, task);
    return id;
  });
  intercept(window, cancel, (native, self, args) => {
    pending.delete(sign * args[0]);
    return apply(native, self, args);
  });
}

trackTasks("setTimeout", "clearTimeout", 1);
trackTasks("setInterval", "clearInterval", 1);
trackTasks("requestAnimationFrame", "cancelAnimationFrame", -1);

intercept(MessagePort.prototype, "postMessage", (native, self, args) => {
  hasPostedWork ||= isWork("postMessage");
  return apply(native, self, args);
});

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
    if (!acting) return body;
    const startedIn = action;
    bodiesBeingRead++;
    return body.finally(() => startedIn === action && bodiesBeingRead--);
  });
}

/**
 * A loop is work only while it keeps changing the page; one that the load started never is.
 * @param {number} longest
 * @param {number} quietFor
 */
function isBusy(longest, quietFor) {
  const hadPosted = hasPostedWork;
  hasPostedWork = false;
  if (hadPosted && quietFor < 30 * FRAME_MS) return true;
  for (const task of pending.values()) {
    const stillChanging = action > 1 && quietFor < Math.max(2 * task.delay, 6 * FRAME_MS);
    if (task.delay <= longest && (task.round < 2 || stillChanging)) return true;
  }
  return bodiesBeingRead > 0 || now() < answerDueBy;
}

apply(addEventListener, channel, [
  "ask",
  (/** @type {CustomEvent<string>} */ event) => {
    const [question, longest, quietFor] = parse(event.detail);
    if (question === "busy") {
      // The answer is whether the event was cancelled.
      if (isBusy(longest, quietFor)) event.preventDefault();
      return;
    }
    acting = question === "begin";
    if (acting) action++;
    pending.clear();
    rounds.clear();
    bodiesBeingRead = 0;
    hasPostedWork = false;
  },
]);

// Either world may start first.
const handOver = () => window.dispatchEvent(new SubmitEvent(CHANNEL_EVENT, { submitter: channel }));
window.addEventListener(`${CHANNEL_EVENT}-wanted`, handOver, { once: true });
handOver();
