// Runs MiniWoB++ tasks with a model. Success is measured by the task's own reward, not by what the model claims.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PAGES = fileURLToPath(new URL("../../target/miniwob/miniwob/html/miniwob", import.meta.url));
/** Plain clicks and typing, and tasks in which something appears. */
const TASKS =
  "click-test,click-button,click-link,click-dialog,click-checkboxes,click-tab,click-collapsible,click-menu," +
  "choose-list,enter-text,login-user,use-autocomplete";
/** Only the first reward counts: after it the page offers a new episode, which a model may start. */
const start = (/** @type {number} */ seed) => `
  const end = core.endEpisode;
  core.endEpisode = (...given) => { end(...given); window.firstReward ??= WOB_RAW_REWARD_GLOBAL; };
  Math.seedrandom("${seed}"); core.EPISODE_MAX_TIME = 86400000; core.startEpisodeReal();
  document.querySelector("#reward-display").style.display = "none";
  document.querySelector("#query").innerText`;

const flags = process.argv.slice(2).flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);

/** Takes a flag out of those that go to `run`. @type {(name: string) => string | undefined} */
const take = (name) => (flags.includes(name) ? flags.splice(flags.indexOf(name), 2)[1] : undefined);

/** @type {(message: string) => never} */
function fail(message) {
  console.error(`eval: ${message}`);
  process.exit(1);
}

const tasks = (take("--tasks") ?? TASKS).split(",");
const seeds = Number(take("--seeds") ?? 3);
const viewport = take("--viewport") ?? "640x400";
const out = take("--out") ?? mkdtempSync(join(tmpdir(), "foveal-eval-"));
const turns = take("--max-turns") ?? "10";
const isLocal = flags.includes("--model-dir") || flags[flags.indexOf("--model") + 1] === "local";
const mode = take("--mode") ?? (isLocal ? "choose" : "sight");
if (!Number.isInteger(seeds) || seeds < 1) fail("--seeds takes a whole number above 0");
for (const task of tasks) if (!existsSync(join(PAGES, `${task}.html`))) fail(`there is no task "${task}" in ${PAGES}`);

/** Only `sight` has focus, and `tree` and `choose` have no heat either. */
const variants = (mode === "sight" ? [true, false] : [undefined]).flatMap((focus) =>
  (["tree", "choose"].includes(mode) ? [undefined] : [false, true]).map((heat) => ({
    focus,
    heat,
    wins: 0,
    turns: 0,
    tokens: 0,
    uncached: 0,
  })),
);

/** @type {(...words: string[]) => any} */
function foveal(...words) {
  const all = [...words, "--session", `eval-${process.pid}`, "--format", "json"];
  const { stdout, error } = spawnSync(process.env.FOVEAL ?? "foveal", all, { encoding: "utf8" });
  return error ? fail(error.message) : JSON.parse(stdout);
}

/** Ends the evaluation on a failure that is not the model's. @type {(reply: any) => any} */
function usable(reply) {
  const isVerdict = reply.ok || (reply.status && !["error", "stopped"].includes(reply.status));
  return isVerdict ? reply : fail(`${reply.error.message}; ${reply.error.hint}`);
}

const word = (/** @type {boolean | undefined} */ isOn) => (isOn === undefined ? "-" : isOn ? "on" : "off");
process.on("exit", () => foveal("close"));
process.on("SIGINT", () => process.exit(1));
let isEstimated = false;
for (const task of tasks) {
  for (let seed = 1; seed <= seeds; seed++) {
    for (const variant of variants) {
      const { focus, heat } = variant;
      const switches = [focus === false && "--no-focus", heat !== undefined && (heat ? "--heat" : "--no-heat")];
      const own = switches.filter((it) => it !== false);
      usable(foveal("open", join(PAGES, `${task}.html`), "--viewport", viewport));
      const goal = usable(foveal("eval", `{${start(seed)}}`)).result;
      const folder = join(out, `${task}-${seed}${own.join("").replaceAll("--", "-")}`);
      const run = usable(foveal("run", goal, "--mode", mode, "--max-turns", turns, "--out", folder, ...own, ...flags));
      const reward = foveal("eval", "window.firstReward").result;
      variant.wins += Number(reward === 1);
      variant.turns += run.turns;
      variant.tokens += run.usage.input + run.usage.output;
      variant.uncached += run.usage.input - (run.usage.cached ?? 0);
      isEstimated ||= run.usage.estimated;
      const verdict = `reward ${reward ?? "none"}, ${run.status} after ${run.turns} turns`;
      console.error(`${task}, seed ${seed}, focus ${word(focus)}, heat ${word(heat)}: ${verdict}`);
    }
  }
}

const episodes = tasks.length * seeds;
console.log(
  `| focus | heat | success | mean turns | mean tokens${isEstimated ? " (estimated)" : ""} | uncached input for a turn |`,
);
console.log("| --- | --- | --- | --- | --- | --- |");
for (const { focus, heat, wins, turns, tokens, uncached } of variants) {
  const means = `${(turns / episodes).toFixed(1)} | ${Math.round(tokens / episodes)} | ${Math.round(uncached / turns)}`;
  console.log(`| ${word(focus)} | ${word(heat)} | ${wins} of ${episodes} | ${means} |`);
}
console.log(`\nMode ${mode}. The runs are in ${out}`);
