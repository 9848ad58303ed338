// Requests to the page's own server. A failure is an Error that can be shown as it is.

import { storedKey } from "./key.js";
import { explained } from "./words.js";

export class HttpError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if the server gave no answer
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function request(path, options) {
  const headers = new Headers(options?.headers);
  headers.set("Authorization", `Bearer ${storedKey()}`);
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new HttpError("foveal does not answer.", 0);
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => null);
  throw new HttpError(explained(body?.error ?? { message: `the server answered ${response.status}` }), response.status);
}

/** @param {string} path */
export const get = async (path) => (await request(path)).json();

/**
 * @param {string} path
 * @param {unknown} [body]
 * @param {RequestInit} [options]
 */
export async function post(path, body = {}, options) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body), ...options })).json();
}

/**
 * Returns a `blob:` URL for a picture, which the caller revokes. A user who copies it does not copy the key.
 * @param {string} path
 */
export const pictureUrl = async (path) => URL.createObjectURL(await (await request(path)).blob());

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
