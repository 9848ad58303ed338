// Tracks the values that the cached snapshot depends on. Rust checks style and layout by the browser's own counts.

/** Triples of a subject, the function that measures it, and the measured value. @type {any[]} */
let cacheDeps = [];
let isInvalidated = true;

export function resetCacheDeps() {
  cacheDeps = [];
  isInvalidated = false;
}

/** Invalidates the cached snapshot, so that the next read walks the page. */
export function invalidate() {
  isInvalidated = true;
}

/**
 * Measures and tracks a value that can change with no mutation, restyle or layout.
 * @template S
 * @template {string | number | boolean} T
 * @param {S} subject
 * @param {(subject: S) => T} measure
 */
export function track(subject, measure) {
  const value = measure(subject);
  cacheDeps.push(subject, measure, value);
  return value;
}

export function cacheDepsAreUnchanged() {
  if (isInvalidated) return false;
  for (let at = 0; at < cacheDeps.length; at += 3)
    if (cacheDeps[at + 1](cacheDeps[at]) !== cacheDeps[at + 2]) return false;
  return true;
}
