// foveal and its peers behind one interface, each at its fastest fair settings.
import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { eventually } from "../../eventually.js";
import { connect } from "../mcp.js";

const HANG_MS = 60_000;
const { FOVEAL, FOVEAL_BROWSER, PEERS } = process.env;
if (!FOVEAL || !FOVEAL_BROWSER || !PEERS) throw new Error("run this through scripts/bench browser");

/**
 * What a model would be given. The picture is fetched only once the clock has stopped.
 * @typedef {{ text: string, png?: () => Buffer }} Answer
 */

/**
 * @typedef {object} Tool
 * @property {string} name
 * @property {() => Promise<unknown>} [connect] What an agent's host does before the agent's first command.
 * @property {(url: string) => Promise<unknown>} open
 * @property {() => Promise<unknown>} [fitViewport] Where that takes a command of its own.
 * @property {() => Promise<Answer>} read
 * @property {RegExp} compose Finds the Compose button's id in a read.
 * @property {(id: string) => Promise<Answer>} click With whatever else it takes to see what changed.
 * @property {RegExp} [notes] Finds the Notes field's id in a read.
 * @property {(id: string, text: string) => Promise<Answer>} [type] Replaces a field's text.
 * @property {() => Promise<Answer>} [look]
 * @property {() => Promise<Answer>} picture
 * @property {() => Promise<unknown>} close
 */

export const home = mkdtempSync(join(tmpdir(), "foveal-bench-"));
/** @type {(() => unknown)[]} */
export const undo = [() => rmSync(home, { recursive: true, force: true, maxRetries: 5 })];
process.on("exit", () => undo.reverse().forEach((step) => step()));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const OPTIONS = {
  cwd: home,
  env: {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    FOVEAL_BROWSER,
    FOVEAL_HOME: join(home, "foveal"),
    AGENT_BROWSER_EXECUTABLE_PATH: FOVEAL_BROWSER,
    AGENT_BROWSER_NO_VERSION_CHECK: "1",
    AGENT_BROWSER_NO_WEBMCP: "1",
    CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1",
    CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1",
    FOVEAL_SESSION: "bench",
    DO_NOT_TRACK: "1",
    ...(process.getuid?.() === 0 && { AGENT_BROWSER_ARGS: "--no-sandbox" }),
  },
};
const isRoot = process.getuid?.() === 0;
export const shot = join(home, "picture.png");

/**
 * Gives a function that runs one whole process.
 * @param {string} program
 * @param {string} [input] Its standard input.
 * @returns {(...words: string[]) => Promise<Answer>}
 */
export function commandLine(program, input = "") {
  const options = { ...OPTIONS, timeout: HANG_MS, maxBuffer: 1 << 28 };
  const png = () => {
    const bytes = readFileSync(shot);
    rmSync(shot);
    return bytes;
  };
  return (...words) =>
    new Promise((done, reject) => {
      execFile(program, words, options, (failure, text) =>
        failure ? reject(new Error(`${failure.message}${text}`)) : done({ text, png }),
      )
        .stdin.on("error", () => {})
        .end(input);
    });
}

/** Runs `ask`, and answers it as soon as it has printed its dashboard's address. */
export async function askAndAnswer() {
  const asking = spawn(resolve(FOVEAL), ["ask", "Please log in"], { ...OPTIONS, timeout: HANG_MS });
  const ended = once(asking, "exit");
  let printed = "";
  asking.stderr.on("data", (part) => (printed += part));
  const [url] = await eventually("an address was printed", () => printed.match(/http\S+(?=\s)/), 1);
  const { origin, searchParams } = new URL(url);
  const headers = { authorization: `Bearer ${searchParams.get("token")}`, "content-type": "application/json" };
  const answer = async () => (await fetch(`${origin}/answer`, { method: "POST", headers, body: "{}" })).ok;
  await eventually("the question was answered", answer, 1);
  assert.deepEqual(await ended, [0, null]);
}

/** @param {string[]} command */
export function mcpServer(command) {
  /** @type {Awaited<ReturnType<connect>> | undefined} */
  let server;
  undo.push(() => server?.close());
  return {
    connect: async () => (server = await connect(command, OPTIONS, HANG_MS)),
    close: async () => server?.close(),
    /** @type {(tool: string, input?: object) => Promise<Answer>} */
    async call(tool, input = {}) {
      const { content } = await server.call(tool, input);
      const png = () => Buffer.from(content.find((part) => part.type === "image").data, "base64");
      return { text: content.map((part) => part.text ?? "").join("\n"), png };
    },
  };
}

