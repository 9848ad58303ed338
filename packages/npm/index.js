// The library. Its methods come from `commands.js`, and its types and their comments are in `index.d.ts`.
// It is CommonJS, which can be both imported and required.

const { findBinary } = require("./binary.js");
const { COMMANDS } = require("./commands.js");
const { Connection } = require("./connection.js");
const { FovealError } = require("./error.js");

/**
 * Returns the keys of a call: the arguments by their names, and the object that may follow them.
 * @param {string[]} names
 * @param {any[]} given
 * @returns {Record<string, any>}
 */
function keysOf(names, given) {
  const isKeys = (/** @type {unknown} */ it) => Object.prototype.toString.call(it) === "[object Object]";
  const values = given.filter((it, at) => at < given.length - 1 || !isKeys(it));
  if (values.slice(names.length).some((it) => it !== undefined))
    throw new TypeError(`Expected at most these arguments: ${[...names, "an object of keys"].join(", ")}`);
  const named = names.map((name, at) => [name, values[at]]).filter(([, value]) => value !== undefined);
  return { ...given[values.length], ...Object.fromEntries(named) };
}

class Session {
  #name;
  /** @type {Connection | undefined} */
  #connection;

  static {
    for (const [method, { command, names, lists }] of Object.entries(COMMANDS)) {
      /**
       * @this {Session}
       * @param {unknown[]} given
       */
      const value = async function (...given) {
        const reply = await this.#call(command, keysOf(names, given));
        // A list that the reply leaves out is there all the same, but is not printed with it.
        for (const name of lists)
          if (!(name in reply)) Object.defineProperty(reply, name, { value: [], writable: true });
        return reply;
      };
      Object.defineProperty(value, "name", { value: method });
      Object.defineProperty(this.prototype, method, { value, writable: true, configurable: true });
    }
  }

  /** @param {string} [name] */
  constructor(name) {
    this.#name = name;
  }

  /**
   * @param {string} command
   * @param {Record<string, unknown>} keys
   */
  async #call(command, keys) {
    if (!this.#connection?.isOpen) this.#connection = new Connection(this.#name);
    const connection = this.#connection;
    const reply = await connection.call(command, keys);
    if (!reply.ok) throw new FovealError(reply);
    // With a window or an application named, `close` is for that.
    if (command === "close" && !keys.app && !keys.window && !keys.pid) await connection.end();
    return reply;
  }

  async [Symbol.asyncDispose]() {
    await this.#connection?.end();
  }
}

/**
 * Returns a function that starts a session with this command.
 * @param {"open" | "launch"} method
 * @returns {(...given: unknown[]) => Promise<Session>}
 */
function starterFor(method) {
  return async (...given) => {
    const { session: name, ...keys } = keysOf(COMMANDS[method].names, given);
    const session = new Session(name);
    try {
      await Reflect.get(session, method).call(session, keys);
      return session;
    } catch (error) {
      await session[Symbol.asyncDispose]();
      throw error;
    }
  };
}

const [open, launch] = [starterFor("open"), starterFor("launch")];

module.exports = { FovealError, Session, findBinary, launch, open };
