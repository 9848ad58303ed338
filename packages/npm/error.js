// The error for a command that was refused or has failed.

/** @import { Acted, Code, ErrorDetails, Reply } from "./index.js" */

class FovealError extends Error {
  name = "FovealError";

  /** @param {Reply} reply One that is not `ok`. */
  constructor(reply) {
    const { code, message, hint, candidates = [], acted } = /** @type {ErrorDetails} */ (reply.error);
    super(`${code}: ${message}\nhint: ${hint}`);
    this.code = code;
    this.hint = hint;
    this.candidates = candidates;
    this.acted = acted;
    // Node prints an uncaught error's fields, and the reply would repeat the others.
    Object.defineProperty(this, "reply", { value: reply });
  }
}

/**
 * Returns the reply for a failure that the library has found by itself.
 * @param {Code} code
 * @param {string} message
 * @param {string} hint
 * @param {Acted} acted
 * @returns {Reply}
 */
function failure(code, message, hint, acted = "no") {
  return { ok: false, error: { code, message, hint, acted } };
}

module.exports = { FovealError, failure };
