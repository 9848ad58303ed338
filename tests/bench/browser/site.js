// The loopback server of the pages, which also changes them.
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { PAGES } from "./pages.js";

export const SLOW_FETCH_MS = 400;
const HANG_MS = 30_000;

/** @typedef {{ token: string, colour: number[] }} Change What an answer must show: a word, and the corner's colour. */

/** By visit. @type {Map<string, import("node:http").ServerResponse>} */
const listeners = new Map();
const heard = new EventEmitter();
let [visits, changes] = [0, 0];

const server = createServer((request, response) => {
  const { pathname, search: visit } = new URL(request.url ?? "", "http://site");
  const page = PAGES[pathname.slice(1)];
  if (page) return response.setHeader("content-type", "text/html").end(page.html);
  if (pathname === "/slow") return setTimeout(() => response.end("Fetched after "), SLOW_FETCH_MS);
  if (pathname === "/bytes") return response.end(Buffer.alloc(parseInt(visit.slice(1)), "x"));
  if (pathname === "/changes") {
    response.setHeader("content-type", "text/event-stream").flushHeaders();
    listeners.set(visit, response);
  } else {
    response.writeHead(204).end();
  }
  heard.emit(pathname + visit);
}).listen(0, "127.0.0.1");
await once(server, "listening");

/**
 * One tool's own copy of a page.
 * @param {keyof PAGES} page
 */
export function visit(page) {
  const query = `?${++visits}`;
  const hear = (/** @type {string} */ path) => once(heard, path + query, { signal: AbortSignal.timeout(HANG_MS) });
  return {
    url: `http://127.0.0.1:${server.address().port}/${page}${query}`,
    /** Returns once the page has painted the change. @returns {Promise<Change>} */
    async change() {
      if (!listeners.has(query)) await hear("/changes");
      const change = { token: `News${++changes}x`, colour: [changes % 256, (changes >> 8) % 256, 200] };
      listeners.get(query)?.write(`data: ${JSON.stringify(change)}\n\n`);
      await hear("/changed");
      return change;
    },
  };
}
