// What the last read rests on, beyond style and layout. Rust learns of those two from the browser's own counts.

/** Triples of a subject, how to measure it, and what that gave. @type {any[]} */
let grounds = [];
let isInDoubt = true;

export function clearGrounds() {
  grounds = [];
  isInDoubt = false;
}

/** The next read must be a walk. */
export function doubt() {
  isInDoubt = true;
}

/**
 * Measures something that can change with no mutation, restyle or layout.
 * @template S
 * @template {string | number | boolean} T
 * @param {S} subject
 * @param {(subject: S) => T} measure
 */
export function rely(subject, measure) {
  const value = measure(subject);
  grounds.push(subject, measure, value);
  return value;
}

export function groundsHold() {
  if (isInDoubt) return false;
  for (let at = 0; at < grounds.length; at += 3) if (grounds[at + 1](grounds[at]) !== grounds[at + 2]) return false;
  return true;
}
