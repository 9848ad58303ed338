import { setTimeout as pause } from "node:timers/promises";

const TIMEOUT_MS = 30_000;

/**
 * Calls `check` until it returns something truthy, and returns that. Throws if the time runs out first.
 * @template T
 * @param {string} what The condition in words, for the error.
 * @param {() => T | Promise<T>} check
 */
export async function eventually(what, check, everyMs = 20) {
  for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await pause(everyMs)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`it never became true that ${what}`);
}
