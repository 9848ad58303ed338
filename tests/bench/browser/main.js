// Times each job on each tool in turn, checks every answer, and prints the figures for docs/performance.md.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { PNG } from "pngjs";
import { median } from "../../median.js";
import { floor, fovealDaemon } from "./floor.js";
import { PAGES } from "./pages.js";
import { SLOW_FETCH_MS, visit } from "./site.js";
import { heading, inTurn, lead, ms, row, timed } from "./timing.js";
import { foveal, peers, repeatedly, run } from "./tools.js";

/** @typedef {import("./tools.js").Tool} Tool */
/** @typedef {import("./tools.js").Answer} Answer */
/** @typedef {import("./site.js").Change} Change */

/** An agent thinks between commands. This also lets the last tool's browser finish its work. */
const THINKING_MS = 150;
/** A browser goes on starting, or ending, after its tool has answered. */
const START_UP_MS = 700;
const IDLE_COMMANDS = 100;
/** How far from a picture's bottom right corner its colour is looked for, in pixels. */
const INSET = 10;
/** The page, whether it has been read since it last changed, and the row's title. */
const FETCHES = [
  ["screenful", true, `a click that starts a ${SLOW_FETCH_MS} ms fetch, with the result, in a 25-row inbox`],
  ["inbox", true, "the same in the 200-row inbox"],
  ["inbox", false, "the same, when that has also changed by itself"],
];

const MANY_REQUESTS = `(async () => {
  const get = (query) => fetch("/bytes?" + query).then((it) => it.blob());
  await get(100e6);
  for (let batch = 0; batch < 100; batch++) await Promise.all(Array.from({ length: 100 }, (_, at) => get([2000, batch, at])));
})()`;

/** @type {(text: string, part: string) => void} */
const assertIncludes = (text, part) => assert(text.includes(part), `"${part}" is missing from: ${text.slice(0, 600)}`);

/** @type {(answer: Answer, change: Change) => void} */
function assertShows({ png }, { colour }) {
  const { width, height, data } = PNG.sync.read(png());
  assert.deepEqual([width, height], [1440, 900]);
  const rowEnd = (height - INSET) * width * 4;
  const pixel = (/** @type {number} */ back) => data.subarray(rowEnd - 4 * back - 4, rowEnd - 4 * back - 1).join();
  const corner = Array.from({ length: 2 * INSET }, (_, back) => pixel(back));
  assert(corner.includes(colour.join()), `the picture's corner is ${corner[0]}, not ${colour}`);
}

/** @param {keyof PAGES} page */
const reading = (page) => ({
  page,
  command: "read",
  /** @type {(answer: Answer, change: Change) => void} */
  check: ({ text }, { token }) => [token, PAGES[page].middle].forEach((part) => assertIncludes(text, part)),
});

/** Each round's text is one character longer than the last. @param {string} text */
const typing = (text) => ({
  page: "notes",
  command: "type",
  isStill: true,
  textFor: (/** @type {number} */ count) => text + "x".repeat(count),
  check: async (_answer, _change, /** @type {number} */ count, /** @type {Tool} */ tool) =>
    assertIncludes((await tool.read()).text, `${text.length + count} characters`),
});
const LINE = "a line of forty characters, or nearly so\n";

const JOBS = {
  inbox: { title: "`read --all`, a 200-row inbox", ...reading("inbox") },
  controls: { title: "`read --all`, 5,000 controls", ...reading("controls") },
  click: {
    title: "click, and see what changed",
    page: "inbox",
    command: "click",
    isStill: true,
    check: ({ text }, _, count) => assertIncludes(text, `Draft ${count} re`),
  },
  changed: {
    title: "the same, when the page has also changed by itself",
    page: "inbox",
    command: "click",
    check: ({ text }, { token }, count) => assertIncludes(text, `Draft ${count} re ${token}`),
  },
  words: { title: "`type` three words", ...typing("Lunch on Friday") },
  lines: { title: "`type` 10 lines", ...typing(LINE.repeat(10)) },
  document: { title: "`type` 20 KB in 500 lines", ...typing(LINE.repeat(500)) },
  look: {
    title: "a marked picture (`look`)",
    page: "inbox",
    command: "look",
    check: (answer, change) => (assertIncludes(answer.text, change.token), assertShows(answer, change)),
  },
  picture: { title: "a plain viewport PNG", page: "inbox", command: "picture", check: assertShows },
  cold: { title: "cold start to first read" },
};

const words = process.argv.slice(2);
const rounds = /^\d+$/.test(words[0] ?? "") ? Number(words.shift()) : 7;
const known = [...Object.keys(JOBS), "alone"];
if (rounds < 1 || words.some((word) => !known.includes(word))) {
  console.error(`usage: scripts/bench browser [ROUNDS] [JOB...], with ROUNDS from 1 and the jobs ${known.join(", ")}`);
  process.exit(2);
}
const chosen = known.filter((name) => !words.length || words.includes(name));

