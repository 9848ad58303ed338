// The page's one connection to a conversation. It reconnects by itself, and passes on each entry once.

import { listenTo } from "../events.js";
import { HttpError, messageOf, request } from "../requests.js";

/** @import { Draft, Entry, PaneEvent, Status } from "./api.js" */

const RETRY_MS = 1000;

/**
 * @typedef {object} Listener
 * @property {(entry: Entry) => void} entry
 * @property {(draft: Draft) => void} draft
 * @property {(status: Status) => void} status
 * @property {(event: PaneEvent) => void} pane
 * @property {(why: string) => void} lost
 */

/**
 * Returns a function that closes the connection.
 * @param {string} id
 * @param {Listener} listener
 */
export function follow(id, listener) {
  const path = `/api/conversations/${encodeURIComponent(id)}/events`;
  let [known, timer, isEnded] = [0, 0, false];
  let close = () => {};

  /** @param {{index: number, entry: Entry}} event */
  function onEntry({ index, entry }) {
    if (index < known) return;
    known = index + 1;
    listener.entry(entry);
  }

  function connect() {
    const { draft, status, pane } = listener;
    close = listenTo(path, { entry: onEntry, draft, status, pane }, async () => {
      const why = await diagnose(path);
      if (isEnded) return;
      listener.lost(why);
      timer = setTimeout(connect, RETRY_MS);
    });
  }

  connect();
  return () => {
    isEnded = true;
    close();
    clearTimeout(timer);
  };
}

/**
 * A WebSocket does not say why it failed.
 * @param {string} path
 */
async function diagnose(path) {
  try {
    await (await request(path)).body?.cancel();
    return "Reconnecting…";
  } catch (error) {
    const status = error instanceof HttpError ? error.status : 0;
    if (status === 401) return "foveal was started again. Open the URL that it printed: your conversations are saved.";
    return status ? messageOf(error) : "foveal does not answer. Start it again: your conversations are saved.";
  }
}
