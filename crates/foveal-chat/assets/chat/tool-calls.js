// A tool call in the transcript: one line that opens to its arguments and its result, with its pictures below.

import { fill, make } from "../dom.js";
import { gallery } from "./markup.js";

/** @import { Call, Result } from "./api.js" */

/** The keys that say most about a call. */
const SUMMARY_KEYS = ["slug", "name", "url", "target", "text", "path", "keys", "command", "a"];

/**
 * @param {string} json
 * @returns {Record<string, unknown> | null}
 */
function parsed(json) {
  try {
    const value = JSON.parse(json);
    return value?.constructor === Object ? value : null;
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {unknown} value
 */
function field(name, value) {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const box = make("pre", "", text || " ");
  if (text.length > 300) box.tabIndex = 0;
  return [make("dt", "", name), make("dd", "", box)];
}

export class ToolCall {
  #verdict = make("span", "verdict", "Running");
  #fields = make("dl");
  element = make("div", "call running");

  /** @param {Call} call */
  constructor({ id, name, arguments: json }) {
    this.id = id;
    this.name = name;
    const keys = parsed(json);
    const about = SUMMARY_KEYS.map((key) => keys?.[key]).find((value) => typeof value === "string");
    const fields = keys ? Object.entries(keys).flatMap(([key, value]) => field(key, value)) : field("arguments", json);
    fill(this.#fields, ...fields);
    const line = make("summary", "", make("code", "", name), make("span", "one-line", about), this.#verdict);
    this.element.append(make("details", "", line, this.#fields));
  }

  /** @param {Result} result */
  finish({ text, pictures, is_error }) {
    this.element.className = `call ${is_error ? "bad" : "good"}`;
    this.#verdict.textContent = is_error ? "Failed" : "Done";
    this.#fields.append(...field("result", text.trimEnd()));
    const shown = gallery(pictures, `The picture from ${this.name}`);
    if (shown) this.element.append(shown);
  }
}
