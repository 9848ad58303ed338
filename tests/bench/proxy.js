// The same requests go in turn straight to a model that answers at once, and through the proxy. Each reply clicks,
// so each picture that passes the proxy has heat burned into it.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { Agent, createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const TURNS = Number(process.argv[2] ?? 500);
assert(Number.isInteger(TURNS) && TURNS >= 20, "TURNS is a whole number from 20");
const FOVEAL = process.env.FOVEAL ?? "foveal";
const WARM_UP = 5;
const PIECES = ["The inbox ", "is open, so ", "I open the ", "first message.\n", "click(412, ", "230)"];

const home = mkdtempSync(join(tmpdir(), "foveal-bench-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));
const env = { ...process.env, FOVEAL_HOME: home, FOVEAL_SESSION: "bench" };
const agent = new Agent({ keepAlive: true, noDelay: true });

/** The demo's inbox, as data URLs. */
function screenshots() {
  const foveal = (/** @type {string[]} */ ...words) => execFileSync(FOVEAL, words, { env, cwd: home });
  const asset = (/** @type {string} */ name) =>
    readFileSync(new URL(`../../crates/foveal/assets/${name}`, import.meta.url), "utf8");
  writeFileSync(
    join(home, "mail.html"),
    asset("mail.html").replace("/* mail.js */", () => asset("mail.js")),
  );
  try {
    foveal("open", join(home, "mail.html"), "--viewport", "1280x720");
    return ["png", "jpeg"].map((format) => {
      foveal("screenshot", "--size", "512x288", "--out", `screen.${format}`);
      return `data:image/${format};base64,${readFileSync(join(home, `screen.${format}`), "base64")}`;
    });
  } finally {
    foveal("close");
  }
}

let lastBody = "";
const model = createServer({ noDelay: true }, async (asked, response) => {
  lastBody = await text(asked);
  if (!JSON.parse(lastBody).stream) {
    const choice = { message: { content: PIECES.join("") }, finish_reason: "stop" };
    return response.setHeader("content-type", "application/json").end(JSON.stringify({ choices: [choice] }));
  }
  response.setHeader("content-type", "text/event-stream");
  const choices = [...PIECES.map((content) => ({ delta: { content } })), { delta: {}, finish_reason: "stop" }];
  for (const choice of choices) response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`);
  response.end("data: [DONE]\n\n");
}).listen(0, "127.0.0.1");
await once(model, "listening");
const direct = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (model.address()).port}/v1`;

/**
 * Returns the milliseconds until the reply's last byte.
 * @param {string} base
 * @param {string} body
 */
async function time(base, body) {
  const began = performance.now();
  const [response] = await once(request(`${base}/chat/completions`, { method: "POST", agent }).end(body), "response");
  assert((await text(response)).includes("230)"));
  return performance.now() - began;
}

/**
 * @param {number[]} times
 * @param {number} share
 */
const at = (times, share) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)];

/**
 * @param {string} url
 * @param {boolean} stream
 */
async function measure(url, stream) {
  const proxy = spawn(FOVEAL, ["proxy", "--upstream", direct, "--no-open"], {
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  process.on("exit", () => proxy.kill("SIGKILL"));
  const [line] = await once(createInterface(proxy.stderr), "line");
  const [straight, through, memory] = /** @type {number[][]} */ ([[], [], []]);
  for (let turn = -WARM_UP; turn < TURNS; turn++) {
    const content = [
      { type: "text", text: `Turn ${turn}. Open the first message.` },
      { type: "image_url", image_url: { url } },
    ];
    const body = JSON.stringify({ model: "instant", stream, messages: [{ role: "user", content }] });
    const pair = [await time(direct, body), await time(line.split(" ").at(-1), body)];
    if (turn < 0) continue;
    assert(!lastBody.includes(url), "the picture has no heat");
    straight.push(pair[0]);
    through.push(pair[1]);
    if (turn === Math.round(TURNS / 10) || turn === TURNS - 1) {
      memory.push(Number(execFileSync("ps", ["-o", "rss=", "-p", String(proxy.pid)], { encoding: "utf8" })) / 1024);
    }
  }
  proxy.kill("SIGINT");
  assert.deepEqual(await once(proxy, "exit"), [0, null]);
  const added = through.map((ms, turn) => ms - straight[turn]);
  const times = [at(straight, 0.5), at(through, 0.5), at(added, 0.5), at(added, 0.95)].map(
    (ms) => `${ms.toFixed(1)} ms`,
  );
  const [format, size] = [url.split(/[/;]/)[1].toUpperCase(), Math.round((url.length * 0.75) / 1024)];
  const name = `${format} of ${size} KB, ${stream ? "streamed" : "whole"}`;
  console.log(`| ${name} | ${times.join(" | ")} | ${memory.map((it) => it.toFixed(1)).join(", ")} |`);
}

const [png, jpeg] = screenshots();
console.log("Memory is in MB, after a tenth and all of the turns.\n");
console.log("| picture and reply | straight | through | added, median | 95th percentile | memory |");
console.log("| --- | --- | --- | --- | --- | --- |");
await measure(png, false);
await measure(png, true);
await measure(jpeg, true);
agent.destroy();
model.close();
