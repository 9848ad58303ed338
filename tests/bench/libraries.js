// Times calls through both libraries beside the daemon's own work, the npm launcher beside the binary, and a small
// job beside Playwright's library.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

import { chromium } from "@playwright/test";

import { open } from "../../packages/npm/index.js";
import { median } from "../median.js";
import { FIELDS } from "./browser/pages.js";
import { visit } from "./browser/site.js";
import { heading, lead, ms, row, timed } from "./browser/timing.js";

const ROUNDS = 200;
const FOVEAL = resolve(process.env.FOVEAL);
const home = mkdtempSync(join(tmpdir(), "foveal-bench-"));
Object.assign(process.env, { FOVEAL_BINARY: FOVEAL, FOVEAL_HOME: home });
process.on("exit", () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));

/** @type {(count: number, work: (round: number) => Promise<unknown>) => Promise<number>} */
async function medianOf(count, work) {
  const times = [];
  for (let round = 0; round < count; round++) times.push((await timed(() => work(round)))[0]);
  return median(times);
}

const exactly = (/** @type {number} */ time) => `${time.toFixed(2)} ms`;

const page = await open(visit("large").url, { session: "bench" });
heading(["call", "the daemon's socket", "Python", "Python, asyncio", "TypeScript"]);
for (const [method, keys] of [
  ["console", { all: false }],
  ["find", { text: "Count", all: true }],
  ["eval", { js: "6 * 7" }],
  ["read", { all: true, more: false }],
]) {
  const words = ["-B", "tests/bench/libraries.py", ROUNDS, method, JSON.stringify(keys)];
  const { stdout } = await promisify(execFile)("python3", words, {
    env: { ...process.env, PYTHONPATH: "packages/python" },
  });
  row([`\`${method}\``, ...[...JSON.parse(stdout), await medianOf(ROUNDS, () => page[method](keys))].map(exactly)]);
}

const sandbox = process.getuid?.() !== 0;
const browser = await chromium.launch({ executablePath: process.env.FOVEAL_BROWSER, chromiumSandbox: sandbox });
const theirs = await browser.newPage();
await Promise.all([page.open(visit("form").url), theirs.goto(visit("form").url)]);
const own = await medianOf(20, async (round) => {
  for (const field of FIELDS) await page.type(field, `Text ${100 + round}`);
  assert(JSON.stringify((await page.click("Send")).changes).includes(`Sent ${100 + round}`));
});
const peers = await medianOf(20, async (round) => {
  for (const field of FIELDS) await theirs.getByLabel(field).fill(`Text ${100 + round}`);
  await theirs.getByRole("button", { name: "Send" }).click();
  assert((await theirs.locator("#sent").textContent()).includes(`Sent ${100 + round}`));
});
await Promise.all([page.close(), browser.close()]);
console.log(`\nSix fields and a click: ${ms(own)}, and ${ms(peers)} with Playwright's library, ${lead(own, peers)}.`);

// With this, any start of Node first reads all of the system's certificates.
delete process.env.NODE_EXTRA_CA_CERTS;
const start = (/** @type {string[]} */ [program, ...words]) =>
  medianOf(50, async () => spawnSync(program, [...words, "--version"]));
const added = (await start(["node", "packages/npm/launcher.js"])) - (await start([FOVEAL]));
console.log(`The npm launcher adds ${ms(added)}.`);
process.exit();
