// Keeps the store in step with the server, and sends the user's requests.

import { listenTo } from "../events.js";
import { HttpError, get, messageOf, post } from "../requests.js";
import { sleep } from "../sleep.js";
import { toast } from "../toast.js";
import { changed, keep, list, recentNumbers, shownNumber, store, watch } from "./store.js";

const RETRY_MS = 1500;
const MOST_NOTICES = 20;
/** After the end, the last picture has this long to load before the server is let go. */
const CLOSE_DELAY_MS = 600;

/** Counts the snapshots received. A response from before the last may be out of date. */
let epoch = 0;
/** @type {Set<number>} */
const fetching = new Set();

/**
 * Posts a request, and returns whether it succeeded. What it changes comes back as an event.
 * @param {string} path
 * @param {unknown} [body]
 */
export async function submit(path, body) {
  try {
    await post(path, body);
    return true;
  } catch (error) {
    toast(error);
    changed();
    return false;
  }
}

async function fetchTimeline() {
  const asked = epoch;
  const answer = await get("/turns").catch((error) => ({ turns: [], faults: [messageOf(error)] }));
  if (asked !== epoch) return;
  for (const brief of answer.turns) if (!store.turns.has(brief.turn)) list(brief);
  for (const fault of answer.faults) store.notices.push({ id: fault, text: `Some turns are missing: ${fault}` });
  changed();
  for (const number of recentNumbers()) if (asked === epoch && store.briefs.has(number)) await fetchTurn(number);
}

/** @param {number} number */
async function fetchTurn(number) {
  const asked = epoch;
  if (!number || store.turns.has(number) || fetching.has(number) || store.missing?.turn === number) return;
  fetching.add(number);
  try {
    const turn = await get(`/turn/${number}`);
    if (asked === epoch && !store.turns.has(number)) keep(turn);
  } catch (error) {
    const why = store.status?.closed ? "This turn is in the record. The command above shows it." : messageOf(error);
    if (asked === epoch && number === shownNumber()) store.missing = { turn: number, why };
  }
  fetching.delete(number);
  changed();
}

/** @type {Record<string, (data: any) => void>} */
const HANDLERS = {
  state({ serial, folder, run, notices, open, ...status }) {
    if (serial !== store.serial) Object.assign(store, { briefs: new Map(), latest: 0, chosen: null });
    Object.assign(store, { serial, folder, run, notices, status, turns: new Map(), missing: null });
    epoch += 1;
    open.forEach(keep);
    fetchTimeline();
  },
  status: (status) => (store.status = status),
  run: (run) => (store.run = run),
  turn: keep,
  notice: (notice) => (store.notices = [...store.notices, notice].slice(-MOST_NOTICES)),
  delta({ turn: number, text = "", thinking = "", retry }) {
    const turn = store.turns.get(number);
    if (!turn) return;
    if (retry) Object.assign(turn, { reply: "", thinking: "" });
    Object.assign(turn, { reply: turn.reply + text, thinking: (turn.thinking ?? "") + thinking, retry });
  },
};

function listen() {
  /** @type {(handle: (data: any) => void) => (data: any) => void} */
  const drawing = (handle) => (data) => {
    store.link = "up";
    handle(data);
    if (store.status?.closed) setTimeout(close, CLOSE_DELAY_MS);
    changed();
  };
  const handlers = Object.fromEntries(Object.entries(HANDLERS).map(([name, handle]) => [name, drawing(handle)]));
  const close = listenTo("/events", handlers, () => store.status?.closed || reconnect());
}

async function reconnect() {
  store.link = store.link === "locked" ? "locked" : "down";
  changed();
  await sleep(RETRY_MS);
  const failure = await get("/state").then(
    () => null,
    (error) => error,
  );
  if (!failure) return store.link === "locked" ? location.reload() : listen();
  store.link = failure instanceof HttpError && failure.status === 401 ? "locked" : "down";
  reconnect();
}

export function connect() {
  watch(() => fetchTurn(shownNumber()));
  listen();
}
