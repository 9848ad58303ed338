// Formats numbers, durations and errors for display.

/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.round(ms / 1000);
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  return seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** @param {string} text */
export const sentence = (text) =>
  text.replace(/^(?!https?:)./, (first) => first.toUpperCase()) + (/[.!?]$/.test(text) ? "" : ".");

/**
 * Backticks mark a command in a terminal, and read as noise on a page. What is in double quotes is not foveal's own.
 * @param {string} text
 */
const withoutBackticks = (text) =>
  text.replace(/"(?:[^"\\]|\\.)*"|`([^`]+)`/g, (all, code) => (code ? `“${code}”` : all));

/** @param {{message: string, hint?: string}} error */
export const explained = ({ message, hint }) => sentence(withoutBackticks(hint ? `${message}; ${hint}` : message));
