// The parent's end of the two ports to one run of an applet: one for calls, and one that tells of real clicks.

import { sleep } from "../sleep.js";

/** How long a click is good for, not counting time spent on the camera. */
const CLICK_LIFE_MS = 10_000;
/** The browser reports user activation separately from the port, and may do so later. */
const ACTIVATION_TRIES = 25;
const RETRY_MS = 20;

async function isUserActive() {
  for (let tries = 0; tries < ACTIVATION_TRIES && !navigator.userActivation?.isActive; tries++) {
    await sleep(RETRY_MS);
  }
  return Boolean(navigator.userActivation?.isActive);
}

export class Bridge {
  #calls;
  #clicks;
  /** @type {Map<number, { resolve: (value: any) => void, reject: (error: Error) => void }>} */
  #waiting = new Map();
  #count = 0;
  #closing = new AbortController();
  /** The click that no prompt has used. @type {{ isReal: Promise<boolean>, at: number } | null} */
  #click = null;
  #lastPress = "";

  /**
   * @param {readonly MessagePort[]} ports
   * @param {(name: string, args: any[]) => Promise<unknown>} answer Gets what the applet sent, which may be anything.
   */
  constructor([calls, clicks], answer) {
    this.#calls = calls;
    this.#clicks = clicks;
    clicks.onmessage = ({ data }) => this.#pressed(data);
    calls.onmessage = async ({ data }) => {
      if (typeof data?.name !== "string") return this.#settle(data);
      const outcome = await answer(data.name, Array.isArray(data.args) ? data.args : []).then(
        (value) => ({ value }),
        (error) => ({ error: { name: error?.name, message: String(error?.message ?? error), reply: error?.reply } }),
      );
      if (data.id) calls.postMessage({ id: data.id, ...outcome });
    };
  }

  get signal() {
    return this.#closing.signal;
  }

  /**
   * @param {string} name
   * @param {unknown[]} args
   * @returns {Promise<any>}
   */
  ask(name, ...args) {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      this.#waiting.set(++this.#count, { resolve, reject });
      this.#calls.postMessage({ id: this.#count, name, args });
    });
  }

  /** @param {any} data */
  #settle(data) {
    const waiting = this.#waiting.get(data?.id);
    this.#waiting.delete(data?.id);
    if (data?.error) waiting?.reject(new Error(String(data.error.message)));
    else waiting?.resolve(data.value);
  }

  /** @param {string} press `down`, `up` or `key`, and its number. */
  #pressed(press) {
    const [kind, number] = press.split(" ");
    // The end of a long drag renews its click, unless that is spent.
    if (kind === "up" && !(this.#click && number === this.#lastPress)) return;
    this.#lastPress = number;
    this.#click = { isReal: isUserActive(), at: performance.now() };
  }

  /**
   * Whether a real click was there to be used. There is none afterwards.
   * @param {unknown} presses How many the frame had seen. It only says how long to wait for the other port.
   */
  async spendClick(presses) {
    for (let tries = 0; tries < ACTIVATION_TRIES && Number(presses) > Number(this.#lastPress); tries++) {
      await sleep(RETRY_MS);
    }
    const click = this.#click;
    this.#click = null;
    return click !== null && performance.now() - click.at < CLICK_LIFE_MS && click.isReal;
  }

  /**
   * A click does not age while the user is being asked something.
   * @template T
   * @param {Promise<T>} work
   */
  async keepingClick(work) {
    const start = performance.now();
    try {
      return await work;
    } finally {
      if (this.#click) this.#click.at += performance.now() - Math.max(start, this.#click.at);
    }
  }

  close() {
    this.#closing.abort(new Error("The applet was unloaded."));
    this.#click = null;
    for (const port of [this.#calls, this.#clicks]) {
      port.onmessage = null;
      port.close();
    }
    for (const { reject } of this.#waiting.values()) reject(this.signal.reason);
  }
}
