// All that the page knows. Its parts watch this, and draw at most once a frame.

/**
 * @typedef {{code?: string, message: string, hint?: string}} ApiError
 * @typedef {{input: number, output: number, estimated?: boolean}} Usage
 * @typedef {{name: string, given: string, tone: string, verdict: string, lines: string[]}} ActionRow
 * @typedef {{id: number, turn: number, action: unknown, told: ActionRow, target: {b: number[]} | null, beside: string[], warning: string | null, points: number[][]}} Pending
 *
 * @typedef {object} Brief
 * @property {number} turn
 * @property {"asking" | "acting" | "recorded"} phase
 * @property {string | null} conversation
 * @property {string} title
 * @property {string} tone
 * @property {string | null} tag
 * @property {number} tokens
 * @property {number} ms
 *
 * @typedef {object} Turn
 * @property {number} turn
 * @property {Brief} brief
 * @property {string} [instructions]
 * @property {boolean} [taken_over]
 * @property {string[]} [hints]
 * @property {string} story
 * @property {string} prompt
 * @property {string} reply
 * @property {string} [thinking]
 * @property {string} [retry]
 * @property {string} [at]
 * @property {boolean} [replayed]
 * @property {{width: number, height: number, clip: number[], focused: boolean}} [picture]
 * @property {unknown[]} actions
 * @property {unknown[]} results
 * @property {ActionRow[]} told
 * @property {ApiError} [error]
 * @property {string[]} [notices]
 * @property {Usage} usage
 * @property {{observe_ms: number, model_ms: number, act_ms: number, total_ms: number}} timings
 *
 * @typedef {object} Run
 * @property {string} goal
 * @property {string} mode
 * @property {string} [upstream]
 * @property {string} [session]
 * @property {string} model
 * @property {string} instructions
 * @property {{name: string}} [persona]
 * @property {string} [answer]
 * @property {ApiError} [error]
 * @property {{label: string, tone: string, meaning: string}} verdict
 *
 * @typedef {object} Status
 * @property {boolean} paused
 * @property {string | null} reason
 * @property {boolean} held
 * @property {ActionRow | null} held_action
 * @property {boolean} stepping
 * @property {boolean} stopped
 * @property {boolean} ended
 * @property {boolean} closed
 * @property {ApiError | null} failure
 * @property {{id: number, message: string} | null} question
 * @property {number} hints
 * @property {boolean} approve_each
 * @property {Pending | null} pending
 * @property {string[]} tools
 * @property {string[]} allowed_tools
 * @property {number[] | null} crop
 */

/** Other turns are fetched again when they are chosen. */
const MOST_TURNS_KEPT = 200;
const RECENT_TURNS = 30;

export const store = {
  kind: document.body.dataset.kind,
  link: /** @type {"connecting" | "up" | "down" | "locked"} */ ("connecting"),
  serial: 0,
  folder: /** @type {string | null} */ (null),
  run: /** @type {Run | null} */ (null),
  status: /** @type {Status | null} */ (null),
  notices: /** @type {{id: number | string, text: string}[]} */ ([]),
  briefs: /** @type {Map<number, Brief>} */ (new Map()),
  turns: /** @type {Map<number, Turn>} */ (new Map()),
  latest: 0,
  /** The selected turn. If it is null, the page follows the latest. */
  chosen: /** @type {number | null} */ (null),
  /** Why the chosen turn could not be fetched. */
  missing: /** @type {{turn: number, why: string} | null} */ (null),
};

/** @type {(() => void)[]} */
const watchers = [];
let isDue = false;

/** @param {() => void} draw */
export function watch(draw) {
  watchers.push(draw);
  changed();
}

export function changed() {
  if (isDue) return;
  isDue = true;
  // A hidden tab gets no animation frames, and its title must still show the status.
  const timer = setTimeout(drawNow, 250);
  const frame = requestAnimationFrame(drawNow);
  function drawNow() {
    clearTimeout(timer);
    cancelAnimationFrame(frame);
    isDue = false;
    for (const draw of watchers) draw();
  }
}

/** @param {Brief} brief */
export function list(brief) {
  store.briefs.set(brief.turn, brief);
  store.latest = Math.max(store.latest, brief.turn);
}

/** @param {Turn} turn */
export function keep(turn) {
  list(turn.brief);
  store.turns.delete(turn.turn);
  store.turns.set(turn.turn, turn);
  for (const [number, old] of store.turns) {
    if (store.turns.size <= MOST_TURNS_KEPT) break;
    if (old.brief.phase === "recorded" && number !== store.chosen) store.turns.delete(number);
  }
}

/** @param {number | null} turn */
export function choose(turn) {
  store.chosen = turn === store.latest ? null : turn;
  store.missing = null;
  changed();
}

/** The turns to prefetch, since the server stops when the run ends. */
export function recentNumbers() {
  const count = store.kind === "view" ? 0 : Math.min(store.latest, RECENT_TURNS);
  return Array.from({ length: count }, (_, back) => store.latest - back);
}

export const shownNumber = () => store.chosen ?? store.latest;

export const isOver = () => Boolean(store.status?.ended || store.status?.closed);
/** Whether there is anything to steer. */
export const isLive = () => store.kind !== "view" && store.link === "up" && store.status?.closed === false;

export const showsSurface = () => store.kind === "run" || store.kind === "watch";
export const hasSurface = () => showsSurface() && isLive() && store.serial > 0 && !store.status?.ended;
