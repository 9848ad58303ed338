// Exchanges lines of JSON with a running `foveal library`, which ends with this process at the latest.

const { spawn } = require("node:child_process");

const { INSTALL_HINT, findBinary } = require("./binary.js");
const { FovealError, failure } = require("./error.js");

/** @import { Socket } from "node:net" */
/** @import { Reply } from "./index.js" */

/** @param {unknown} error */
const couldNotStart = (error) =>
  failure("unavailable", `could not start foveal: ${error instanceof Error ? error.message : error}`, INSTALL_HINT);

/**
 * JSON would write these as null, or leave them out, and the command would run without them.
 * @param {string} key
 * @param {unknown} value
 */
function requireJson(key, value) {
  if (typeof value === "function" || value instanceof RegExp || (typeof value === "number" && !Number.isFinite(value)))
    throw new TypeError(`${key} cannot be ${value}: give a string or a finite number`);
  return value;
}

class Connection {
  isOpen = true;
  #process;
  #ended;
  #callCount = 0;
  /** @type {Map<number, (reply: Reply) => void>} */
  #waiting = new Map();

  /** @param {string | undefined} session */
  constructor(session) {
    const words = ["library", ...(session ? [`--session=${session}`] : [])];
    try {
      // In a process group of its own, so that a script which handles Ctrl-C keeps its session.
      const detached = process.platform !== "win32";
      this.#process = spawn(findBinary(), words, { stdio: ["pipe", "pipe", "inherit"], detached, windowsHide: true });
    } catch (error) {
      throw new FovealError(couldNotStart(error));
    }
    // If the process has ended, the "close" event tells.
    this.#process.stdin.on("error", () => {});
    this.#readAnswers();
    this.#holdProcessOpen(false);
    this.#process.on("error", (error) => this.#failAll(couldNotStart(error)));
    this.#ended = new Promise((resolve) => this.#process.on("close", resolve)).then(() =>
      this.#failAll(failure("gone", "the foveal process ended without an answer", "`open` the page again", "unknown")),
    );
  }

  /** Node's `readline` would also end a line at a separator that JSON leaves unescaped. */
  #readAnswers() {
    let unfinished = "";
    this.#process.stdout.setEncoding("utf8").on("data", (/** @type {string} */ chunk) => {
      const lines = chunk.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const { id, reply } of lines.map((line) => JSON.parse(line))) {
        this.#waiting.get(id)?.(reply);
        this.#waiting.delete(id);
      }
      this.#holdProcessOpen(this.#waiting.size > 0 || !this.isOpen);
    });
  }

  /** @param {Reply} reply */
  #failAll(reply) {
    this.isOpen = false;
    this.#waiting.forEach((resolve) => resolve(reply));
    this.#waiting.clear();
  }

  /**
   * A session that waits for nothing must not keep a finished script running.
   * @param {boolean} isHeld
   */
  #holdProcessOpen(isHeld) {
    for (const handle of [this.#process, /** @type {Socket} */ (this.#process.stdout)])
      if (isHeld) handle.ref();
      else handle.unref();
  }

  /**
   * @param {string} command
   * @param {object} keys
   * @returns {Promise<Reply>}
   */
  call(command, keys) {
    const id = ++this.#callCount;
    this.#process.stdin.write(`${JSON.stringify({ id, command, keys, folder: process.cwd() }, requireJson)}\n`);
    this.#holdProcessOpen(true);
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  async end() {
    this.isOpen = false;
    this.#holdProcessOpen(true);
    this.#process.stdin.end();
    await this.#ended;
  }
}

module.exports = { Connection };
