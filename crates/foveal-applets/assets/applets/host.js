// Runs one applet at a time in a sandboxed frame, and answers its calls. The chat and the headless page both use it.

import { get, post } from "../requests.js";
import { sleep } from "../sleep.js";
import { Bridge } from "./bridge.js";
import { takeFrame } from "./camera.js";
import { Heartbeat } from "./heartbeat.js";
import { SavedState } from "./saved-state.js";

/**
 * @typedef {{ kind: "submit" | "ask", slug: string, prompt: string, imageData?: string, isClicked: boolean }} Prompt
 * @typedef {{ slug: string, level: "error" | "warn" | "log", text: string, where: string }} Line
 * @typedef {{ slug: string, name: string, description: string, built_in: boolean, has_test: boolean }} Summary
 * @typedef {Summary & { frame: string }} Loaded `frame` is the URL of its document, which holds no key.
 * @typedef {object} Hooks
 * @property {(prompt: Prompt) => Promise<string>} onPrompt A rejection is passed on to the applet.
 * @property {(appletName: string) => Promise<boolean>} confirmCamera
 * @property {(line: Line) => void} [onConsole]
 * @property {(hasOne: boolean) => void} [onConflict] Whether a save was refused because another tab had saved.
 * @property {boolean} [isWatched] A user is there, to aim the camera and to be told of an applet that hangs.
 */

const LARGEST_STATE = 1 << 20;
const LONGEST_LINE = 1000;
const MOST_LINES_WAITING = 200;
/** An applet that leaves its frame more often than this is not started again. */
const MOST_RESTARTS = 3;
const RESTART_MEMORY_MS = 5000;
const LONGEST_START_MS = 3000;

/** @param {string} slug */
const pathOf = (slug) => `/api/applets/${encodeURIComponent(slug)}`;

export class AppletHost {
  #container;
  #hooks;
  /** @type {HTMLElement | null} */
  #shown = null;
  /** @type {Bridge | null} */
  #bridge = null;
  /** @type {Summary | null} */
  #applet = null;
  /** @type {SavedState | null} */
  #state = null;
  #run = new AbortController();
  /** @type {Promise<unknown>} */
  #ready = Promise.resolve();
  /** Writes and reads take turns, so that the last state saved is the one kept. @type {Promise<unknown>} */
  #turn = Promise.resolve();
  /** @type {Line[]} */
  #lines = [];
  /** @type {number[]} */
  #exits = [];
  /** @type {Promise<string> | null} */
  #camera = null;
  /** @type {Heartbeat | null} */
  #heartbeat = null;

