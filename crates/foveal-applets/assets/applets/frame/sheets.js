// The page's style sheets, rewritten to mean the same in a copy that is drawn as an image.

/** States that a copy cannot be in. An attribute stands for each, with the same specificity. */
export const STATES = [
  "root",
  "hover",
  "active",
  "focus",
  "focus-visible",
  "focus-within",
  "target",
  "modal",
  "popover-open",
  "defined",
];
const STATE = new RegExp(`(?<![:\\\\]):(${STATES.join("|")})(?![\\w-])`, "g");

/**
 * @param {CSSRule} rule
 * @returns {string}
 */
function ruleText(rule) {
  // An image has its own idea of the colour scheme and the pointer.
  if (rule instanceof CSSMediaRule) {
    return matchMedia(rule.conditionText).matches ? Array.from(rule.cssRules, ruleText).join("\n") : "";
  }
  return rule.cssText.replace(/[^{};]*\{/g, (selector) => selector.replace(STATE, "[data-is-$1]"));
}

export function sheetsText() {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
  const texts = sheets.map((sheet) => {
    try {
      const applies = !sheet.disabled && matchMedia(sheet.media.mediaText).matches;
      return applies ? Array.from(sheet.cssRules, ruleText).join("\n") : "";
    } catch {
      // One that the content policy blocked cannot be read.
      return "";
    }
  });
  return `${texts.join("\n")}\n*, ::before, ::after { animation: none !important; transition: none !important }`;
}
