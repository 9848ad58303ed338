// What Rust calls in the isolated world of each frame.

import { aim, relay, reveal } from "./act/aim.js";
import { assign, commit, choices, choose, fieldValue, finishStep, focus, stepUpTo } from "./act/fields.js";
import { lowerGuard, raiseGuard } from "./act/guard.js";
import { awaitChange, beginAction, endAction, roots, scrollStamp, settle } from "./activity.js";
import { idOf, issuedCount, nodeFor, pinned } from "./registry.js";
import { canvasPixels, view } from "./view.js";
import { read } from "./walk/read.js";

/**
 * Searches the shadow trees that the last read came across, too.
 * @param {string} selector
 */
function query(selector) {
  try {
    const found = [...roots].flatMap((root) => [...root.querySelectorAll(selector)]);
    for (const element of found) pinned.add(element);
    return { ids: found.map((element) => idOf(element)), issued: issuedCount() };
  } catch {
    return null;
  }
}

/** @type {Record<string, (...args: any[]) => unknown>} */
const calls = {
  aim,
  assign,
  awaitChange,
  beginAction,
  commit,
  canvasPixels,
  choices,
  choose,
  endAction,
  fieldValue,
  finishStep,
  focus,
  lowerGuard,
  query,
  raiseGuard,
  read,
  relay,
  reveal,
  scrollStamp,
  settle,
  stepUpTo,
  view,
};

Object.assign(globalThis, {
  foveal: {
    /**
     * One string crosses the protocol far faster than a tree of objects.
     * @param {string} name
     * @param {unknown[]} args
     */
    call: async (name, args) => JSON.stringify(await calls[name](...args)) ?? "null",
    /** @param {number} id */
    element: (id) => nodeFor(id).element,
  },
});
