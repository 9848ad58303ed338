// Finds a value in the page's source, shown or not. Text that is there before a password is typed is not an echo of it.

import { roots } from "./activity.js";
import { isPassword } from "./walk/controls.js";

const MOST_SOURCE_TEXTS = 2000;
/** How many characters are kept on each side of the value. */
const SOURCE_CONTEXT = 100;

/**
 * In a script, only the words of one string belong together. A string of one word may be the password itself.
 * @param {string} script
 */
const phrasesIn = (script) => script.split(/["'`]/).filter((part) => /\w\W+\w/.test(part));

/**
 * Returns a node's own text, and the line that it is part of.
 * @param {Text} node
 */
function sourceOfText({ data, parentElement: parent }) {
  if (parent?.matches("script, style")) return phrasesIn(data);
  const line = parent && getComputedStyle(parent).display === "inline" ? parent.parentElement : parent;
  return [data, line?.textContent ?? ""];
}

/**
 * Returns an element's attributes, and a field's value as its form would send it.
 * @param {Element} element
 */
function sourceOfElement(element) {
  const texts = [...element.attributes].flatMap(({ name, value }) => {
    if (name.startsWith("on")) return phrasesIn(value);
    return name === "value" ? [] : [`${name} ${value}`, ...phrasesIn(value)];
  });
  const isSent = element instanceof HTMLInputElement && element.name && !isPassword(element);
  return isSent ? [...texts, `${element.name}=${element.value}`] : texts;
}

/**
 * @param {string} value
 * @returns {string[]} Each place where the value stands, with the text around it.
 */
export function sourceTextsWith(value) {
  /** @type {Set<string>} */
  const found = new Set();
  /** @param {string} text */
  const search = (text) => {
    for (let at = text.indexOf(value); at >= 0 && found.size < MOST_SOURCE_TEXTS; at = text.indexOf(value, at + 1)) {
      const around = text.slice(Math.max(0, at - SOURCE_CONTEXT), at + value.length + SOURCE_CONTEXT);
      found.add(around.replace(/\s+/g, " ").toWellFormed());
    }
  };
  for (const root of roots) {
    const nodes = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    while (nodes.nextNode()) {
      const node = nodes.currentNode;
      if (node instanceof Element) sourceOfElement(node).forEach(search);
      else if (node instanceof Text && node.data.includes(value)) sourceOfText(node).forEach(search);
    }
  }
  return [...found];
}
