// An applet's prompts on their way to the server, which bounds them. This only keeps a flood from reaching it.

import { HttpError, post } from "../requests.js";
import { sleep } from "../sleep.js";
import { replyOf } from "./api.js";

const MOST_WAITING = 32;
/** An applet that asks again at once after each failure must not keep the page or the server busy. */
export const PAUSE_AFTER_FAILURE_MS = 500;

/** @import { Prompt as Sent } from "../applets/host.js" */

/** One applet's prompts in one conversation. */
export class AppletPrompts {
  #ending = new AbortController();
  /** @type {Promise<unknown>} */
  #admitting = Promise.resolve();
  /** @type {Promise<unknown>} */
  #reading = Promise.resolve();
  #waiting = 0;
  #failures = 0;
  /** @type {unknown} */
  #lastFailure;

  /** @param {string} conversationId */
  constructor(conversationId) {
    this.conversationId = conversationId;
  }

  /** Takes back a question that the user has not answered. */
  end() {
    this.#ending.abort(new Error("The applet was closed, or another conversation was opened."));
  }

  /** @param {Sent} sent */
  async send(sent) {
    const streamId = await (sent.isClicked ? this.#post(sent) : this.#inTurn(sent));
    if (sent.kind === "submit") return "";
    // Replies come in the order of their prompts, so one connection serves them all.
    const reply = this.#reading.then(() => replyOf(streamId, this.#ending.signal, Boolean(sent.imageData)));
    this.#reading = reply.catch(() => {});
    return reply;
  }

  /**
   * Prompts that stood behind a refused one, or behind a question, are refused with it.
   * @param {Sent} sent
   */
  async #inTurn(sent) {
    if (this.#waiting >= MOST_WAITING) throw new Error("Too many prompts are waiting. Send one at a time.");
    const failures = this.#failures;
    this.#waiting++;
    const admitted = this.#admitting.then(async () => {
      if (failures !== this.#failures) throw this.#lastFailure;
      return this.#post(sent).catch((error) => {
        if (!(error instanceof HttpError && [400, 413].includes(error.status))) this.#refuseThoseWaiting(error);
        throw error;
      });
    });
    this.#admitting = admitted.catch(() => {
      if (this.#waiting <= 1) return sleep(PAUSE_AFTER_FAILURE_MS);
    });
    return admitted.finally(() => this.#waiting--);
  }

  /** @param {unknown} error */
  #refuseThoseWaiting(error) {
    this.#failures++;
    this.#lastFailure = error;
  }

  /**
   * @param {Sent} sent
   * @returns {Promise<string>}
   */
  async #post({ slug, prompt, imageData, isClicked }) {
    const { signal } = this.#ending;
    const body = { slug, prompt, imageData, isClicked, conversationId: this.conversationId };
    const { streamId, wasAsked } = await post("/api/applet-prompt", body, { signal }).finally(() =>
      signal.throwIfAborted(),
    );
    if (wasAsked) this.#refuseThoseWaiting(new Error("The user allowed one prompt, and this one came after it."));
    return streamId;
  }
}
