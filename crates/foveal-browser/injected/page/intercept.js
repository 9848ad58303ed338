// What the hooks share. The scripts of this folder are the only ones that run in the page's own world.

/** `src/cdp/events.rs` looks for console messages that begin with this. */
const REPORT_MARK = "foveal: report";

// The page may replace any of these later.
export const { apply } = Reflect;
export const { addEventListener, dispatchEvent } = EventTarget.prototype;
export const { Event, SubmitEvent } = window;
const { debug } = console;
const { parse } = JSON;

/** A detached element that both worlds hold, and that the page cannot reach. */
export const channel = document.createElementNS("http://www.w3.org/1999/xhtml", "div");

/**
 * Wraps a native function in a proxy, so that it still looks native to the page. One that is missing stays so.
 * @param {any} owner
 * @param {string} name
 * @param {(native: Function, self: any, args: any[]) => any} around
 */
export function intercept(owner, name, around) {
  if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: around });
}

/**
 * Like `intercept`, for a property's getter or setter.
 * @param {object} prototype
 * @param {string} name
 * @param {"get" | "set"} accessor
 * @param {(native: Function, self: any, args: any[]) => any} around
 */
export function interceptAccessor(prototype, name, accessor, around) {
  const property = Object.getOwnPropertyDescriptor(prototype, name);
  if (!property?.[accessor]) return;
  intercept(property, accessor, around);
  Object.defineProperty(prototype, name, property);
}

/**
 * Sends a fact to Rust. The console reaches it from any document, even from a popup that is closed at once.
 * @param {string} fact
 */
export function report(fact) {
  debug(REPORT_MARK, fact);
}

/**
 * Handles one kind of message from the isolated world. A handler answers yes by returning true.
 * @param {string} type
 * @param {(...args: any[]) => boolean | void} handle
 */
export function onMessage(type, handle) {
  apply(addEventListener, channel, [
    type,
    (/** @type {CustomEvent<string>} */ event) => handle(...parse(event.detail)) && event.preventDefault(),
  ]);
}
