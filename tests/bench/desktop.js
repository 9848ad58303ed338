// Desktop tasks done by foveal and by cua-driver in turn. A task that a tool claims and has not done ends the run.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { eventually } from "../eventually.js";
import { median } from "../median.js";
import { floor, foveal, home, peer, untunedPeer, withFresh } from "./desktop_setup.js";

const ROUNDS = Number(process.argv[2] ?? 9);
assert(Number.isInteger(ROUNDS) && ROUNDS > 0, "ROUNDS is a whole number above 0");
const PEER_TRIES = 5;
/** Names from all over gtk3-widget-factory's tree, which show that a read is complete. */
const WIDGETS = ["Page 1", "comboboxentry", "checkbutton", "togglebutton", "Sans Regular", "Andrea", "page 3"];

/** @typedef {import("./desktop_setup.js").App} App */

/** One attempt of one tool at one task, with the time of each call. */
class Trial {
  /** @type {{ label: string, ms: number }[]} */
  steps = [];
  note = "";

  /** @param {typeof peer} driver */
  constructor(driver) {
    this.driver = driver;
  }

  /** @type {<T>(label: string, work: () => Promise<T>) => Promise<T>} */
  time = async (label, work) => {
    const start = performance.now();
    return work().finally(() => this.steps.push({ label, ms: performance.now() - start }));
  };

  /** @type {(app: App, ...words: string[]) => Promise<string>} */
  foveal = ({ pid }, ...words) => this.time(words.join(" "), () => foveal(...words, "--pid", String(pid)));

  /** @type {typeof peer.call} */
  peer = (name, input) => this.time(name, () => this.driver.call(name, input));

  /** @type {(app: App, opener: string, text: string, file: string) => Promise<unknown>} */
  floor = async (...task) => this.steps.push(...(await floor(...task)));

  get ms() {
    return this.steps.reduce((sum, { ms }) => sum + ms, 0);
  }
}

/**
 * @param {RegExp} element Matches once for each element in the reply.
 * @param {(trial: Trial, app: App) => Promise<string>} read
 */
const firstRead = (element, read) => (/** @type {Trial} */ trial) =>
  withFresh(["gtk3-widget-factory"], async (app) => {
    const text = await read(trial, app);
    for (const name of WIDGETS) assert(text.includes(name), `"${name}" is missing from:\n${text}`);
    trial.note = `${text.match(element)?.length} elements, ${Buffer.byteLength(text)} bytes`;
  });

/** @param {(trial: Trial, app: App, file: string) => Promise<unknown>} save Saves the open `draft.txt` as `saved.txt`. */
const saveAs = (save) => (/** @type {Trial} */ trial) => {
  const folder = mkdtempSync(join(home, "files-"));
  const [draft, saved] = [join(folder, "draft.txt"), join(folder, "saved.txt")];
  const content = `Written in ${folder}\n`;
  writeFileSync(draft, content);
  return withFresh(["mousepad", "--disable-server", draft], async (app) => {
    await save(trial, app, saved);
    // A tool may answer before the application has written the file, so the clock runs on.
    const isSaved = () => existsSync(saved) && readFileSync(saved, "utf8") === content;
    await trial.time("(until the file is on disk)", () => eventually(`${saved} held the text`, isSaved, 1));
  });
};

/**
 * The modeless form, since the fixture stops answering the peer once the peer has opened its modal one.
 * @param {(trial: Trial, app: App, file: string) => Promise<unknown>} fill Saves "Ada" in a dialog of the GTK 3 fixture.
 */
const smallForm = (fill) => (/** @type {Trial} */ trial) => {
  const log = join(mkdtempSync(join(home, "files-")), "seen.log");
  const fixture = fileURLToPath(new URL("../desktop/gtk3_twins.py", import.meta.url));
  return withFresh(["/usr/bin/python3", "-B", fixture, log], async (app) => {
    await fill(trial, app, log);
    const isSaved = () => existsSync(log) && readFileSync(log, "utf8") === "modeless save Ada\n";
    await trial.time("(until it is saved)", () => eventually("the form was saved", isSaved, 1));
  });
};

/**
 * The peer's tokens for the rows of one window.
 * @param {Trial} trial
 * @param {object} window
 */
async function tokensOf(trial, window) {
  const { text, data } = await trial.peer("get_window_state", window);
  return (/** @type {string} */ row) => {
    const index = text.match(new RegExp(`\\[(\\d+)\\] ${row}`))?.[1];
    assert(index, `${row} is missing from:\n${text}`);
    return { element_token: `${data.snapshot_id}:${index}` };
  };
}

/** With its defaults, the peer calls a click failed that closed the dialog. The file on disk decides. */
function ignoreStaleToken(/** @type {Error} */ error) {
  if (!error.message.includes("stale_element_token")) throw error;
}

/**
 * Both tools use the shortcut: once the peer's `invoke_menu` has opened this dialog, mousepad stops answering its
 * reads. It refuses to send the keys in the background.
 * @param {App} app
 */
