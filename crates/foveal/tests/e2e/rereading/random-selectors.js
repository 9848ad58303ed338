// Joins seeded random parts into selectors, and returns those that `parseSelectors` splits in another way.
/* global parseSelectors */

const SIMPLES = [
  ".a",
  "#b",
  ".md\\:w-1\\/2",
  ".\\31 0",
  ".x\\,y\\+z\\~",
  '[c~="d, e > (f] \\" :g"]',
  ":hover",
  ":nth-child(2n+1 of .h, .i)",
  ":not(.j > :is(k, l) + m)",
  ":has(> [n])",
];
let seed = 1;
const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
const some = (make) => Array.from({ length: 1 + below(3) }, (_, at) => make(at));
const compound = (at) => ({
  combinator: at ? " >+~"[below(4)] : "",
  simples: [...(below(2) ? ["p"] : []), ...some(() => SIMPLES[below(SIMPLES.length)])],
});

Array.from({ length: 500 }, () => some(() => some(compound))).flatMap((list) => {
  const text = list
    .map((it) => it.map(({ combinator, simples }) => ` ${combinator} ${simples.join("")}`).join(""))
    .join();
  const sheet = new CSSStyleSheet();
  const written = sheet.cssRules[sheet.insertRule(`${text} {}`)].selectorText;
  return JSON.stringify(parseSelectors(written)) === JSON.stringify(list) ? [] : written;
});
