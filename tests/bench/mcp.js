// An MCP server on standard input and output, over one connection that stays open.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename } from "node:path";
import { createInterface } from "node:readline";

/**
 * @param {string[]} command
 * @param {import("node:child_process").SpawnOptions} options
 * @param {number} hangMs
 */
export async function connect([program, ...words], options, hangMs) {
  const name = basename(program);
  const server = spawn(program, words, { ...options, stdio: ["pipe", "pipe", "ignore"] });
  const ended = once(server, "exit");
  /** @type {Map<number, (reply: any) => void>} */
  const waiting = new Map();
  createInterface(server.stdout).on("line", (/** @type {string} */ line) => {
    // cua-driver's clipboard library prints to standard output.
    if (!line.startsWith("{")) return;
    const reply = JSON.parse(line);
    if (!reply.method) waiting.get(reply.id)?.(reply);
  });
  const send = (/** @type {object} */ body) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...body })}\n`);

  /** @type {(method: string, params: object) => Promise<any>} */
  const request = (method, params) =>
    new Promise((resolve, reject) => {
      const id = waiting.size;
      const timer = setTimeout(() => reject(new Error(`${name} did not answer ${JSON.stringify(params)}`)), hangMs);
      waiting.set(id, ({ result, error }) => {
        clearTimeout(timer);
        if (error || result.isError) reject(new Error(`${name}: ${error?.message ?? result.content[0].text}`));
        else resolve(result);
      });
      send({ id, method, params });
    });

  const clientInfo = { name: "bench", version: "1" };
  await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });

  return {
    /** @type {(tool: string, input: object) => Promise<{ content: any[], structuredContent: any }>} */
    call: (tool, input) => request("tools/call", { name: tool, arguments: input }),
    close() {
      server.kill();
      return ended;
    },
  };
}
