// Finds the style rules by which a change can reach further than the element that it happens to, and what is in it.

import { parseSelectors } from "./selectors.js";

/** These follow from the attributes of an element and of its ancestors. */
const STATIC_PSEUDO = /^:(root|link|any-link|enabled|disabled|required|optional|read-only|read-write|lang\(.*\))$/;
const LOGICAL_PSEUDO = /^:(?:is|where|not|-webkit-any)\((.*)\)$/s;
const POSITION_PSEUDO = /^:(first|last|only|nth)-/;
/** No script can tell these, or they mean nothing outside a shadow tree. */
const IGNORED_PSEUDO = /^:(visited|scope|host)\b/;
/** The browser's own styles depend on these. */
const BUILT_IN_STATES = ["[popover]:popover-open", "dialog:modal"];

/** @param {string} simple */
function isStatic(simple) {
  const inner = LOGICAL_PSEUDO.exec(simple)?.[1];
  return inner === undefined ? simple[0] !== ":" || STATIC_PSEUDO.test(simple) : !/[:+~]/.test(inner);
}

/** Each selector here matches at least the elements that its rule could. */
export class StyleRules {
  /** For each state, such as `:hover`, the elements whose styles depend on their being in it. @type {Map<string, Set<string>>} */
  states = new Map(BUILT_IN_STATES.map((state) => [state, new Set(["*"])]));
  /** The elements whose styles depend on which siblings they have. @type {Set<string>} */
  byPosition = new Set();
  /** Those whose styles depend on their siblings' attributes or states too. @type {Set<string>} */
  byNeighbour = new Set();
  /** @type {Map<string, MediaQueryList>} */
  media = new Map();
  hasContainerQueries = false;

  /**
   * It throws if a sheet cannot be read, as one from another origin, or has a rule that is not understood.
   * @param {CSSStyleSheet[]} sheets
   */
  constructor(sheets) {
    for (const sheet of sheets) this.#addSheet(sheet);
  }

  /** @param {CSSStyleSheet | null} sheet */
  #addSheet(sheet) {
    if (!sheet) throw new Error("an imported sheet has not loaded");
    this.#addMedia(sheet.media);
    this.#addRules(sheet.cssRules, ":root");
  }

  /** @param {MediaList} media */
  #addMedia({ mediaText }) {
    if (mediaText && !this.media.has(mediaText)) this.media.set(mediaText, matchMedia(mediaText));
  }

  /**
   * @param {CSSRuleList} rules
   * @param {string} outer What `&` stands for.
   */
  #addRules(rules, outer) {
    for (let at = 0, count = rules.length; at < count; at++) {
      const rule = rules[at];
      if (rule instanceof CSSStyleRule) {
        const selector = rule.selectorText.replace(/(?<!\\)&/g, () => `:is(${outer})`);
        if (/[:+~]/.test(selector)) this.#addSelectors(selector, "");
        if (rule.cssRules.length) this.#addRules(rule.cssRules, selector);
      } else if (rule instanceof CSSImportRule) {
        this.#addSheet(rule.styleSheet);
      } else if (rule instanceof CSSGroupingRule) {
        if (rule instanceof CSSMediaRule) this.#addMedia(rule.media);
        if (rule instanceof CSSContainerRule) this.hasContainerQueries = true;
        if (rule.constructor.name === "CSSScopeRule") throw new Error("a scope has selectors of its own");
        this.#addRules(rule.cssRules, outer);
      }
    }
  }

  /**
   * @param {string} list
   * @param {string} context The element that the list is asked of, if it is the argument of a pseudo-class.
   */
  #addSelectors(list, context) {
    for (const compounds of parseSelectors(list)) {
      let [ancestors, subject, isNeighbourBare] = ["", "", true];
      for (const { combinator, simples } of compounds) {
        const isSibling = combinator === "+" || combinator === "~";
        if (!isSibling) ancestors = subject + combinator;
        const pseudoElement = simples.findIndex((it) => it.startsWith("::"));
        const own = pseudoElement < 0 ? simples : simples.slice(0, pseudoElement);
        const base = own.filter(isStatic).join("") || "*";
        subject = context && compounds.length === 1 ? `${context}:is(${base})` : ancestors + base;
        if (isSibling) this.byPosition.add(subject);
        if (isSibling && !isNeighbourBare) this.byNeighbour.add(subject);
        isNeighbourBare = (isNeighbourBare || !isSibling) && /^[\w*-]*$/.test(own.join(""));
        for (const pseudo of own) if (!isStatic(pseudo)) this.#addPseudoClass(pseudo, subject);
      }
    }
  }

  /**
   * @param {string} pseudo
   * @param {string} subject
   */
  #addPseudoClass(pseudo, subject) {
    const inner = LOGICAL_PSEUDO.exec(pseudo)?.[1];
    if (inner !== undefined) {
      this.#addSelectors(inner, subject);
    } else if (POSITION_PSEUDO.test(pseudo)) {
      const counted = / of (.*)\)$/s.exec(pseudo)?.[1];
      this.byPosition.add(subject);
      if (counted) this.byNeighbour.add(subject);
      if (counted) this.#addSelectors(counted, "");
    } else if (!IGNORED_PSEUDO.test(pseudo)) {
      // Asking every element what it has would be slow.
      const [state, where] = pseudo.startsWith(":has(") ? [subject + pseudo, "*"] : [pseudo, subject];
      this.states.set(state, (this.states.get(state) ?? new Set()).add(where));
    }
  }
}
