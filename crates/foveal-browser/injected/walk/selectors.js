// Splits CSS selectors, as the browser writes them, into their parts.

const SELECTOR_TOKEN =
  /\\[\da-f]{1,6} ?|\\[^]|"(?:\\[^]|[^"\\])*"|\s*[>+~,]\s*|\s+|::?|[.#()[\]]|[^\\"\s>+~,:.#()[\]]+/gi;

/**
 * @typedef {object} Compound
 * @property {string} combinator The one before it: a space, `>`, `+` or `~`. The first has none.
 * @property {string[]} simples Such as `a`, `.b`, `[c]` and `:not(d)`.
 */

/**
 * @param {string} list
 * @returns {Compound[][]} One for each selector of the list.
 */
export function parseSelectors(list) {
  /** @type {Compound} */
  let compound = { combinator: "", simples: [] };
  const selectors = [[compound]];
  let depth = 0;
  for (const token of list.trim().match(SELECTOR_TOKEN) ?? []) {
    const sign = depth === 0 ? token.trim() : null;
    if (sign === ",") {
      selectors.push([(compound = { combinator: "", simples: [] })]);
    } else if (sign === "" || sign === ">" || sign === "+" || sign === "~") {
      selectors[selectors.length - 1].push((compound = { combinator: sign || " ", simples: [] }));
    } else {
      if (!compound.simples.length || (depth === 0 && /^[:.#[]/.test(token))) compound.simples.push("");
      compound.simples[compound.simples.length - 1] += token;
      depth += Number(token === "(" || token === "[") - Number(token === ")" || token === "]");
    }
  }
  return selectors;
}
