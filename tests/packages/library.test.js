// The TypeScript library and the launcher, on the real binary. `e2e/packages` runs this.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import * as foveal from "../../packages/npm/index.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const [PAGE, LAUNCHER] = [here("page.html"), here("../../packages/npm/launcher.js")];
const SESSIONS = join(process.env.FOVEAL_HOME, "sessions");
const openSessions = () => readdirSync(SESSIONS).filter((it) => existsSync(join(SESSIONS, it, "socket")));

const page = await foveal.open(PAGE, { viewport: "900x700" });
after(() => page.close());

test("arguments go by position or by key, and text reaches the page as it is", async () => {
  const text = '${HOME} $${x} --all "é" \\ \u{1f600}';
  for (const given of [
    ["Note", text],
    ["Note", { text }],
    [{ selector: "#note", text }],
    [undefined, text, { selector: "#note" }],
  ]) {
    await page.setValue("Note", "");
    await page.type(...given);
    assert.deepEqual((await page.eval("[note.value, innerWidth]")).result, [text, 900]);
  }
  for (const given of [["Fetch", "Twin"], [/Fetch/], ["Fetch", { nth: NaN }], [() => "Fetch"]])
    await assert.rejects(page.click(...given), TypeError);
});

test("results are whole, and a list that was left out is empty", async () => {
  assert.equal((await page.table()).rows.length, 300);
  assert.deepEqual((await page.hover("Fetch")).downloads, []);
  assert.equal((await page.eval("'a\\u2028b'")).result, "a\u2028b");
});

test("a refusal has its code, hint and candidates", async () => {
  const error = await page.click("Twin").catch((it) => it);
  assert.ok(error instanceof foveal.FovealError && error.message.includes(error.hint) && !error.reply.ok);
  assert.deepEqual(
    [error.code, error.acted, error.candidates.map((it) => it.t)],
    ["ambiguous", "no", ["Twin", "Twin"]],
  );
  await assert.rejects(page.click("\ud800"), { code: "bad_input" });
});

test("calls run side by side", async () => {
  const [arrived] = await Promise.all([page.wait("Arrived", { timeout: 60 }), page.click("Fetch")]);
  assert.equal(arrived.target.t, "Arrived");
});

test("a session ends when it is disposed of, and with a failed open", async () => {
  const before = openSessions();
  const other = await foveal.open(PAGE, { session: "other" });
  assert.ok(openSessions().includes("other"));
  await other[Symbol.asyncDispose]();
  await assert.rejects(foveal.open("http://127.0.0.1:1/"), { code: "navigation_failed" });
  assert.deepEqual(openSessions(), before);
});

test("the launcher passes on input, output and the exit status", () => {
  const { status, stdout } = spawnSync("node", [LAUNCHER, "do"], { input: "- clack: Save", encoding: "utf8" });
  assert.deepEqual([status, stdout.includes("clack")], [2, true]);
  const missing = spawnSync("node", [LAUNCHER], { env: { ...process.env, FOVEAL_BINARY: "" }, encoding: "utf8" });
  assert.deepEqual([missing.status, /foveal-\w+-\w+, which has the binary/.test(missing.stderr)], [1, true]);
});

test("the launcher passes on signals, and ends as the binary does", async () => {
  for (const [signal, words, ending] of [
    ["SIGTERM", ["mcp"], [0, null]],
    ["SIGINT", ["mcp"], [0, null]],
    ["SIGHUP", ["library"], [null, "SIGHUP"]],
  ]) {
    const launcher = spawn("node", [LAUNCHER, ...words]);
    launcher.stdin.write('{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n');
    await once(launcher.stdout, "data");
    launcher.kill(signal);
    // This also waits for the binary, which holds the same pipes.
    assert.deepEqual(await once(launcher, "close"), ending);
  }
});

test("under npx, the binary ends with the shell that npm has put in between", async () => {
  const env = { ...process.env, npm_command: "exec", npm_lifecycle_script: "foveal" };
  // A second shell holds the input open, as the client of a server would.
  const client = spawn("sh", ["-c", `echo '{"jsonrpc": "2.0", "id": 1, "method": "ping"}'; read -r line`]);
  const shell = spawn("sh", ["-c", `node "$0" mcp; exit`, LAUNCHER], {
    env,
    stdio: [client.stdout, "pipe", "inherit"],
  });
  await once(shell.stdout, "data");
  shell.kill();
  assert.deepEqual(await once(shell, "close"), [null, "SIGTERM"]);
  client.stdin.end();
});
