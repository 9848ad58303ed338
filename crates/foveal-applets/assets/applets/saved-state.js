// One applet's saved state, as one page sees it. A save never replaces a state that this page has not loaded.

import { HttpError, request } from "../requests.js";

const CONFLICT = 409;

export class SavedState {
  #path;
  #version;
  #onConflict;
  /** The JSON that could not be saved. @type {string | null} */
  #refused = null;

  /**
   * @param {string} path
   * @param {string | null} version That of the state when the applet was loaded.
   * @param {(hasOne: boolean) => void} onConflict
   */
  constructor(path, version, onConflict) {
    this.#path = path;
    this.#version = version;
    this.#onConflict = onConflict;
  }

  async load() {
    const response = await request(this.#path);
    this.#accept(response);
    return response.json();
  }

  /** @param {string} json */
  async save(json) {
    const headers = new Headers(this.#version ? { "If-Match": this.#version } : {});
    try {
      this.#accept(await request(this.#path, { method: "PUT", headers, body: json }));
    } catch (error) {
      if (!(error instanceof HttpError && error.status === CONFLICT)) throw error;
      this.#refused = json;
      this.#onConflict(true);
      throw Object.assign(new Error("Another tab has saved a newer state. Load that, and save again."), {
        name: "ConflictError",
      });
    }
  }

  /** Saves what was refused, because the user has chosen so. */
  async overwrite() {
    if (this.#refused === null) return;
    this.#version = null;
    await this.save(this.#refused);
  }

  /** @param {Response} response */
  #accept(response) {
    [this.#version, this.#refused] = [response.headers.get("ETag"), null];
    this.#onConflict(false);
  }
}
