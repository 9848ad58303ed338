// The first script in an applet's frame. It opens the ports to the parent, and gives the applet its globals.

import { reportClicks } from "./clicks.js";
import { described, watchConsole } from "./console.js";
import { canvasPixels, hideCaret, keepDrawingBuffers, pictureOfPage } from "./picture.js";
import { inject, explainSandbox } from "./source.js";

/**
 * For a test's `eval` step. As in a console, `await` and `return` are allowed.
 * @param {string} script
 */
async function evaluate(script) {
  const AsyncFunction = (async () => {}).constructor;
  /** @type {() => unknown} */
  let run = () => (0, eval)(script);
  try {
    Function(script);
    if (/\breturn\b/.test(script)) Function(`class Probe { static {${script}\n} }`);
  } catch {
    try {
      run = AsyncFunction(`return (${script.replace(/;\s*$/, "")}\n)`);
    } catch {
      run = AsyncFunction(script);
    }
  }
  const value = await run();
  return value instanceof Element || value instanceof Error
    ? described(value)
    : JSON.parse(JSON.stringify(value) ?? "null");
}

/** @param {{ js: string, css: string, theme: string, permissions: string[] }} setup */
export function start(setup) {
  document.currentScript?.remove();
  const [calls, clicks] = [new MessageChannel(), new MessageChannel()];
  parent.postMessage({ permissions: setup.permissions }, "*", [calls.port2, clicks.port2]);
  const presses = reportClicks(clicks.port1);
  const post = calls.port1.postMessage.bind(calls.port1);

  /** @type {Map<number, (answer: any) => void>} */
  const waiting = new Map();
  let count = 0;
  /** @type {(name: string, ...args: unknown[]) => Promise<any>} */
  const call = async (name, ...args) => {
    // Made now, so that its stack has the applet's line.
    const failure = new Error();
    const { value, error } = await new Promise((resolve) => {
      post({ id: ++count, name, args });
      waiting.set(count, resolve);
    });
    if (error) throw Object.assign(failure, error);
    return value;
  };

  /** @type {Record<string, (...args: any[]) => unknown>} */
  const answers = { ping: () => true, capture: pictureOfPage, canvases: canvasPixels, evaluate, hideCaret };
  calls.port1.onmessage = async ({ data }) => {
    if (!data.name) {
      waiting.get(data.id)?.(data);
      waiting.delete(data.id);
      return;
    }
    try {
      post({ id: data.id, value: await answers[data.name](...data.args) });
    } catch (error) {
      post({ id: data.id, error: { message: described(error) } });
    }
  };

  /** The prompt that the last click sent. The second click of a double click gets its outcome, and sends nothing. */
  let lastPrompt = /** @type {{press: number, outcome: Promise<unknown>} | null} */ (null);
  let repeatedPress = 0;
  addEventListener("mousedown", ({ detail }) => detail > 1 && (repeatedPress = presses()), true);
  /** @type {(kind: string, prompt: unknown, image: unknown) => Promise<unknown>} */
  const send = async (kind, prompt, image) => {
    const imageData =
      image instanceof HTMLCanvasElement ? image.toDataURL() : image instanceof Promise ? await image : image;
    return call(kind, prompt, imageData, presses());
  };
  /** @param {string} kind */
  const prompter = (kind) => (/** @type {unknown} */ prompt, /** @type {unknown} */ image) => {
    const press = presses();
    const earlier = press === repeatedPress && lastPrompt?.press === press - 1 ? lastPrompt.outcome : null;
    lastPrompt = { press, outcome: earlier ?? send(kind, prompt, image) };
    return lastPrompt.outcome;
  };
  Object.assign(window, {
    submitToChat: prompter("submit"),
    promptAgent: prompter("ask"),
    captureApplet: pictureOfPage,
    captureCamera: () => call("captureCamera"),
    saveState: async (/** @type {unknown} */ value) => call("saveState", JSON.stringify(value) ?? "null"),
    loadState: () => call("loadState"),
  });
  for (const permission of setup.permissions) Object.assign(window, { [permission]: call.bind(null, permission) });

  explainSandbox(watchConsole((...args) => post({ name: "console", args })));
  keepDrawingBuffers();
  addEventListener("load", () => post({ name: "loaded" }));
  addEventListener("pagehide", (event) => event.isTrusted && post({ name: "leaving" }));
  inject(setup);
}
