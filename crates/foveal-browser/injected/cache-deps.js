// Collects what has changed since the last read. Rust checks style and layout by the browser's own counts.

import { findings } from "./walk/findings.js";

/** More changes than this are not worth telling apart. */
const MOST_CHANGES = 2000;

function noChanges() {
  return {
    /** Elements whose styles may have changed, with those of all in them. @type {Set<Element>} */
    restyled: new Set(),
    /** Elements that have changed in a way which restyles nothing. @type {Set<Element>} */
    edited: new Set(),
    /** Elements that have gained or lost children. @type {Set<Element>} */
    refilled: new Set(),
    /** Whether anything is known to have changed, if only a scroll position. */
    hasAny: false,
    /** Whether anything has changed other than the text in a field of one line. */
    hasMoreThanText: false,
    /** Whether there was input, after which the browser restyles what was pressed. */
    hadInput: false,
    /** Whether any part of the page may have changed. */
    isInDoubt: false,
  };
}

let changes = { ...noChanges(), hasAny: true, isInDoubt: true };

/** Makes the next read walk the whole page. */
export function invalidate() {
  changes.hasAny = changes.isInDoubt = true;
}

/**
 * @param {"restyled" | "edited" | "refilled"} how
 * @param {unknown} element Anything but an element counts only as a change somewhere.
 */
export function noteElementChange(how, element) {
  changes.hasAny = true;
  changes.hasMoreThanText ||= how !== "edited" || !(element instanceof HTMLInputElement);
  if (changes[how].size >= MOST_CHANGES) invalidate();
  else if (element instanceof Element) changes[how].add(element);
}

/** @param {boolean} hadInput */
export function setHadInput(hadInput) {
  changes.hadInput = hadInput;
}

/** These move things by themselves, and are not among a document's animations. */
const SELF_MOVING = "marquee, animate, animateMotion, animateTransform, set";
/** The roots that had none, with no element added anywhere since. @type {WeakSet<Document | ShadowRoot>} */
let stillRoots = new WeakSet();

/** @param {Document | ShadowRoot} root */
export function hasSelfMovingElement(root) {
  if (!stillRoots.has(root) && !root.querySelector(SELF_MOVING)) stillRoots.add(root);
  return !stillRoots.has(root);
}

/** @param {MutationRecord[]} records */
export function noteMutations(records) {
  const addsElements = (/** @type {MutationRecord} */ it) => [...it.addedNodes].some((node) => node instanceof Element);
  if (records.some(addsElements)) stillRoots = new WeakSet();
  for (const { type, target, addedNodes, attributeName } of records) {
    if (changes.isInDoubt || target === document) return invalidate();
    const hadMoreThanText = changes.hasMoreThanText;
    if (type === "attributes") noteElementChange("restyled", target);
    else if (type === "characterData") noteElementChange("edited", target.parentNode);
    else noteElementChange("refilled", target);
    for (const added of addedNodes) noteElementChange("restyled", added);
    // Some frameworks copy a field's text to its attribute.
    if (attributeName === "value" && target === document.activeElement) changes.hasMoreThanText = hadMoreThanText;
  }
}

/**
 * Measures and tracks a value that can change with no mutation, restyle or layout.
 * @template {Element} S
 * @template T
 * @param {S} subject
 * @param {(subject: S) => T} measure
 */
export function track(subject, measure) {
  const value = measure(subject);
  findings.tracked.push({ subject, measure, value });
  return value;
}

export function hasKnownChanges() {
  return changes.hasAny;
}

export function hasOnlyChangedText() {
  return !changes.isInDoubt && !changes.hasMoreThanText;
}

/** Measures the tracked values again, and notes those that differ. */
export function checkTrackedValues() {
  if (changes.isInDoubt) return;
  for (const { subject, measure, value } of findings.tracked)
    if (measure(subject) !== value) noteElementChange("edited", subject);
}

export function takeChanges() {
  const taken = changes;
  changes = noChanges();
  return taken;
}
