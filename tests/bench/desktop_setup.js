// Starts a private desktop for the desktop benchmark, connects both tools to it, and starts applications on it.
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { eventually } from "../eventually.js";
import { connectPeer } from "./cua_driver.js";
import { connect } from "./mcp.js";

const HANG_MS = 30_000;
/** An application goes on starting after its window shows. Neither tool is timed until that is over. */
const START_UP_MS = 1500;
const { FOVEAL, CUA_DRIVER } = process.env;
if (!FOVEAL || !CUA_DRIVER) throw new Error("run this through scripts/bench desktop");

/** @typedef {{ pid: number, window_id: number }} App */

export const home = mkdtempSync(join(tmpdir(), "foveal-bench-"));
/** An MCP client may not write to foveal's own folder, so pictures go beside it. */
const state = join(home, "foveal");
/** @type {(() => unknown)[]} */
const undo = [() => rmSync(home, { recursive: true, force: true })];
process.on("exit", () => undo.reverse().forEach((step) => step()));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/**
 * Gives a function that runs one whole foveal process and returns what it printed.
 * @param {string} name
 * @param {Record<string, string | undefined>} variables
 * @returns {(...words: string[]) => Promise<string>}
 */
function session(name, variables) {
  const options = { env: { ...variables, FOVEAL_HOME: state, FOVEAL_SESSION: name }, timeout: HANG_MS };
  undo.push(() => spawnSync(FOVEAL, ["close"], options));
  return (...words) =>
    new Promise((resolve, reject) => {
      execFile(FOVEAL, words, options, (/** @type {Error | null} */ failure, /** @type {string} */ output) => {
        if (failure) reject(new Error(`${failure.message}${output}`));
        else resolve(output);
      });
    });
}

/** Starts the desktop and gives its environment. The session that owns it measures nothing. */
async function startDesktop() {
  const file = join(home, "environment");
  const owner = session("owner", { ...process.env, HOME: home });
  const program = ["sh", "-c", 'env -0 >"$0"; exec mousepad --disable-server', file];
  process.kill(JSON.parse(await owner("launch", "--virtual", "--format", "json", "--", ...program)).pid);
  /** @type {string[]} */
  const entries = readFileSync(file, "utf8").split("\0").filter(Boolean);
  return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2)));
}

const desktop = await startDesktop();
export const foveal = session("measured", desktop);
await foveal("list", "--desktop");
export const peer = await connectPeer(CUA_DRIVER, desktop, HANG_MS, true);
export const untunedPeer = await connectPeer(CUA_DRIVER, desktop, HANG_MS, false);
undo.push(peer.close, untunedPeer.close);

/** Connects to an MCP server of foveal's on the measured session. */
export async function connectFoveal() {
  const env = { ...desktop, FOVEAL_HOME: state, FOVEAL_SESSION: "measured" };
  const server = await connect([FOVEAL, "mcp", "--allow", "desktop", "--allow-dir", home], { env }, HANG_MS);
  undo.push(server.close);
  return server;
}

/**
 * The application's own time for each step of a task.
 * @type {(app: App, opener: string, text: string, file: string) => Promise<{ label: string, ms: number }[]>}
 */
export async function floor({ pid }, opener, text, file) {
  const words = [fileURLToPath(new URL("desktop_floor.py", import.meta.url)), String(pid), opener, text, file];
  return JSON.parse((await promisify(execFile)("/usr/bin/python3", words, { env: desktop, timeout: HANG_MS })).stdout);
}

/**
 * Runs `work` on a new process of the program, whose tree nothing has read.
 * @template T
 * @param {string[]} command
 * @param {(app: App) => Promise<T>} work
 */
export async function withFresh([program, ...words], work) {
  const child = spawn(program, words, { env: desktop, stdio: "ignore" });
  const ended = once(child, "exit");
  const { pid } = child;
  try {
    // This asks the X server for windows, not the application for its tree.
    const shown = async () => (await peer.call("list_windows", { pid, on_screen_only: true })).data.windows[0];
    const { window_id } = await eventually(`${program} showed a window`, shown, 50);
    await pause(START_UP_MS);
    return await work({ pid, window_id });
  } finally {
    child.kill();
    await ended;
  }
}
