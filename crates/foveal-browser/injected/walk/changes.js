// Works out which elements a change since the last read can have reached. In doubt, that is all of them.

import { canRunScripts } from "../activity.js";
import { checkTrackedValues, hasSelfMovingElement, invalidate, takeChanges } from "../cache-deps.js";
import { focusedElement } from "../flat-tree.js";
import { askHooks } from "../hooks-channel.js";
import { canvasColour } from "../visibility/background.js";
import { isPinchZoomed } from "./clip.js";
import { StyleRules } from "./style-rules.js";

/**
 * @typedef {object} Changes
 * @property {Set<Element>} restyled All in these is walked again.
 * @property {Set<Element>} touched These are walked again, but their children may not need to be.
 * @property {boolean} hasContainerQueries
 */

/** @type {CSSStyleSheet[]} */
let knownSheets = [];
let knownSheetSettings = "";
/** Undefined until they have been read, and null if they cannot be. @type {ReturnType<typeof readRules> | undefined} */
let knownRules;
/** How many elements have been walked since the sheets last changed. */
let walkedWithSheets = 0;
/** The page as the last read found it. @type {ReturnType<typeof pageState> | null} */
let lastPageState = null;

// A picture that a style sheet loads may resize anything, and no event says where.
new PerformanceObserver((list) => {
  const entries = /** @type {PerformanceResourceTiming[]} */ (list.getEntries());
  if (entries.some((it) => it.initiatorType === "css")) invalidate();
}).observe({ type: "resource" });

function readRules() {
  try {
    const { states, byPosition, byNeighbour, media, hasContainerQueries } = new StyleRules(knownSheets);
    const joined = (/** @type {Set<string>} */ selectors) => {
      const list = selectors.has("*") ? "*" : [...selectors].join();
      // This throws if the browser does not take it.
      if (list) document.documentElement.matches(list);
      return list;
    };
    return {
      states: [...states].map(([state, where]) => ({ state: joined(new Set([state])), where: joined(where) })),
      byPosition: joined(byPosition),
      byNeighbour: joined(byNeighbour),
      media: [...media.values(), matchMedia("(prefers-color-scheme: dark)"), matchMedia("(forced-colors)")],
      hasContainerQueries,
    };
  } catch {
    return null;
  }
}

/** @param {CSSStyleSheet} sheet */
function ruleCountOf(sheet) {
  try {
    return sheet.cssRules.length;
  } catch {
    return Infinity;
  }
}

/** Returns the page's style rules, once the walks have cost more than reading them does. */
function currentRules() {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
  const settings = sheets.map((it) => [it.disabled, it.media.mediaText]).join();
  const areTheSame = settings === knownSheetSettings && sheets.every((it, at) => it === knownSheets[at]);
  if (!askHooks("hasKeptStyles") || !areTheSame)
    [knownSheets, knownSheetSettings, knownRules, walkedWithSheets, lastPageState] = [
      sheets,
      settings,
      undefined,
      0,
      null,
    ];
  if (knownRules !== undefined) return knownRules;
  walkedWithSheets += document.getElementsByTagName("*").length;
  const isWorthIt = walkedWithSheets >= sheets.reduce((count, it) => count + ruleCountOf(it), 0);
  return isWorthIt ? (knownRules = readRules()) : null;
}

/** @param {NonNullable<ReturnType<typeof readRules>>} rules */
function pageState({ states, media }) {
  const fonts = [...document.fonts].map((it) => it.status);
  const all = [innerWidth, innerHeight, devicePixelRatio, document.designMode, canvasColour(), fonts];
  return {
    /** What can restyle any element. */
    stamp: JSON.stringify([all, Boolean(document.fullscreenElement), media.map((it) => it.matches)]),
    inStates: states.map(({ state }) => new Set(document.querySelectorAll(state))),
    animated: document.getAnimations().flatMap((it) => /** @type {KeyframeEffect} */ (it.effect).target ?? []),
    focused: focusedElement(),
  };
}

/**
 * @param {Iterable<Element | null>} parents
 * @param {string} selector
 */
function childrenMatching(parents, selector) {
  return selector
    ? [...parents].flatMap((it) => [...(it?.children ?? [])].filter((child) => child.matches(selector)))
    : [];
}

/** @returns {Changes | null} Null if changes cannot be followed on this page, so that nothing is worth keeping. */
export function changesSinceLastRead() {
  const rules = currentRules();
  const before = lastPageState;
  const now = rules && canRunScripts && !isPinchZoomed() && !hasSelfMovingElement(document) ? pageState(rules) : null;
  lastPageState = now;
  if (before && now) checkTrackedValues();
  const { restyled, edited, refilled, hasAny, hadInput, isInDoubt } = takeChanges();
  if (!rules || !now) return null;

  const { hasContainerQueries } = rules;
  const all = { restyled: new Set([document.documentElement]), touched: new Set(), hasContainerQueries };
  if (isInDoubt || before?.stamp !== now.stamp) return all;
  const switched = now.inStates.map((it, at) => [...it.symmetricDifference(before.inStates[at])]);
  const animated = [...before.animated, ...now.animated];
  // The browser has seen a change, or there would be no read, and nothing explains it.
  if (!hasAny && !hadInput && !animated.length && before.focused === now.focused && !switched.flat().length) return all;

  switched.forEach((elements, at) => {
    for (const element of elements) if (element.matches(rules.states[at].where)) restyled.add(element);
  });
  const neighbours = childrenMatching(new Set([...restyled].map((it) => it.parentElement)), rules.byNeighbour);
  for (const element of [...neighbours, ...childrenMatching(refilled, rules.byPosition), ...animated])
    restyled.add(element);
  /** @type {Set<Element>} */
  const touched = new Set();
  const focused = before.focused === now.focused ? [] : [before.focused, now.focused];
  for (let element of [...restyled, ...edited, ...refilled, ...focused])
    for (; element && !touched.has(element); element = element.parentElement) touched.add(element);
  return { restyled, touched, hasContainerQueries };
}
