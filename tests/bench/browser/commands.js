// Times every command through the command line, `do` and MCP, beside the faster of agent-browser and Playwright MCP.
// `APPLICATION` may give pages of a real application to time in place of the benchmark's own.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { callOf, wordsOf } from "../steps.js";
import { JOBS, UPLOAD, fillForm } from "./jobs.js";
import { TOOLS_OF_A_PAGE } from "./pages.js";
import { visit } from "./site.js";
import { heading, inTurn, lead, ms, row, timed } from "./timing.js";
import { askAndAnswer, commandLine, home, mcpServer, peers, run, shot } from "./tools.js";

/** @typedef {import("./jobs.js").Job} Job */

const THINKING_MS = 100;
/** Long enough for a live page to have changed. */
const LIVE_THINKING_MS = 450;
/** This drops the page's listeners. An application would ask before it lets a tool leave a form that a job has changed. */
const CLEAR_PAGE = "(document.open(), document.close())";
const FOVEAL = resolve(process.env.FOVEAL);
const application = JSON.parse(process.env.APPLICATION ?? "null");

const words = process.argv.slice(2);
const rounds = /^\d+$/.test(words[0] ?? "") ? Number(words.shift()) : 5;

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
  { ...ours, name: "MCP", work: ({ steps }) => server.call(...callOf(steps)) },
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
  if (openUrl && application) for (const tool of TOOLS.slice(2)) await tool.evaluate(CLEAR_PAGE);
  openUrl = url;
  await run("open", url, "--viewport", "1440x900", "--timeout", "60");
  for (const peer of [agent, playwright]) await peer.open(url);
  await agent.fitViewport();
  await playwright.call("browser_resize", { width: 1440, height: 900 });
}

let calls = 0;
const isWanted = (/** @type {string} */ title) => !words.length || words.some((it) => new RegExp(it).test(title));

/**
 * @param {(typeof TOOLS)[number]} tool
 * @param {Job} job
 * @param {number} thinkingMs
 */
async function timeJob(tool, job, thinkingMs) {
  for (const file of [shot, `${shot}.2.png`, `${UPLOAD}.pdf`, `${UPLOAD}.json`]) rmSync(file, { force: true });
  if (job.before) await tool.evaluate(job.before);
  for (const earlier of job.follows ?? []) await tool.work(earlier);
  await pause(thinkingMs);
  const [time, { text }] = await timed(() => tool.work(job));
  const counted = job.startsAt ? Date.now() - job.startsAt : time;
  assert(text.includes(job.shows ?? ""), `"${job.shows}" is missing from ${text.slice(0, 300)}`);
  if (job.undo) await tool.work(job.undo);
  return counted;
}

/**
 * A peer that fails is left out of the row. A failure of foveal's fails the benchmark.
 * @param {string} title
 * @param {import("./jobs.js").Place} place
 * @param {(place: import("./jobs.js").Place, round: number) => Job | undefined} jobFor
 */
async function compare(title, place, jobFor) {
  const job = jobFor(place, 0);
  if (!job || !isWanted(title)) return;
  if (place.url !== openUrl || job.needsNewPage)
    await openAll(place.url).then(() => pause(place.startUpMs ?? THINKING_MS));
  const [able, failed] = [TOOLS.filter((it) => it.can(job)), new Set()];
  const times = await inTurn(able, rounds, async (tool) => {
    if (failed.has(tool)) return NaN;
    return timeJob(tool, jobFor(place, ++calls), place.thinkingMs ?? THINKING_MS).catch((error) => {
      console.error(`${title}: ${tool.name} failed: ${error.message.slice(0, 500)}`);
      failed.add(tool);
      return NaN;
    });
  });
  if (job.endsSession) openUrl = "";
  if (TOOLS.slice(0, 3).some((it) => failed.has(it))) process.exitCode = 1;
  for (const tool of failed) times.delete(tool);
  const [own, rivals] = [TOOLS.slice(0, 3), TOOLS.slice(3)].map((some) => some.flatMap((it) => times.get(it) ?? []));
  row([
    title,
    ...TOOLS.map((it) => (times.has(it) ? ms(times.get(it)) : failed.has(it) ? "failed" : "")),
    own.length && rivals.length ? lead(own[0], Math.min(...rivals)) : "",
  ]);
}

/** @param {keyof typeof import("./pages.js").PAGES} page */
const own = (page) => ({
  url: visit(page).url,
  ...TOOLS_OF_A_PAGE,
  word: page === "liveControls" ? "Save 500" : "Tickets, part 19",
  thinkingMs: page.startsWith("live") ? LIVE_THINKING_MS : THINKING_MS,
});

await playwright.connect();
await openAll(application?.login.url ?? own("small").url);
await run("screenshot", "--clip", "0,0,64,64", "--out", UPLOAD);
await server.connect();
heading(["job", ...TOOLS.map((it) => it.name), "lead"]);
if (application) {
  const { name, login, startUpMs, places } = application;
  for (const tool of TOOLS.slice(2)) await tool.evaluate(login.script);
  await pause(startUpMs);
  // A later page is only for the jobs that it lists.
  for (const [job, jobFor] of Object.entries(JOBS)) {
    const place = places.find((it) => it.jobs?.includes(job)) ?? places[0];
    await compare(`${name}: \`${job}\``, { ...place, startUpMs }, jobFor);
  }
} else {
  if (isWanted("`ask`")) {
    const [time] = (await inTurn([TOOLS[0]], rounds, async () => (await timed(askAndAnswer))[0])).values();
    row(["`ask`, answered at once", ms(time), "", "", "", "", ""]);
  }
  await compare("fill six fields, and submit", own("form"), fillForm);
  for (const [page, title] of [
    ["liveInbox", "the live inbox"],
    ["liveControls", "5,000 live controls"],
  ]) {
    await compare(`\`click\`, ${title}`, own(page), JOBS.click);
    await compare(`\`read\`, ${title}`, own(page), JOBS.read);
  }
  for (const [page, size] of [
    ["small", "20 rows"],
    ["large", "200 rows"],
  ]) {
    const place = own(page);
    for (const [name, jobFor] of Object.entries(JOBS)) await compare(`\`${name}\`, ${size}`, place, jobFor);
  }
}
process.exit();
