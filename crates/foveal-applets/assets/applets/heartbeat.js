// Detects a hung applet. A browser would put the next frame in the hung one's process, where it
// would never start, so that process is given time to end.

import { sleep } from "../sleep.js";

const BEAT_MS = 200;
const LONGEST_SILENCE_MS = 500;
const HUNG_MS = 6000;
const PROCESS_END_MS = 2500;

export class Heartbeat {
  /** Since when an answer is due. The first is due from the start. */
  #dueSince = performance.now();

  /** @param {import("./bridge.js").Bridge} bridge */
  async follow(bridge) {
    while (!bridge.signal.aborted) {
      await bridge.ask("ping").catch(() => {});
      this.#dueSince = Infinity;
      await sleep(BEAT_MS);
      this.#dueSince = performance.now();
    }
  }

  /** Resolves to false if the run ends first. @param {AbortSignal} run */
  async untilHung(run) {
    while (!run.aborted && performance.now() - this.#dueSince < HUNG_MS) await sleep(LONGEST_SILENCE_MS);
    return !run.aborted;
  }

  /** Once its frame is removed, resolves when another may start. */
  async processEnded() {
    if (performance.now() - this.#dueSince > LONGEST_SILENCE_MS) await sleep(PROCESS_END_MS);
  }
}