/** @type {(tools: Tool[], job: typeof JOBS.inbox) => Promise<Map<Tool, number>>} */
async function warm(tools, { page, command, check, isStill, textFor }) {
  const able = tools.filter((tool) => tool[command]);
  const places = new Map();
  for (const tool of able) {
    const { url, change } = visit(page);
    await tool.open(url);
    await tool.fitViewport?.();
    const pattern = { click: tool.compose, type: tool.notes }[command];
    places.set(tool, { change, id: pattern?.exec((await tool.read()).text)?.[1] });
  }
  return inTurn(able, rounds, async (tool, count) => {
    const { change, id } = places.get(tool);
    const made = isStill ? undefined : await change();
    await pause(THINKING_MS);
    const [time, answer] = await timed(() => tool[command](id, textFor?.(count)));
    await check(answer, made, count, tool);
    return time;
  });
}

/** @param {Tool[]} tools */
async function cold(tools) {
  for (const tool of tools) await tool.close();
  return inTurn(tools, Math.ceil(rounds / 2), async (tool) => {
    await tool.connect?.();
    await pause(START_UP_MS);
    const [time, { text }] = await timed(() => tool.open(visit("inbox").url).then(tool.read));
    assertIncludes(text, PAGES.inbox.middle);
    await tool.close();
    return time;
  });
}

/** Measures what only foveal is measured on, in a new session. */
async function alone() {
  await foveal.close();
  heading(["foveal alone", "measured"]);

  const sizes = [];
  for (const page of ["inbox", "controls"]) {
    await foveal.open(visit(page).url);
    sizes.push(Buffer.byteLength((await run("read")).text));
  }
  const size = Math.max(...sizes);
  row(["a default `read`, the larger of the two pages", `${size.toLocaleString("en")} bytes`]);
  for (let round = 0; round < rounds; round++) await foveal.read();
  const megabytes = fovealDaemon().kilobytes / 1024;
  row(["the daemon's resident memory after the 5,000 controls", `${megabytes.toFixed(1)} MB`]);

  await foveal.open(visit("inbox").url);
  const [idle, bare] = [[], []];
  for (let round = 0; round < rounds; round++) {
    idle.push((await timed(() => repeatedly(IDLE_COMMANDS, "console")))[0] / IDLE_COMMANDS);
    bare.push((await timed(() => repeatedly(IDLE_COMMANDS)))[0] / IDLE_COMMANDS);
  }
  const found = `${ms(median(idle))}, where running \`true\` takes ${ms(median(bare))}`;
  row(["a command with no work (`console`) on a warm session", found]);

  for (const [page, isStill, where] of FETCHES) {
    const [{ url, change }, clicks] = [visit(page), []];
    await foveal.open(url);
    for (let round = 0; round < rounds; round++) {
      const { token } = await change();
      if (isStill) await run("read");
      await pause(THINKING_MS);
      const [time, { text }] = await timed(() => run("click", "--text", "Refresh"));
      assertIncludes(text, `Fetched after ${token}`);
      clicks.push(time);
    }
    row([where, ms(median(clicks))]);
  }

  await run("eval", "--timeout", "50", MANY_REQUESTS);
  assertIncludes((await run("network", "--url", "/bytes")).text, "count: 10001");
  await run("network", "--url", "/bytes", "--har", "all.har", "--timeout", "50");
  const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${fovealDaemon().pid}/status`, "utf8"))[1]) / 1024;
  row(["the daemon's peak with 10,000 requests and a 100 MB response, saved as a HAR file", `${peak.toFixed(1)} MB`]);
}

const compared = chosen.filter((name) => name in JOBS);
if (compared.length) {
  await foveal.open(visit("inbox").url);
  const bare = floor();
  const tools = [foveal, ...peers, bare];
  for (const tool of tools) await tool.connect?.();
  for (const tool of tools) await tool.open(visit("inbox").url);
  await pause(START_UP_MS);
  heading(["job", ...tools.map((tool) => tool.name), "against agent-browser", "against the fastest peer"]);
  for (const name of compared) {
    const job = JOBS[name];
    const times = await (name === "cold" ? cold(tools) : warm(tools, job));
    const rivals = [times.get(peers[0]), Math.min(...peers.map((peer) => times.get(peer) ?? Infinity))];
    const leads = rivals.map((rival) => lead(times.get(foveal), rival));
    row([job.title, ...tools.map((tool) => (times.has(tool) ? ms(times.get(tool)) : "has none")), ...leads]);
  }
  if (!compared.includes("cold")) for (const tool of tools) await tool.close();
  console.log();
}
if (chosen.includes("alone")) await alone();
process.exit(0);
