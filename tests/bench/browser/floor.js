// The browser's own time for each job: bare DevTools calls on a pipe, with no process, checks, names or marks.
import { execFileSync, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { home, undo } from "./tools.js";

/** The least that a read with bounds can ask: whether each element is displayed, its box, and its text. */
const BARE_READ = `JSON.stringify([...document.body.querySelectorAll(":not(script, option)")].map((element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [getComputedStyle(element).display === "none", x | 0, y | 0, width | 0, height | 0, element.firstChild?.data];
}))`;
const AFTER_A_FRAME = "new Promise(requestAnimationFrame).then(() => draft.textContent)";

/** Every process, with its parent, its resident kilobytes and its command line. */
export function processes() {
  const lines = execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,rss=,args="], { encoding: "utf8" }).trim().split("\n");
  return lines
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, parent, kilobytes, ...words]) => ({ pid, parent, kilobytes: Number(kilobytes), words }));
}

export function fovealDaemon() {
  return processes().find(({ words }) => words[1] === "daemon" && words[2].startsWith(home));
}

/**
 * Its browser gets the flags of foveal's, which must be running.
 * @returns {import("./tools.js").Tool}
 */
export function floor() {
  const daemon = fovealDaemon();
  const flags = processes().find(({ parent }) => parent === daemon?.pid).words;
  const answers = new EventEmitter();
  let [browser, sessionId, calls] = [undefined, undefined, 0];
  const kill = () => browser?.exitCode === null && !browser.signalCode && process.kill(-browser.pid, "SIGKILL");
  undo.push(kill);

  /** @type {(method: string, params?: object) => Promise<any>} */
  async function call(method, params = {}) {
    browser.stdio[3].write(`${JSON.stringify({ id: ++calls, method, params, sessionId })}\0`);
    const [{ result, error }] = await once(answers, String(calls));
    if (error || result.exceptionDetails) throw new Error(`${method}: ${JSON.stringify(error ?? result)}`);
    return result;
  }
  const evaluate = async (/** @type {string} */ expression) =>
    (await call("Runtime.evaluate", { expression, awaitPromise: true })).result.value;

  async function start() {
    const words = [...flags.slice(1), `--user-data-dir=${mkdtempSync(join(home, "floor-"))}`];
    const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home };
    const stdio = ["ignore", "ignore", "ignore", "pipe", "pipe"];
    [browser, sessionId] = [spawn(flags[0], words, { env, stdio, detached: true }), undefined];
    let unfinished = "";
    browser.stdio[4].setEncoding("utf8").on("data", (/** @type {string} */ chunk) => {
      const [first, ...rest] = chunk.split("\0");
      const messages = [unfinished + first, ...rest];
      unfinished = messages.pop();
      for (const message of messages.map((it) => JSON.parse(it)))
        answers.emit(String(message.id ?? message.method), message);
    });
    const { targetId } = await call("Target.createTarget", { url: "about:blank" });
    ({ sessionId } = await call("Target.attachToTarget", { targetId, flatten: true }));
    const metrics = { width: 1440, height: 900, deviceScaleFactor: 0, mobile: false };
    await Promise.all([call("Page.enable"), call("Emulation.setDeviceMetricsOverride", metrics)]);
  }

  async function picture() {
    const { data } = await call("Page.captureScreenshot", { format: "png", optimizeForSpeed: true });
    return { text: "", png: () => Buffer.from(data, "base64") };
  }

  return {
    name: "floor",
    async open(url) {
      if (!browser) await start();
      await Promise.all([call("Page.navigate", { url }), once(answers, "Page.domContentEventFired")]);
    },
    read: async () => ({ text: await evaluate(BARE_READ) }),
    compose: /(\d+,\d+),\d+,\d+,"Compose"/,
    async click(corner) {
      const [x, y] = corner.split(",").map((at) => Number(at) + 5);
      const send = (/** @type {string} */ type) =>
        call("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });
      await Promise.all(["mousePressed", "mouseReleased"].map(send));
      return { text: await evaluate(AFTER_A_FRAME) };
    },
    async look() {
      const [{ png }, text] = await Promise.all([picture(), evaluate(BARE_READ)]);
      return { text, png };
    },
    picture,
    async close() {
      if (kill()) await once(browser, "exit");
      browser = undefined;
    },
  };
}
