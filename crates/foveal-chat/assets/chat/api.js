// The shapes that the chat's server sends, and the page's wait for a reply.

import { listenTo } from "../events.js";
import { explained } from "../words.js";

/**
 * @typedef {{message: string, hint?: string}} ApiError
 * @typedef {{url: string, width: number, height: number}} Picture
 * @typedef {string | null | {tag: keyof HTMLElementTagNameMap, class?: string, href?: string, start?: number}} Piece
 * @typedef {{id: string, name: string, arguments: string}} Call
 * @typedef {{slug: string, warrant: "click" | "automatic" | "allowed"}} Sender
 * @typedef {{type: "prompt", text: string, pictures: Picture[], applet: Sender | null}} Prompt
 * @typedef {{type: "reply", text: string, thinking: string, markup: Piece[], calls: Call[],
 *   without_pictures?: boolean}} Reply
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
 * The text of a turn's reply. It rejects unless that is whole, and is to the whole prompt.
 * @param {string} streamId
 * @param {AbortSignal} signal
 * @param {boolean} hasImage
 * @returns {Promise<string>}
 */
export function replyOf(streamId, signal, hasImage) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const listening = new AbortController();
    const end = (/** @type {Error | undefined} */ error) => {
      close();
      listening.abort();
      if (error) reject(error);
      else resolve(text);
    };
    /** @type {(name: string, message: string) => Error} */
    const partial = (name, message) => Object.assign(new Error(message), { name, reply: text });
    let [text, isBlind] = ["", false];
    signal.addEventListener("abort", () => end(signal.reason), { signal: listening.signal });
    /** @type {Record<string, (data: any) => void>} */
    const handlers = {
      "assistant.message": ({ content }) => (text = content),
      "pictures.dropped": () => (isBlind = hasImage),
      done({ how }) {
        if (how === "stopped") end(new Error("The user stopped the reply."));
        else if (isBlind) end(partial("NoPicturesError", "The model takes no pictures, so it did not see this one."));
        else
          end(
            how === "cut_off"
              ? partial("CutOffError", "The reply was cut off at the model's length limit.")
              : undefined,
          );
      },
      error: (error) => end(new Error(explained(error))),
    };
    const close = listenTo(`/api/stream/${streamId}`, handlers, () =>
      end(new Error("The reply was lost with the connection.")),
    );
  });
}
