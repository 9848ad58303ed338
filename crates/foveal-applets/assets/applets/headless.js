// The page around an applet under test. It records prompts instead of sending them, and has a fake camera.

import { post } from "../requests.js";
import { sleep } from "../sleep.js";
import { AppletHost } from "./host.js";

const HEARTBEAT_MS = 250;
const LONGEST_PROMPT = 2000;
/** As in the chat, where the user is asked after these. */
const AUTOMATIC_PROMPTS = 5;

let automatic = 0;
/** @type {Promise<unknown>} */
let recorded = Promise.resolve();

const host = new AppletHost(document.documentElement, {
  confirmCamera: async () => true,
  async onPrompt({ kind, prompt, imageData, isClicked }) {
    const isHeld = !isClicked && ++automatic > AUTOMATIC_PROMPTS;
    const image =
      imageData && `${/^data:(image\/[\w+]+)/.exec(imageData)?.[1] ?? "data"}, ${imageData.length} characters`;
    const text = prompt.slice(0, LONGEST_PROMPT).toWellFormed();
    const body = { kind, prompt: text, image, clicked: isClicked, held: isHeld || undefined };
    const answer = recorded.then(() => post("/prompts", body));
    recorded = answer;
    return isHeld ? new Promise(() => {}) : (await answer).reply;
  },
});

document.documentElement.style.cssText = "height: 100%; color-scheme: light dark";
// A step's name or selector must match nothing but the applet's own elements.
document.body.remove();
const unname = () => document.querySelector("iframe")?.removeAttribute("title");
new MutationObserver(unname).observe(document.documentElement, { childList: true });

/** The server stops the test when these requests stop. */
async function heartbeat() {
  for (;;) {
    await post("/heartbeat");
    await sleep(HEARTBEAT_MS);
    await host.ask("ping").catch(() => {});
  }
}

/** @param {{ pixels?: Uint8ClampedArray<ArrayBuffer> }} canvas */
async function hashed({ pixels, ...facts }) {
  if (!pixels) return facts;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", pixels));
  const sha256 = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return { ...facts, sha256, blank: pixels.every((byte, at) => byte === pixels[at % 4]) };
}

const loading = host.load(document.documentElement.dataset.applet ?? "");
const tester = {
  async ready() {
    await loading;
    await host.ask("ping").catch(() => {});
    // Keys go to the applet from the first step on.
    document.querySelector("iframe")?.focus();
  },
  /** @param {string} script */
  evaluate: (script) => host.ask("evaluate", script),
  async finish() {
    await host.ask("hideCaret").catch(() => {});
    const canvases = await host.ask("canvases").catch(() => []);
    await Promise.all([host.flush(), recorded]);
    return Promise.all(canvases.map(hashed));
  },
};
Object.assign(window, { tester });
heartbeat();
