// Times each command on a desktop through the command line, `do` and MCP, beside cua-driver.
// The peer's action is followed by its read of the window, to show what changed.
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { eventually } from "../eventually.js";
import { heading, inTurn, lead, ms, row, timed } from "./browser/timing.js";
import { connectFoveal, foveal, home, peer, untunedPeer, withFresh } from "./desktop_setup.js";
import { callOf, wordsOf } from "./steps.js";

const THINKING_MS = 300;
const WHOLE = { max_elements: 5000, timeout_ms: 20_000 };
const [shot, notes, stepFile] = ["picture.png", "notes.txt", "steps.json"].map((it) => join(home, it));
const words = process.argv.slice(2);
const rounds = /^\d+$/.test(words[0] ?? "") ? Number(words.shift()) : 5;

/** @typedef {import("./desktop_setup.js").App} App */

/**
 * What jobs need to know of an application. A control has its keys for foveal, and its row in the peer's read.
 * @typedef {object} Place
 * @property {string[]} command
 * @property {string} word
 * @property {{ keys: object, row: string }} button
 * @property {{ keys: object, row: string }} field
 * @property {string[]} [menu]
 * @property {boolean} [scrolls]
 */

/** @type {Record<string, Place>} */
const PLACES = {
  mousepad: {
    command: ["mousepad", "--disable-server", notes],
    word: "Search",
    field: { keys: { roles: "input" }, row: "text" },
    menu: ["View", "Line Numbers"],
    scrolls: true,
  },
  "widget factory": {
    command: ["gtk3-widget-factory"],
    word: "Andrea",
    button: { keys: { text: "togglebutton", nth: 1 }, row: 'toggle button "togglebutton"' },
    field: { keys: { roles: "input", nth: 1 }, row: "text" },
  },
};

/**
 * @typedef {object} Job
 * @property {object} step foveal's.
 * @property {[string, object]} [call] The peer's.
 * @property {{ row: string }} [control] The peer's token for it is found before the clock starts.
 * @property {object} [follows] A step of foveal's that runs before the clock starts.
 * @property {boolean} [acts]
 * @property {string} [shows]
 */

/** @type {(step: object, call: [string, object], control?: { row: string }, shows?: string) => Job} */
const action = (step, call, control, shows) => ({ step, call, control, shows, acts: true });
const IN_FRONT = { delivery_mode: "foreground" };

/** @type {Record<string, (place: Place, round: number) => Job | undefined>} */
const JOBS = {
  read: ({ word }) => ({ step: { read: { all: true } }, call: ["get_window_state", WHOLE], shows: word }),
  find: ({ word }) => ({
    step: { find: { text: word } },
    call: ["get_window_state", { ...WHOLE, query: word }],
    shows: word,
  }),
  wait: (place) => ({ ...JOBS.find(place, 0), step: { wait: { text: place.word } }, shows: "" }),
  list: () => ({ step: { list: {} }, call: ["list_windows", {}] }),
  screenshot: () => ({
    step: { screenshot: { out: shot } },
    call: ["get_window_state", { include_accessibility_tree: false, screenshot_out_file: shot }],
  }),
  look: () => ({ step: { look: { out: shot } }, call: ["get_window_state", { ...WHOLE, screenshot_out_file: shot }] }),
  click: ({ button }) => button && action({ click: button.keys }, ["click", IN_FRONT], button),
  action: ({ button }) => button && action({ action: button.keys }, ["click", {}], button),
  scroll: ({ scrolls, field }) =>
    scrolls &&
    action({ scroll: { direction: "down", amount: 150 } }, ["scroll", { direction: "down", ...IN_FRONT }], field),
  "set-value": ({ field }, round) =>
    action(
      { "set-value": { ...field.keys, value: `Tea ${round}` } },
      ["set_value", { value: `Tea ${round}` }],
      field,
      `Tea ${round}`,
    ),
  type({ field }, round) {
    const text = `Lunch ${round}`;
    return action({ type: { ...field.keys, text } }, ["type_text", { text, ...IN_FRONT }], field, text);
  },
  press: ({ field }) => ({
    ...action({ press: { keys: "Backspace" } }, ["press_key", { key: "backspace", ...IN_FRONT }]),
    follows: { type: { ...field.keys, text: "Teapots" } },
  }),
  hover: (_, round) =>
    action({ hover: { x: 600 + round, y: 450 } }, ["move_cursor", { x: 600 + round, y: 450, scope: "desktop" }]),
  drag: () =>
    action({ drag: { from: "600,450", to: "700,450" } }, [
      "drag",
      { from_x: 600, from_y: 450, to_x: 700, to_y: 450, coordinate_frame: "desktop", duration_ms: 0, ...IN_FRONT },
    ]),
  menu: ({ menu }) => menu && action({ menu: { path: menu.join(" > ") } }, ["invoke_menu", { path: menu }]),
  focus: () => action({ focus: {} }, ["bring_to_front", {}]),
  window: (_, round) =>
    action({ window: { move: `${round % 20},30`, size: "1400x820" } }, [
      "set_window_frame",
      { x: round % 20, y: 30, width: 1400, height: 820 },
    ]),
  clipboard: (_, round) => ({
    step: { clipboard: { set: `Tea ${round}` } },
    call: ["clipboard_write", { text: `Tea ${round}` }],
  }),
};