  /**
   * @param {HTMLElement} container The frame fills it.
   * @param {Hooks} hooks
   */
  constructor(container, hooks) {
    this.#container = container;
    this.#hooks = hooks;
    document.addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI }) => {
      if (effectiveDirective === "frame-src") this.#log("error", `The applet may not navigate to ${blockedURI}`);
    });
  }

  /** The slug of the applet that is loaded. */
  get slug() {
    return this.#applet?.slug ?? null;
  }

  /**
   * Resolves once its frame is in the page, without waiting for an applet that may spin. It rejects if the applet is
   * missing or broken.
   * @param {string} slug
   * @returns {Promise<Summary>}
   */
  load(slug) {
    this.unload();
    const { signal } = this.#run;
    const loading = this.#inTurn(() => get(pathOf(slug))).then((applet) => {
      if (signal.aborted) return applet;
      const onConflict = (/** @type {boolean} */ hasOne) => state === this.#state && this.#hooks.onConflict?.(hasOne);
      const state = new SavedState(`${pathOf(slug)}/state`, applet.state_version, onConflict);
      this.#state = state;
      this.#start(applet);
      sleep(LONGEST_START_MS).then(() => signal.aborted || this.#bridge || this.#startAgain(applet));
      return applet;
    });
    this.#ready = loading.catch(() => {});
    return loading;
  }

  unload() {
    this.#stop();
    [this.#applet, this.#state, this.#exits] = [null, null, []];
  }

  /** @returns {Promise<string>} A PNG of the applet's live state, as a data URL. */
  async capture() {
    const picture = await this.ask("capture");
    if (typeof picture !== "string" || !picture.startsWith("data:image/png;base64,")) {
      throw new Error("The applet gave no picture.");
    }
    return picture;
  }

  /**
   * Calls the frame's runtime, once the applet has loaded.
   * @param {string} name
   * @param {unknown[]} args
   */
  async ask(name, ...args) {
    for (let awaited; awaited !== this.#ready;) await (awaited = this.#ready);
    if (!this.#bridge) throw new Error("No applet is running.");
    return this.#bridge.ask(name, ...args);
  }

  /** Saves the state that a conflict kept from being saved. */
  overwriteState() {
    const state = this.#state;
    return this.#inTurn(async () => state?.overwrite());
  }

  /** Resolves when the server has the state and the console lines so far. */
  async flush() {
    await this.#turn;
  }

  #stop() {
    this.#run.abort();
    this.#run = new AbortController();
    this.#bridge?.close();
    this.#shown?.remove();
    const processEnded = this.#heartbeat?.processEnded();
    this.#inTurn(async () => processEnded);
    this.#heartbeat = null;
    [this.#bridge, this.#shown] = [null, null];
  }

  /** @param {Loaded} applet */
  #start(applet) {
    const { signal } = this.#run;
    const frame = document.createElement("iframe");
    frame.setAttribute("sandbox", "allow-scripts allow-forms");
    Object.assign(frame, { title: applet.name, allow: "clipboard-write *", src: applet.frame });
    Object.assign(frame.style, { display: "block", width: "100%", height: "100%", border: "0", background: "#fff" });
    [this.#applet, this.#shown, this.#heartbeat] = [applet, frame, new Heartbeat()];
    this.#ready = new Promise((resolve) => {
      signal.addEventListener("abort", resolve);
      // The runtime posts before the applet can, so only the first message counts.
      const greet = (/** @type {MessageEvent} */ { source, data, ports }) => {
        if (source !== frame.contentWindow) return;
        removeEventListener("message", greet);
        /** @type {Bridge} */
        const bridge = new Bridge(ports, async (name, args) => {
          if (name === "loaded") return resolve(null);
          if (name === "leaving") return this.#onLeft(applet, signal);
          return this.#answer(applet, bridge, data.permissions, name, args);
        });
        this.#bridge = bridge;
        this.#heartbeat?.follow(bridge);
      };
      addEventListener("message", greet, { signal });
    });
    const logHang = () => this.#log("error", "The applet is not responding. It may be in an endless loop.");
    if (this.#hooks.isWatched) this.#heartbeat.untilHung(signal).then((isHung) => isHung && logHang());
    let loads = 0;
    frame.addEventListener("load", () => ++loads > 1 && this.#onLeft(applet, signal));
    this.#container.append(frame);
  }

  /**
   * Restarts a frame that never connected: it was put in the process of an applet that had just hung.
   * @param {Loaded} applet
   */
  #startAgain(applet) {
    this.#stop();
    const { signal } = this.#run;
    this.#ready = this.#inTurn(async () => signal.aborted || this.#start(applet));
  }

  /**
   * Whatever is in the frame now is not the applet. Its ports are cut, and the applet starts afresh.
   * @param {Loaded} applet
   * @param {AbortSignal} run
   */
  #onLeft(applet, run) {
    if (run.aborted) return;
    this.#stop();
    const now = performance.now();
    this.#exits = [...this.#exits.filter((at) => now - at < RESTART_MEMORY_MS), now];
    if (this.#exits.length <= MOST_RESTARTS) {
      this.#log("warn", "The applet reloaded or left its frame, and was started again");
      return this.#start(applet);
    }
    const text = "The applet keeps leaving its frame, and was stopped.";
    this.#log("error", text);
    this.#shown = Object.assign(document.createElement("p"), { textContent: text, role: "alert" });
    this.#shown.style.padding = "1rem";
    this.#container.append(this.#shown);
  }

  /**
   * @param {Summary} applet
   * @param {Bridge} bridge
   * @param {string[]} permissions
   * @param {string} name
   * @param {any[]} args
   */
  async #answer({ slug, name: appletName }, bridge, permissions, name, [first, second, third]) {
    const [{ signal }, state] = [bridge, this.#state];
    switch (name) {
      case "console":
        return this.#log(first, second, third);
      case "submit":
      case "ask": {
        const [prompt, imageData] = checkPrompt(first, second);
        const isClicked = await bridge.spendClick(third);
        signal.throwIfAborted();
        return this.#hooks.onPrompt({ kind: name, slug, prompt, imageData, isClicked });
      }
      case "captureCamera":
        return bridge.keepingClick(this.#useCamera(appletName, signal));
      case "saveState":
        if (new Blob([first]).size > LARGEST_STATE) throw new Error("The state is over 1 MB as JSON. Save less.");
        return this.#inTurn(async () => state?.save(first));
      case "loadState":
        return this.#inTurn(async () => state?.load());
    }
    switch (permissions.includes(name) && name) {
      case "listApplets":
        return (await get("/api/applets")).applets;
      case "testApplet":
        return post(`${pathOf(first)}/test`, second ?? {}, { signal });
      case "recognizeText":
        return post("/api/applet-ocr", { picture: first }, { signal });
      case "diffPictures":
        return post("/api/applet-diff", { before: first, after: second, threshold: third }, { signal });
    }
    throw new Error(`This applet may not call ${name}.`);
  }

  /**
   * @param {string} appletName
   * @param {AbortSignal} signal
   */
  async #useCamera(appletName, signal) {
    if (this.#camera) throw new Error("The camera has been asked for already. Wait for that picture.");
    this.#camera = this.#hooks.confirmCamera(appletName).then((isAllowed) => {
      signal.throwIfAborted();
      if (isAllowed) return takeFrame(Boolean(this.#hooks.isWatched));
      throw Object.assign(new Error("The user refused permission to use the camera."), { name: "NotAllowedError" });
    });
    return this.#camera.finally(() => (this.#camera = null));
  }

  /**
   * @param {unknown} level
   * @param {unknown} text
   * @param {unknown} [where]
   */
  #log(level, text, where = "") {
    const slug = this.slug;
    if (!slug || this.#lines.length >= MOST_LINES_WAITING * (level === "error" ? 2 : 1)) return;
    const cut = (/** @type {unknown} */ value) => String(value).slice(0, LONGEST_LINE).toWellFormed();
    /** @type {Line} */
    const line = {
      slug,
      level: level === "error" || level === "warn" ? level : "log",
      text: cut(text),
      where: cut(where),
    };
    if (this.#lines.push(line) === 1) {
      this.#inTurn(() => post(`${pathOf(slug)}/console`, this.#lines.splice(0))).catch(() => {});
    }
    this.#hooks.onConsole?.(line);
  }

  /** @param {() => Promise<any>} work */
  #inTurn(work) {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }
}

/**
 * @param {unknown} prompt
 * @param {unknown} imageData
 * @returns {[string, string | undefined]}
 */
function checkPrompt(prompt, imageData) {
  if (typeof prompt !== "string" || !(prompt.trim() || imageData)) {
    throw new TypeError("A prompt must be a string with some text in it.");
  }
  if (imageData && typeof imageData !== "string") {
    throw new TypeError("imageData must be a data URL, as captureApplet() and canvas.toDataURL() give.");
  }
  return [prompt.toWellFormed(), imageData ? String(imageData) : undefined];
}
