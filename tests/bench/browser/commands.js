// Times every command through the command line, `do` and MCP, beside the faster of agent-browser and Playwright MCP.
// `APPLICATIONS` may give pages of real applications to time in place of the benchmark's own.
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { GENERAL_JOBS, OWN_JOBS, UPLOAD, fillForm } from "./jobs.js";
import { visit } from "./site.js";
import { heading, inTurn, lead, ms, row, timed } from "./timing.js";
import { commandLine, home, mcpServer, peers, run, shot } from "./tools.js";

/** @typedef {import("./jobs.js").Job} Job */

const THINKING_MS = 100;
/** Long enough for a live page to have changed. */
const LIVE_THINKING_MS = 450;
const POSITIONAL = new Set("url keys direction js file files path id point region a b".split(" "));
const OFFERED_AS_TOOLS = new Set([
  "open",
  "read",
  "find",
  "click",
  "type",
  "select",
  "press",
  "scroll",
  "wait",
  "look",
]);
const FOVEAL = resolve(process.env.FOVEAL);

const words = process.argv.slice(2);
const rounds = /^\d+$/.test(words[0] ?? "") ? Number(words.shift()) : 5;

/** @param {object} step */
function wordsOf(step) {
  const [[name, flags]] = Object.entries(step);
  const wordsFor = ([key, value]) =>
    POSITIONAL.has(key) ? value : [`--${key.replace("_", "-")}`, ...(value === true ? [] : [String(value)])];
  return [name, ...Object.entries(flags).flatMap(wordsFor)];
}

const server = mcpServer([
  FOVEAL,
  "mcp",
  "--allow-dir",
  home,
  ...["eval", "network", "login"].flatMap((it) => ["--allow", it]),
]);
const [agent, playwright] = peers;
const byDo = (/** @type {Job} */ { steps }) => commandLine(FOVEAL, JSON.stringify(steps))("do");
const ours = { can: () => true, evaluate: (/** @type {string} */ js) => run("eval", js) };
const TOOLS = [
  { ...ours, name: "command line", can: (job) => job.steps.length === 1, work: (job) => run(...wordsOf(job.steps[0])) },
  { ...ours, name: "`do`", work: byDo },
  {
    ...ours,
    name: "MCP",
    work({ steps }) {
      const [[name, input]] = Object.entries(steps[0]);
      return steps.length === 1 && !input.out && OFFERED_AS_TOOLS.has(name)
        ? server.call(name, input)
        : server.call("do", { steps });
    },
  },
  {
    name: agent.name,
    can: (job) => job.agent,
    evaluate: (js) => agent.run("eval", js),
    work: ({ agent: lines }) =>
      lines.length > 1
        ? agent.run("batch", "--bail", ...lines)
        : agent.run(...lines[0].match(/(?<=')[^' ][^']*(?=')|[^' ]+/g)),
  },
  {
    name: playwright.name,
    can: (job) => job.playwright,
    evaluate: (js) => playwright.call("browser_evaluate", { function: `() => void (${js})` }),
    async work(job) {
      let answer;
      for (const call of job.playwright) answer = await playwright.call(...call);
      return answer;
    },
  },
];

let openUrl = "";

/** @param {string} url */
async function openAll(url) {
  openUrl = url;
  await run("open", url, "--viewport", "1440x900", "--timeout", "60");
  for (const peer of [agent, playwright]) await peer.open(url);
  await agent.fitViewport();
  await playwright.call("browser_resize", { width: 1440, height: 900 });
}

let calls = 0;

/**
 * @param {string} title
 * @param {import("./jobs.js").Place} place
 * @param {(place: import("./jobs.js").Place, round: number) => Job} jobFor
 */
async function compare(title, place, jobFor) {
  if (words.length && !words.some((it) => new RegExp(it).test(title))) return;
  if (place.url !== openUrl) await openAll(place.url).then(() => pause(place.startUpMs ?? THINKING_MS));
  const able = TOOLS.filter((it) => it.can(jobFor(place, 0)));
  const times = await inTurn(able, rounds, async (tool) => {
    const job = jobFor(place, ++calls);
    for (const file of [shot, `${shot}.2.png`, `${UPLOAD}.pdf`, `${UPLOAD}.json`]) rmSync(file, { force: true });
    if (job.before) await tool.evaluate(job.before);
    for (const earlier of job.follows ?? []) await tool.work(earlier);
    await pause(place.isLive ? LIVE_THINKING_MS : THINKING_MS);
    const [time, { text }] = await timed(() => tool.work(job));
    assert(text.includes(job.shows ?? ""), `"${job.shows}" is missing from ${text.slice(0, 300)}`);
    if (job.undo) await tool.work(job.undo);
    return time;
  }).catch((error) => {
    process.exitCode = 1;
    console.error(`${title}: ${error.message}: ${error.cause.message}`);
  });
  if (!times) return;
  const [own, rivals] = [TOOLS.slice(0, 3), TOOLS.slice(3)].map((some) => some.flatMap((it) => times.get(it) ?? []));
  row([
    title,
    ...TOOLS.map((it) => (times.has(it) ? ms(times.get(it)) : "")),
    rivals.length ? lead(own[0], Math.min(...rivals)) : "",
  ]);
}

/** @param {keyof typeof import("./pages.js").PAGES} page */
const own = (page) => ({
  url: visit(page).url,
  button: "#count",
  field: "#note",
  word: page === "liveControls" ? "Save 500" : "Tickets, part 19",
  isLive: page.startsWith("live"),
});

writeFileSync(UPLOAD, "Notes");
await playwright.connect();
await openAll(own("small").url);
await server.connect();
heading(["job", ...TOOLS.map((it) => it.name), "lead"]);
for (const { name, login, ...place } of JSON.parse(process.env.APPLICATIONS ?? "[]")) {
  await openAll(login.url);
  for (const tool of TOOLS.slice(2)) await tool.evaluate(login.script);
  await pause(place.startUpMs);
  // An application draws itself after its page has loaded, and each tool answers at another moment of that.
  for (const [job, jobFor] of Object.entries(GENERAL_JOBS))
    if ((job !== "open" || !place.isDrawnByScripts) && (job !== "type" || place.field))
      await compare(`${name}: \`${job}\``, place, jobFor);
}
if (!process.env.APPLICATIONS) {
  await compare("fill six fields, and submit", own("form"), fillForm);
  for (const [page, title] of [
    ["liveInbox", "the live inbox"],
    ["liveControls", "5,000 live controls"],
  ]) {
    await compare(`\`click\`, ${title}`, own(page), OWN_JOBS.click);
    await compare(`\`read\`, ${title}`, own(page), GENERAL_JOBS.read);
  }
  for (const [name, jobFor] of Object.entries({ ...GENERAL_JOBS, ...OWN_JOBS })) {
    await compare(`\`${name}\`, 20 rows`, own("small"), jobFor);
    await compare(`\`${name}\`, 200 rows`, own("large"), jobFor);
  }
}
process.exit();
