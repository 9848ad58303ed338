// The entry point: lists the functions that Rust calls in the isolated world of each frame.

import { aim, aimThroughFrame, reveal } from "./act/aim.js";
import { beginTransfer, endTransfer, paste, selectedText } from "./act/clipboard.js";
import { acceptsDrop, wasDropRefused } from "./act/drop.js";
import {
  activate,
  assign,
  choices,
  choose,
  chooseIfKeyWasIgnored,
  commit,
  fieldValue,
  focus,
  hasFocus,
  isFileField,
  neededInput,
  openPicker,
  selectNeighbourOf,
  slideBeside,
} from "./act/fields.js";
import { stopGuard, startGuard } from "./act/guard.js";
import { selectRange, selectableText } from "./act/words.js";
import { askHooks } from "./hooks-channel.js";
import { drawLazyContent, releaseLazyContent } from "./lazy-content.js";
import { opaqueCoverOf } from "./visibility/cover.js";
import {
  awaitChange,
  beginAction,
  endAction,
  movingAnimations,
  roots,
  scrollStamp,
  settle,
  takeDownloadCount,
} from "./activity.js";
import { takeTransientMessages } from "./transient-messages.js";
import { addClosedRoot, focusedElement } from "./flat-tree.js";
import { hasKnownChanges, hasOnlyChangedText, noteElementChange } from "./cache-deps.js";
import {
  currentNodes,
  elementFor,
  idOf,
  idCount,
  lastMatches,
  nodeFor,
  matchedElements,
  reportedId,
} from "./registry.js";
import { shownHtml } from "./shown-html.js";
import { sourceTextsWith } from "./source-texts.js";
import { inspectElement } from "./inspect.js";
import { noticesScrolling, scrollWithoutWheel, setScrollOffset } from "./act/scrolling.js";
import { editStorage, fillSessionStorage, storage } from "./storage.js";
import { hostCandidates } from "./walk/hosts.js";
import { canvasPixels, view } from "./view.js";
import { currentVisibility } from "./visibility/visibility.js";
import { read, validReadNumber } from "./walk/read.js";
import { CONTROL_ROLES } from "./walk/roles.js";

/** @param {string} selector */
const queryAllRoots = (selector) => [...roots].flatMap((root) => [...root.querySelectorAll(selector)]);

/**
 * Returns the ids of a selector's matches, also in the shadow trees that the last read found.
 * @param {string} selector
 */
function query(selector) {
  try {
    const found = queryAllRoots(selector);
    lastMatches.clear();
    for (const element of found) {
      // A control is reported in the same way, whether or not it was asked for.
      const isControl = CONTROL_ROLES.has(currentNodes.get(idOf(element))?.role ?? "");
      if (!isControl && !matchedElements.has(element)) noteElementChange("edited", element);
      matchedElements.add(element);
      lastMatches.set(idOf(element), element);
    }
    return { ids: [...lastMatches.keys()], idCount, hasChanged: hasKnownChanges() };
  } catch {
    return null;
  }
}

/**
 * Whether an element that is not shown has exactly this text.
 * @param {string} text
 */
function hasHidden(text) {
  const wanted = text.trim().toLowerCase();
  const leaves = queryAllRoots(":not(script, style, title, :has(*))");
  const named = leaves.filter((leaf) => leaf.textContent?.trim().toLowerCase() === wanted);
  return named.some((leaf) => !currentVisibility().textIn(leaf).trim());
}

/** @returns {boolean} False for a page, which may yet start a download of its own. */
function saveShownFile() {
  if (/html/.test(document.contentType) || !/^(https?|blob|data|file):/.test(location.href)) return false;
  const link = /** @type {HTMLAnchorElement} */ (document.createElementNS("http://www.w3.org/1999/xhtml", "a"));
  Object.assign(link, { href: location.href, download: "" }).click();
  return true;
}

/** @returns {Promise<string | null>} The document in Base64, if it is a PDF. */
async function shownPdf() {
  if (document.contentType !== "application/pdf") return null;
  const file = await fetch(location.href, { cache: "force-cache" }).then(
    (it) => it.blob(),
    () => new Blob(),
  );
  const reader = new FileReader();
  reader.readAsDataURL(file);
  await new Promise((resolve) => (reader.onloadend = resolve));
  return `${reader.result}`.split(",")[1] ?? "";
}

/**
 * Settles, and also answers what Rust would ask next, since each call takes half a millisecond.
 * @param {Parameters<typeof settle>} args
 */
async function settleAndReport(...args) {
  const isSettled = await settle(...args);
  const focused = focusedElement();
  const id = focused instanceof HTMLInputElement ? reportedId(focused) : null;
  return {
    isSettled,
    downloads: takeDownloadCount(),
    messages: takeTransientMessages(),
    validReadNumber: validReadNumber(),
    hasOnlyChangedText: hasOnlyChangedText() && !movingAnimations().length,
    focusedValue: id !== null && currentNodes.has(id) ? [id, fieldValue(id)] : null,
  };
}

/** @param {string} timeZone */
function knowsTimeZone(timeZone) {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** @type {Record<string, (...args: any[]) => unknown>} */
const calls = {
  acceptsDrop,
  wasDropRefused,
  activate,
  aim,
  aimThroughFrame,
  askHooks,
  assign,
  awaitChange,
  beginAction,
  beginTransfer,
  canvasPixels,
  checkedBackground: (id) => currentVisibility().backgroundOfFrame(nodeFor(id), true),
  choices,
  choose,
  chooseIfKeyWasIgnored,
  commit,
  drawLazyContent,
  editStorage,
  endAction,
  endTransfer,
  fieldValue,
  fillSessionStorage,
  focus,
  hasFocus,
  hasHidden,
  inspectElement,
  isFileField,
  knowsTimeZone,
  neededInput,
  opaqueCoverOf,
  paste,
  query,
  read,
  releaseLazyContent,
  reveal,
  saveShownFile,
  scrollStamp,
  openPicker,
  selectNeighbourOf,
  selectRange,
  selectableText,
  selectedText,
  setScrollOffset,
  scrollWithoutWheel,
  noticesScrolling,
  settle: settleAndReport,
  shownHtml,
  shownPdf,
  slideBeside,
  sourceTextsWith,
  startGuard,
  stopGuard,
  storage,
  validReadNumber,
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
    // These pass nodes, which JSON cannot.
    element: elementFor,
    takeHostCandidates: () => hostCandidates.splice(0),
    addClosedRoot,
  },
});
