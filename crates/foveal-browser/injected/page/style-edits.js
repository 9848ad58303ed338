// Knows whether a script has edited a style sheet, which no observer sees.

import { apply, intercept, interceptAccessor, onMessage } from "./intercept.js";

const MOST_RULES_WATCHED = 300;

let hasEditedStyles = false;
/** The rules whose declarations the page has got hold of, and their texts. @type {Map<CSSRule, string>} */
const heldRules = new Map();

/** @type {(native: Function, self: any, args: any[]) => any} */
const noteStyleEdit = (native, self, args) => ((hasEditedStyles = true), apply(native, self, args));

for (const { prototype } of [CSSStyleSheet, CSSGroupingRule, CSSStyleRule, MediaList]) {
  for (const name of [
    "insertRule",
    "deleteRule",
    "addRule",
    "removeRule",
    "replace",
    "replaceSync",
    "appendMedium",
    "deleteMedium",
  ])
    if (Object.hasOwn(prototype, name)) intercept(prototype, name, noteStyleEdit);
}
interceptAccessor(MediaList.prototype, "mediaText", "set", noteStyleEdit);
interceptAccessor(CSSStyleRule.prototype, "selectorText", "set", noteStyleEdit);
for (const name of ["style", "styleMap"]) {
  interceptAccessor(CSSStyleRule.prototype, name, "get", (native, rule, args) => {
    const declarations = apply(native, rule, args);
    if (heldRules.size <= MOST_RULES_WATCHED && !heldRules.has(rule)) heldRules.set(rule, rule.cssText);
    return declarations;
  });
}

onMessage("hasKeptStyles", () => {
  let areKept = !hasEditedStyles && heldRules.size <= MOST_RULES_WATCHED;
  hasEditedStyles = false;
  for (const [rule, text] of heldRules) {
    areKept &&= rule.cssText === text;
    if (!rule.parentStyleSheet) heldRules.delete(rule);
    else if (!areKept) heldRules.set(rule, rule.cssText);
  }
  return areKept;
});