/** @type {Record<string, (app: App) => object>} The calls that do not take a window. */
const PEER_TARGETS = { list_windows: () => ({}), clipboard_write: () => ({}), move_cursor: () => ({}) };

/** @type {(job: Job, app: App) => Promise<() => Promise<string>>} */
async function preparePeer({ call: [name, input], control, acts }, app) {
  const read = () => peer.call("get_window_state", { ...app, ...WHOLE });
  const target = { ...(PEER_TARGETS[name]?.(app) ?? app) };
  if (control) {
    const { text, data } = await read();
    target.element_token = `${data.snapshot_id}:${text.match(new RegExp(`\\[(\\d+)\\] ${control.row}`))[1]}`;
  }
  return async () => {
    const answer = await (input.screenshot_out_file ? untunedPeer : peer).call(name, { ...target, ...input });
    return (acts ? await read() : answer).text;
  };
}

const server = await connectFoveal();
/** Each gets a job ready, and returns the function to time. */
const TOOLS = [
  {
    name: "command line",
    prepare:
      async ({ step }) =>
      () =>
        foveal(...wordsOf(step)),
  },
  {
    name: "`do`",
    prepare: async ({ step }) => (writeFileSync(stepFile, JSON.stringify([step])), () => foveal("do", stepFile)),
  },
  {
    name: "MCP",
    prepare:
      async ({ step }) =>
      async () =>
        (await server.call(...callOf([step]))).content[0].text,
  },
  { name: "cua-driver", prepare: preparePeer },
];

/** @type {(title: string, tools: typeof TOOLS, trial: (tool: any) => Promise<number>) => Promise<void>} */
async function compare(title, tools, trial) {
  if (words.length && !words.some((it) => new RegExp(it).test(title))) return;
  const times = await inTurn(tools, rounds, trial).catch((error) => {
    process.exitCode = 1;
    console.error(`${title}: ${error.message}: ${error.cause.message.slice(0, 500)}`);
  });
  if (!times) return;
  row([
    title,
    ...TOOLS.map((it) => (times.has(it) ? ms(times.get(it)) : "")),
    lead(times.get(TOOLS[0]), times.get(TOOLS[3])),
  ]);
}

/** Times a program's start, until a read of its window. @type {(tool: unknown, place: Place) => Promise<number>} */
async function timeLaunch(tool, { command: [name, ...rest] }) {
  const [time, pid] = await timed(async () => {
    if (tool === TOOLS[0]) return JSON.parse(await foveal("launch", "--format", "json", "--", name, ...rest)).pid;
    const { pid } = (await peer.call("launch_app", { name, additional_arguments: rest })).data;
    const shown = async () => (await peer.call("list_windows", { pid, on_screen_only: true })).data.windows[0];
    const { window_id } = await eventually(`${name} showed a window`, shown, 5);
    await peer.call("get_window_state", { pid, window_id, ...WHOLE });
    return pid;
  });
  process.kill(pid);
  await pause(THINKING_MS);
  return time;
}

let calls = 0;
heading(["job", ...TOOLS.map((it) => it.name), "lead"]);
for (const [title, place] of Object.entries(PLACES)) {
  writeFileSync(notes, Array.from({ length: 2000 }, (_, at) => `Line ${at}\n`).join(""));
  await compare(`${title}: \`launch\``, [TOOLS[0], TOOLS[3]], (tool) => timeLaunch(tool, place));
  await withFresh(place.command, async (app) => {
    await foveal("focus", "--pid", String(app.pid));
    for (const [name, jobFor] of Object.entries(JOBS).filter(([, it]) => it(place, 0)))
      await compare(`${title}: \`${name}\``, TOOLS, async (tool) => {
        const job = jobFor(place, ++calls);
        if (job.follows) await foveal(...wordsOf(job.follows));
        const work = await tool.prepare(job, app);
        rmSync(shot, { force: true });
        await pause(THINKING_MS);
        const [time, text] = await timed(work);
        assert(text.includes(job.shows ?? ""), `"${job.shows}" is missing from ${text.slice(0, 300)}`);
        return time;
      });
  });
}
// The open connections would keep Node running.
process.exit();
