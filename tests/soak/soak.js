// Mixed commands with faults injected. Every reply is checked against what the page told the server.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { eventually } from "../eventually.js";
import { median } from "../median.js";
import { counts, foveal, home, processes, seen, server, url } from "./session.js";

const COMMANDS = Number(process.argv[2] ?? 2000);
const FAULT_EVERY = 100;
/** The daemon is spared for this share of the run, so that its memory can be followed. */
const ONE_DAEMON = 0.8;
const MOST_GROWTH_MB = 3;

let state = Number(process.argv[3] ?? 1);
const random = (below) => (state = (state * 48271) % 2147483647) % below;
const pick = (list) => list[random(list.length)];

/** The command must end with this code ("ok" for success), and the page must have seen exactly this. */
async function expect(line, code, ...entries) {
  const reply = await foveal(...line.split(" "));
  const context = `${line}: ${JSON.stringify(reply)}`;
  assert.equal(reply.error?.code ?? "ok", code, context);
  assert.deepEqual(seen.splice(0), entries, context);
  return reply;
}

const steps = [
  () => expect("click --text Save", "ok", "page save"),
  () => expect("click --text Far", "ok", "far"),
  () => expect("click --text Disabled", "disabled"),
  () => expect("click --text Covered", "covered"),
  () => expect("click --text Nowhere", "not_found"),
  () => expect("type --target Short --text abcdef", "value_mismatch"),
  () => expect("click --x 9999 --y 5", "bad_input"),
  () => expect(pick(["read", "read --all", "find --text Save", "markdown", "list", "assert --text Save"]), "ok"),
  () => expect(pick(["look", "look --heat", "screenshot --size 512x288", "pixel 5,5"]), "ok"),
  () => expect(pick(["scroll down", "scroll up", "hover --text Save", "reload"]), "ok"),
  () => expect(`type --target Name --text n${counts.commands} --key Tab`, "ok", `name n${counts.commands}`),
  async () => {
    const reply = await expect("click --text Load", "ok", "loaded");
    assert.match(JSON.stringify(reply.changes.changed), /Loaded \d/);
  },
  async () => {
    await expect("select --target Size --option L", "ok", "size L");
    await expect("select --target Size --option S", "ok", "size S");
  },
  async () => {
    await expect("click --text Open", "ok", "open");
    await expect("click --text Load", "not_found");
    await expect("click --text Save", "ok", "dialog save");
  },
  async () => {
    const accepts = random(2) === 0;
    await expect("click --text Ask", "ok");
    await expect(`click --text ${accepts ? "OK" : "Cancel"}`, "ok", `sure ${accepts}`);
  },
];

const isDaemon = ({ line }) => line.includes(" daemon ");

/** Kills while a click is under way: that may end either way, but "ok" must be true, and so must `acted: no`. */
async function killDuringAClick(isVictim) {
  const victims = processes().filter(isVictim);
  const click = foveal("click", "--text", "Save");
  await new Promise((go) => setTimeout(go, random(60)));
  for (const { id } of victims) {
    try {
      process.kill(id, "SIGKILL");
    } catch (error) {
      // A spare renderer may have ended by itself.
      if (error.code !== "ESRCH") throw error;
    }
  }
  const reply = await click;
  await eventually("the victims have ended", () => !processes().some(({ id }) => victims.some((it) => it.id === id)));
  assert.match((await foveal("read")).error.code, /gone|no_surface/);
  // A browser outlives its daemon for a moment, and may still deliver the click.
  assert.ok((await foveal("open", url)).ok);
  const clicks = seen.splice(0).length;
  const allowed = reply.ok ? [1] : reply.error.acted === "no" ? [0] : [0, 1];
  assert.ok(allowed.includes(clicks), `the page saw ${clicks} clicks for ${JSON.stringify(reply)}`);
}

const faults = {
  "frozen page": () => expect("click --text Freeze --timeout 0.3", "timeout"),
  "unreachable page": () => expect("open http://127.0.0.1:1/", "navigation_failed"),
  "dialog left open": () => expect("eval alert(1)", "ok"),
  "killed renderer": () => killDuringAClick(({ line }) => line.includes("--type=renderer")),
  "killed browser": () => killDuringAClick(({ line }) => line.includes("-debugging-pipe") && !line.includes("--type=")),
  "killed daemon": () => killDuringAClick(isDaemon),
};

const memory = [];
const injected = {};
try {
  await expect(`open ${url}`, "ok");
  for (let round = 0; counts.commands < COMMANDS; round++) {
    while (counts.commands < (round + 1) * FAULT_EVERY) await pick(steps)();
    const sparesDaemon = counts.commands < COMMANDS * ONE_DAEMON;
    if (!injected["killed daemon"]) memory.push(processes().find(isDaemon).megabytes);
    const fault = sparesDaemon ? Object.keys(faults)[round % 5] : "killed daemon";
    await faults[fault]();
    injected[fault] = (injected[fault] ?? 0) + 1;
    await expect(`open ${url}`, "ok");
  }
} finally {
  await foveal("close");
  server.close();
  server.closeAllConnections();
}
await eventually("no process is left", () => processes().length === 0);
rmSync(home, { recursive: true });

const quarter = Math.max(1, memory.length >> 2);
const [early, late] = [median(memory.slice(quarter, 2 * quarter + 1)), median(memory.slice(-quarter))];
console.log(`${counts.commands} commands, with faults:`, injected);
console.log(`the daemon held ${early.toFixed(1)} MB early and ${late.toFixed(1)} MB late`);
assert.ok(late - early <= MOST_GROWTH_MB, `its memory grew: ${memory.map((it) => it.toFixed(1))}`);
console.log("no false success, no hang, no process left");