export const run = commandLine(resolve(FOVEAL));
undo.push(() => spawnSync(resolve(FOVEAL), ["close"], OPTIONS));

/**
 * Runs a command of foveal's many times, or with none `true`. A shell does it, since Node adds milliseconds to each.
 * @type {(count: number, command?: string) => Promise<Answer>}
 */
export const repeatedly = (count, command) =>
  commandLine("bash")(
    ...["-ec", `for ((i = 0; i < ${count}; i++)); do command -- "$@"; done`, "bash"],
    ...(command ? [resolve(FOVEAL), command] : ["/usr/bin/true"]),
  );

/** @type {Tool} */
export const foveal = {
  name: "foveal",
  open: (url) => run("open", url),
  read: () => run("read", "--all"),
  compose: /\[(\d+)\] (?:button ")?Compose/,
  click: (id) => run("click", "--id", id),
  notes: /\[(\d+)\] input "Notes/,
  type: (id, text) => run("type", "--id", id, "--text", text),
  look: () => run("look", "--out", shot),
  picture: () => run("screenshot", "--out", shot),
  close: () => run("close"),
};

/** @returns {Tool} */
function agentBrowser() {
  // The native program, without the Node script that npm puts in front of it.
  const program = join(PEERS, `agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
  const run = commandLine(program);
  undo.push(() => spawnSync(program, ["close"], OPTIONS));
  return {
    name: "agent-browser",
    run,
    open: (url) => run("open", url),
    fitViewport: () => run("set", "viewport", "1440", "900"),
    read: () => run("snapshot"),
    compose: /button "Compose" \[ref=(\w+)/,
    click: (id) => run("batch", `click @${id}`, "snapshot"),
    notes: /textbox "Notes" \[ref=(\w+)/,
    type: (id, text) => run("fill", `@${id}`, text),
    look: () => run("screenshot", "--annotate", shot),
    picture: () => run("screenshot", shot),
    close: () => run("close"),
  };
}

/** @returns {Tool} */
function playwright() {
  const { call, connect, close } = mcpServer([
    join(PEERS, ".bin/playwright-mcp"),
    ...["--headless", "--isolated", "--executable-path", FOVEAL_BROWSER, "--viewport-size", "1440x900"],
    ...["--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none", "--no-webmcp"],
    ...["--caps", "pdf,storage,network,vision,devtools"],
    ...(isRoot ? ["--no-sandbox"] : []),
  ]);
  return {
    name: "Playwright MCP",
    call,
    connect,
    open: (url) => call("browser_navigate", { url }),
    read: () => call("browser_snapshot"),
    compose: /button "Compose".*? \[ref=(\w+)/,
    click: (target) => call("browser_click", { target }).then(() => call("browser_snapshot")),
    notes: /textbox "Notes".*? \[ref=(\w+)/,
    type: (target, text) => call("browser_type", { target, text }),
    picture: () => call("browser_take_screenshot", { type: "png", scale: "css" }),
    close: () => call("browser_close").then(close),
  };
}

/** @returns {Tool} */
function devTools() {
  const { call, connect, close } = mcpServer([
    join(PEERS, ".bin/chrome-devtools-mcp"),
    ...["--headless", "--isolated", "--executablePath", FOVEAL_BROWSER, "--viewport", "1440x900"],
    ...["--no-usage-statistics", "--no-performance-crux", "--no-page-id-routing", "--no-source-maps"],
    ...(isRoot ? ["--chromeArg=--no-sandbox"] : []),
  ]);
  return {
    name: "chrome-devtools-mcp",
    connect,
    open: (url) => call("navigate_page", { url }),
    read: () => call("take_snapshot"),
    compose: /uid=(\w+) button "Compose"/,
    click: (uid) => call("click", { uid, includeSnapshot: true }),
    notes: /uid=(\w+) textbox "Notes"/,
    type: (uid, value) => call("fill", { uid, value }),
    picture: () => call("take_screenshot"),
    close,
  };
}

export const peers = [agentBrowser(), playwright(), devTools()];
