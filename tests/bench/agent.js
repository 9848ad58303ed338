// Times the agent with a model that answers at once. All the time between a reply and the next request is then
// foveal's: reading the reply, the click, settling, the record, and the next picture.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const TURNS = Number(process.argv[2] ?? 1000);
assert(Number.isInteger(TURNS) && TURNS >= 20, "TURNS is a whole number from 20");
const ROWS = Number(process.argv[3] ?? 20);
assert(Number.isInteger(ROWS) && ROWS >= 0, "ROWS is a whole number");
const FOVEAL = process.env.FOVEAL ?? "foveal";
const rows = Array.from(
  { length: ROWS },
  (_, at) => `<tr><td><input type=checkbox><td>Sender ${at}<td><a href=#>Notes on item ${at}</a><td>March ${at % 28}`,
);
/** An inbox whose one button opens and closes a panel, so that every other `sight` picture is focused. */
const PAGE = `<!doctype html><body style="font: 15px sans-serif; margin: 60px 20px">
  <button id=toggle style="position: fixed; left: 0; top: 0; width: 144px; height: 45px">Toggle</button>
  <div id=panel hidden style="position: fixed; left: 0; top: 50px; padding: 20px; background: #eef">
    <p><input placeholder=To><p><input placeholder=Subject><p><button>Send</button></div>
  <p id=count></p><table width=100%>${rows.join("")}</table>
  <script>let clicks = 0; toggle.onclick = () => { panel.hidden ^= 1; count.textContent = "Clicks: " + ++clicks; }</script>`;
const byName = (/** @type {object[]} */ actions) => JSON.stringify({ thought: "Once more.", actions });
const REPLIES = {
  sight: [byName([{ click: { text: "Toggle" } }]), byName([{ assert: `Clicks: ${TURNS}` }, { done: { answer: "" } }])],
  tree: [byName([{ click: { text: "Toggle" } }]), byName([{ assert: `Clicks: ${TURNS}` }, { done: { answer: "" } }])],
  pixels: ["Once more.\nclick(50, 25)", "done()"],
};

/** Returns the resident memory of the run and of its daemon, in MB. @param {number} pid */
function memory(pid) {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const processes = lines.map((line) => line.trim().split(/\s+/).map(Number));
  return [0, 1].map((column) => ((processes.find((it) => it[column] === pid)?.[2] ?? NaN) / 1024).toFixed(1));
}

/** @param {keyof REPLIES} mode */
async function measure(mode) {
  const home = mkdtempSync(join(tmpdir(), "foveal-bench-"));
  const marks = [Math.round(TURNS / 10), Math.round(TURNS / 2), TURNS];
  const [gaps, samples] = [/** @type {number[]} */ ([]), /** @type {string[][]} */ ([])];
  let [turn, answered] = [0, 0];
  const server = createServer(async (request, response) => {
    if (request.method === "GET") return response.setHeader("content-type", "text/html").end(PAGE);
    await text(request);
    if (turn++) gaps.push(performance.now() - answered);
    if (marks.includes(turn)) samples.push(memory(run.pid ?? 0));
    const choice = { delta: { content: REPLIES[mode][Number(turn > TURNS)] }, finish_reason: "stop" };
    response.setHeader("content-type", "text/event-stream");
    response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
    answered = performance.now();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  const flags = ["--url", url, "--base-url", `${url}/v1`, "--model", "instant", "--mode", mode, "--quiet"];
  const env = { ...process.env, FOVEAL_HOME: home, FOVEAL_SESSION: "" };
  let reply = "";
  const words = ["run", "Toggle", ...flags, "--max-turns", String(TURNS + 1)];
  const run = execFile(FOVEAL, words, { env }, (_, printed) => (reply = printed));
  const [status] = await once(run, "close");
  server.close();
  rmSync(home, { recursive: true });
  assert.equal(status, 0, reply);
  gaps.sort((a, b) => a - b);
  const [median, slow] = [0.5, 0.95].map((share) => gaps[Math.floor(gaps.length * share)].toFixed(0));
  const [own, daemons] = [0, 1].map((which) => samples.map((it) => it[which]).join(", "));
  console.log(`| ${mode} | ${median} ms | ${slow} ms | ${own} | ${daemons} |`);
}

console.log("Memory is in MB, after a tenth, half and all of the turns.\n");
console.log(
  "| mode | a turn, median | 95th percentile | the run's memory | the daemon's |\n| --- | --- | --- | --- | --- |",
);
for (const mode of /** @type {const} */ (["sight", "tree", "pixels"])) await measure(mode);
