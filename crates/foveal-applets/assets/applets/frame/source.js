// Injects the applet's style and script, and logs what the sandbox would otherwise block silently.

import { running } from "./console.js";

/**
 * @param {"script" | "style"} tag
 * @param {string} text
 */
function elementWithText(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/**
 * @param {Function} kind
 * @param {string} source
 */
function parses(kind, source) {
  try {
    return Boolean(kind(source));
  } catch {
    return false;
  }
}

/**
 * A script with `await` at its top level runs in a function. Its own functions stay global, for `onclick` attributes.
 * @param {string} source
 */
function runnable(source) {
  if (parses(Function, source) || !parses((async () => {}).constructor, source)) return source;
  const names = Array.from(source.matchAll(/^(?:async\s+)?function\s+([\w$]+)/gm), ([, name]) => name);
  const shared = names.map((name) => `if (typeof ${name} === "function") window.${name} = ${name};`);
  return `(async () => {${shared.join("")}${source}\n})()`;
}

/**
 * The script runs once the HTML is parsed, before `DOMContentLoaded`.
 * @param {{ js: string, css: string, theme: string }} parts
 */
export function inject({ js, css, theme }) {
  const style = elementWithText("style", css);
  document.head.append(...(theme ? [elementWithText("style", theme)] : []), style);
  const run = () => {
    // After any styles in the document's own head.
    document.head.append(style);
    const script = elementWithText("script", `${runnable(js)}\n//# sourceURL=script.js`);
    running.file = "script.js";
    document.head.append(script);
    running.file = "content.html";
    script.remove();
  };
  document.addEventListener("readystatechange", run, { once: true });
}

/** @param {(level: string, text: string) => void} log */
export function explainSandbox(log) {
  for (const [name, result] of Object.entries({ alert: undefined, confirm: false, prompt: null, open: null })) {
    const refuse = () => {
      log("error", `${name}() does nothing in an applet: show it in the page, such as in a <dialog>`);
      return result;
    };
    Object.assign(window, { [name]: refuse });
  }
  // No content security policy covers WebRTC.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) Reflect.deleteProperty(window, name);

  addEventListener("submit", (event) => {
    const method =
      event.submitter?.getAttribute("formmethod") ?? /** @type {Element} */ (event.target).getAttribute("method");
    if (method?.toLowerCase() !== "dialog") event.preventDefault();
  });
  addEventListener("click", (event) => {
    const href = (event.target instanceof Element ? event.target.closest("a[href]") : null)?.getAttribute("href");
    if (event.defaultPrevented || typeof href !== "string" || /^(#|javascript:)/.test(href)) return;
    event.preventDefault();
    log("warn", `The link to ${href.slice(0, 200)} was not followed: an applet cannot navigate or download`);
  });
}