const shortcut = (app) => ({ ...app, keys: ["ctrl", "shift", "s"], delivery_mode: "foreground" });

/** @type {Record<string, Record<string, (trial: Trial) => Promise<void>>>} */
const TASKS = {
  "first read": {
    foveal: firstRead(/\[\d+\]/g, (trial, app) => trial.foveal(app, "read", "--all")),
    "cua-driver": firstRead(/^ *- /gm, async (trial, app) => {
      const whole = { max_elements: 5000, timeout_ms: 20_000 };
      const { text, data } = await trial.peer("get_window_state", { ...app, ...whole });
      assert(!data.truncated, text);
      return text;
    }),
  },
  "open dialog, fill, save": {
    foveal: saveAs(async (trial, app) => {
      await trial.foveal(app, "press", "Ctrl+Shift+S");
      await trial.foveal(app, "set-value", "--text", "Name", "--value", "saved.txt");
      await trial.foveal(app, "action", "--text", "Save");
    }),
    "cua-driver": saveAs(async (trial, app) => {
      await trial.peer("hotkey", shortcut(app));
      const token = await tokensOf(trial, { pid: app.pid });
      await trial.peer("set_value", { ...token('text "draft.txt"'), value: "saved.txt" });
      await trial.peer("click", token('push button "Save"')).catch(ignoreStaleToken);
    }),
    floor: saveAs((trial, app, file) => trial.floor(app, "Control_L+Shift_L+s", "saved.txt", file)),
  },
  "the same in a small form": {
    foveal: smallForm(async (trial, app) => {
      await trial.foveal(app, "action", "--text", "Modeless");
      await trial.foveal(app, "set-value", "--text", "Name", "--value", "Ada");
      await trial.foveal(app, "action", "--text", "Save");
    }),
    "cua-driver": smallForm(async (trial, app) => {
      await trial.peer("click", (await tokensOf(trial, app))('push button "Modeless"'));
      const token = await tokensOf(trial, { pid: app.pid });
      await trial.peer("set_value", { ...token("text"), value: "Ada" });
      await trial.peer("click", token('push button "Save"'));
    }),
    floor: smallForm((trial, app, file) => trial.floor(app, "Modeless", "Ada", file)),
  },
};

/**
 * A trial that the peer itself reports as failed is logged and repeated, and does not count against its time.
 * @param {string} tool
 * @param {typeof peer} driver
 * @param {(trial: Trial) => Promise<void>} run
 */
async function attempt(tool, driver, run) {
  for (let triesLeft = PEER_TRIES; ; triesLeft--) {
    const trial = new Trial(driver);
    try {
      await run(trial);
      return trial;
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      if (triesLeft === 1 || !message.startsWith("cua-driver:")) throw error;
      console.log(`(${tool} failed a trial: ${message.slice(0, 80)})`);
    }
  }
}

const cell = (/** @type {number} */ ms, width = 8) => ms.toFixed(0).padStart(width);

/**
 * Prints the tool's calls, and gives its median for the whole task.
 * @param {string} tool
 * @param {Trial[]} trials
 */
function report(tool, trials) {
  const totals = trials.map(({ ms }) => ms);
  const range = `${Math.min(...totals).toFixed(0)} to ${Math.max(...totals).toFixed(0)} ms`;
  console.log(`  ${tool}: ${[range, trials[0].note].filter(Boolean).join(", ")}`);
  trials[0].steps.forEach(({ label }, index) => {
    console.log(`${cell(median(trials.map(({ steps }) => steps[index].ms)))} ms  ${label}`);
  });
  return median(totals);
}

const table = [`${`median of ${ROUNDS}`.padEnd(26)}foveal ms  tuned ms  ratio  defaults ms  ratio  floor ms`];
for (const [task, ways] of Object.entries(TASKS)) {
  const tools = [
    { name: "foveal", run: ways.foveal, driver: peer },
    { name: "cua-driver, tuned", run: ways["cua-driver"], driver: peer },
    { name: "cua-driver, with its defaults", run: ways["cua-driver"], driver: untunedPeer },
    ...(ways.floor ? [{ name: "the application's own floor", run: ways.floor, driver: peer }] : []),
  ].map((tool) => ({ ...tool, trials: /** @type {Trial[]} */ ([]) }));
  // Round 0 pays for connections and cold disk caches, and is not counted.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { name, run, driver, trials } of round % 2 ? tools : [...tools].reverse()) {
      const trial = await attempt(name, driver, run);
      if (round > 0) trials.push(trial);
    }
  }
  console.log(task);
  const [ours, tuned, untuned, least] = tools.map(({ name, trials }) => report(name, trials));
  const beside = (/** @type {number} */ ms, /** @type {number} */ width) =>
    `${cell(ms, width)}${(ms / ours).toFixed(1).padStart(6)}x`;
  const figures = [cell(ours, 9), beside(tuned, 10), beside(untuned, 13), least ? cell(least, 10) : ""];
  table.push(task.padEnd(26) + figures.join(""));
}
console.log(`\n${table.join("\n")}`);
// The peer's open connection would keep Node running.
process.exit(0);
