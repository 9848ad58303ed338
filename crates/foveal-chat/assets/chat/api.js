// The shapes that the chat's server sends, and the page's wait for a reply.

import { eventSource } from "../requests.js";
import { explained } from "../words.js";

/**
 * @typedef {{message: string, hint?: string}} ApiError
 * @typedef {{url: string, width: number, height: number}} Picture
 * @typedef {string | null | {tag: keyof HTMLElementTagNameMap, class?: string, href?: string, start?: number}} Piece
 * @typedef {{id: string, name: string, arguments: string}} Call
 * @typedef {{slug: string, warrant: "click" | "automatic" | "allowed"}} Sender
 * @typedef {{type: "prompt", text: string, pictures: Picture[], applet: Sender | null}} Prompt
 * @typedef {{type: "reply", text: string, thinking: string, markup: Piece[], calls: Call[]}} Reply
 * @typedef {{type: "result", id: string, text: string, pictures: Picture[], is_error: boolean}} Result
 * @typedef {{type: "end", how: "done" | "cut_off" | "stopped" | "failed", error?: ApiError}} End
 * @typedef {{turn: number} & (Prompt | Reply | Result | End)} Entry
 * @typedef {{isNew: boolean, text: string, thinking: string, note: string}} Draft
 * @typedef {{state: "missing" | "starting" | "ready" | "failed", name?: string, note?: string, config?: string,
 *   error?: ApiError}} Model
 * @typedef {{id: string, slug: string, prompt: string, hasImage: boolean}} Question
 * @typedef {{page: string, model: Model, turns: number[], question: Question | null, isAppletWaiting: boolean,
 *   automaticLeft: number, isDeleted: boolean}} Status
 * @typedef {{kind: "show" | "changed" | "gone" | "capture", slug?: string, id?: string}} PaneEvent
 * @typedef {{id: string, title: string | null, problem: ApiError | null, updatedAt: number}} Listed
 */

/**
 * The text of a turn's reply.
 * @param {string} streamId
 * @param {AbortSignal} signal
 * @returns {Promise<string>}
 */
export function replyOf(streamId, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const source = eventSource(`/api/stream/${streamId}`);
    const listening = new AbortController();
    const end = (/** @type {Error | undefined} */ error) => {
      source.close();
      listening.abort();
      if (error) reject(error);
      else resolve(text);
    };
    let text = "";
    signal.addEventListener("abort", () => end(signal.reason), { signal: listening.signal });
    source.addEventListener("assistant.message", ({ data }) => (text = JSON.parse(data).content));
    source.addEventListener("done", ({ data }) => {
      end(JSON.parse(data).how === "stopped" ? new Error("The user stopped the reply.") : undefined);
    });
    source.addEventListener("error", (event) => {
      if (event instanceof MessageEvent) end(new Error(explained(JSON.parse(event.data))));
      else if (source.readyState === EventSource.CLOSED) end(new Error("The reply was lost with the connection."));
    });
  });
}
