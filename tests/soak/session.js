// A session of the real binary, on a page that tells its server what it saw.
import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";

const HANG_MS = 45_000;

export const home = mkdtempSync(join(tmpdir(), "foveal-soak-"));
export const counts = { commands: 0 };
export const seen = [];

const page = readFileSync(new URL("page.html", import.meta.url));
export const server = createServer((request, response) => {
  const [path, query] = request.url.split("?");
  if (path === "/saw") seen.push(decodeURIComponent(query));
  if (path === "/") response.setHeader("Content-Type", "text/html");
  setTimeout(() => response.end(path === "/" ? page : ""), path === "/slow" ? 80 : 0);
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
export const url = `http://127.0.0.1:${server.address().port}/`;

/** Returns the reply. Throws on a hang, or on an exit status that disagrees with the reply. */
export function foveal(...words) {
  counts.commands++;
  const options = { env: { ...process.env, FOVEAL_HOME: home, FOVEAL_SESSION: "soak" }, timeout: HANG_MS };
  return new Promise((resolve, reject) => {
    execFile(process.env.FOVEAL, [...words, "--format", "json"], options, (failure, output) => {
      const reply = failure?.killed ? null : JSON.parse(output);
      if (reply?.ok === !failure) resolve(reply);
      else reject(new Error(`${words.join(" ")}: ${reply ? `a wrong exit status for ${output}` : "it hung"}`));
    });
  });
}

/** Returns the processes of this run, which all have its home folder in their command line. */
export function processes() {
  const lines = execFileSync("ps", ["-Aww", "-o", "pid=,rss=,args="], { encoding: "utf8" }).split("\n");
  return lines
    .filter((line) => line.includes(home))
    .map((line) => line.trim().split(/\s+/))
    .map(([id, kilobytes, ...words]) => ({ id: Number(id), megabytes: kilobytes / 1024, line: words.join(" ") }));
}
