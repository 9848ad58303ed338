// Runs on the result of `eval`, and makes JSON of any value.

/**
 * @param {unknown} result
 * @returns {Promise<string>}
 */
export async function exportValue(result) {
  /** @type {unknown[]} */
  const ancestors = [];
  /**
   * @this {unknown}
   * @param {string} _key
   * @param {unknown} value
   */
  function replace(_key, value) {
    if (typeof value === "bigint" || typeof value === "symbol" || typeof value === "function") return String(value);
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Element) return `<${value.localName}${value.id ? ` id="${value.id}"` : ""}>`;
    if (value instanceof Node || value instanceof Window || value instanceof Error || value instanceof RegExp) {
      return value instanceof Text ? value.data : String(value);
    }
    ancestors.length = ancestors.lastIndexOf(this) + 1;
    if (ancestors.includes(value)) return "[circular]";
    const isList = !Array.isArray(value) && Symbol.iterator in value;
    const plain = isList ? Array.from(/** @type {Iterable<unknown>} */ (value)) : value;
    ancestors.push(value, plain);
    return plain;
  }
  return JSON.stringify(await result, replace) ?? "null";
}
