// Collects the applet's console, exceptions, rejections and blocked requests, with places in its own files.

const LONGEST_TEXT = 1000;
/** Errors and other lines have this limit separately. */
const MOST_A_SECOND = 100;

/** A script that does not parse has no name yet, so this says whose it is. */
export const running = { file: "content.html" };

/**
 * @param {string | undefined} url
 * @param {number | string} line
 */
function place(url, line) {
  if (!url || !Number(line)) return "";
  if (url === "script.js") return `script.js:${line}`;
  return url.split("#")[0] === location.href.split("#")[0] ? `${running.file}:${line}` : "";
}

/**
 * The innermost call that is in one of the applet's files.
 * @param {unknown} error
 */
function placeOfError(error) {
  const stack = error instanceof Error ? String(error.stack) : "";
  const calls = stack.matchAll(/([^\s(@]+):(\d+):\d+\)?$/gm);
  return Array.from(calls, ([, url, line]) => place(url, line)).find(Boolean) ?? "";
}

/** @param {unknown} value */
export function described(value) {
  try {
    if (value instanceof Error) return `${value.name}: ${value.message}`;
    if (value instanceof Element) return `<${value.localName}${value.id && ` id="${value.id}"`}>`;
    return (typeof value === "object" && JSON.stringify(value)) || String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

/** @param {(level: string, text: string, where: string) => void} send */
export function watchConsole(send) {
  const recent = { since: 0, errors: 0, others: 0 };
  /** @type {(level: string, text: string, where?: string) => void} */
  const log = (level, text, where) => {
    if (performance.now() - recent.since > 1000)
      Object.assign(recent, { since: performance.now(), errors: 0, others: 0 });
    if (++recent[level === "error" ? "errors" : "others"] > MOST_A_SECOND) return;
    send(level, text.slice(0, LONGEST_TEXT), where ?? placeOfError(new Error()));
  };

  for (const level of /** @type {const} */ (["error", "warn", "log", "info", "debug"])) {
    const native = console[level];
    console[level] = (...values) => {
      log(level, values.map(described).join(" "));
      native(...values);
    };
  }
  console.assert = (holds, ...values) => {
    if (!holds) console.error("Assertion failed:", ...values);
  };
  addEventListener("error", ({ message, error, filename, lineno }) => {
    // A ResizeObserver loop notice is not an error of the applet's.
    if (message === undefined || message.startsWith("ResizeObserver loop")) return;
    const text = message.replace(/Failed to execute 'append' on 'Element': /, "");
    const unparsed = running.file === "script.js" && `script.js:${lineno}`;
    log("error", text, placeOfError(error) || place(filename, lineno) || unparsed || "");
  });
  addEventListener("unhandledrejection", ({ reason }) => {
    log("error", `Uncaught (in promise) ${described(reason)}`, placeOfError(reason));
  });
  addEventListener("securitypolicyviolation", ({ blockedURI, effectiveDirective, sourceFile, lineNumber }) => {
    const text = `Blocked ${blockedURI || "a request"} (${effectiveDirective}): an applet has no network, so put all that it needs in its own files`;
    log("error", text, place(sourceFile, lineNumber));
  });
  return log;
}
