// Times tools in turn, and prints the rows of a table.
import { median } from "../../median.js";

/** @typedef {import("./tools.js").Tool} Tool */

/** The first rounds of a job are not counted. */
const WARM_UP = 1;

/** A lead is rounded down, so that it is never overstated. @type {(own: number, rival: number) => string} */
export const lead = (own, rival) => `${(Math.floor((rival / own) * 10) / 10).toFixed(1)}x`;
export const ms = (/** @type {number} */ time) =>
  `${time < 10 ? time.toFixed(1) : Math.round(time).toLocaleString("en")} ms`;
export const row = (/** @type {string[]} */ cells) => console.log(`| ${cells.join(" | ")} |`);
export const heading = (/** @type {string[]} */ cells) => [cells, cells.map(() => "---")].forEach(row);

/** @type {<T>(work: () => Promise<T>) => Promise<[number, T]>} */
export async function timed(work) {
  const start = performance.now();
  const outcome = await work();
  return [performance.now() - start, outcome];
}

/**
 * Each round starts with another tool.
 * @param {Tool[]} tools
 * @param {number} count
 * @param {(tool: Tool, count: number) => Promise<number>} trial
 */
export async function inTurn(tools, count, trial) {
  const times = new Map(tools.map((tool) => [tool, /** @type {number[]} */ ([])]));
  for (let round = 0; round < WARM_UP + count; round++) {
    for (const tool of tools.map((_, at) => tools[(at + round) % tools.length])) {
      const time = await trial(tool, round + 1).catch((cause) =>
        Promise.reject(new Error(`${tool.name} failed`, { cause })),
      );
      if (round >= WARM_UP) times.get(tool)?.push(time);
    }
  }
  return new Map([...times].map(([tool, own]) => [tool, median(own)]));
}
