// Finds which of a set of tabs or toggles is the chosen one, where no role or state says so.

import { colourName } from "./icons.js";
import { DISABLED, SELECTED, UNSELECTED, amend } from "./node.js";

/** @import { UiNode } from "./node.js" */

const LARGEST_SET = 16;
/** Real buttons and links that stand further apart are separate commands, of which one may be the main one. */
const WIDEST_GAP_IN_A_SET = 4;
const CHOSEN_WORD = /(^|[\s_-])(active|selected|current|chosen|checked|on)(\s|$)/i;

/** Once all of its items are ticked, a list can no longer be told from one with icons. @type {WeakSet<Element>} */
const listsWithTicks = new WeakSet();

/** @typedef {{ node: UiNode, item: Element }} Member `item` is the node's element, or the wrapper around it. */

/** @param {Member} member */
const markupOf = ({ node, item }) =>
  [node.element, item]
    .map((it) => `${it.getAttribute("class")} ${it.getAttribute("data-state")} ${it.getAttribute("style")}`)
    .join(" ");

/** @param {Member} member */
function lookOf({ node, item }) {
  return [...new Set([node.element, item])]
    .map((it) => getComputedStyle(it))
    .map((it) => [
      it.color,
      it.backgroundColor,
      it.fontWeight,
      it.borderBottomColor,
      it.borderBottomWidth,
      it.boxShadow,
    ])
    .join();
}

/**
 * Whether a button stands out for what it does: it sends a form, or is red as a warning.
 * @param {Member} member
 */
function isACommand({ node: { element, visit } }) {
  const isRed = [visit.style.color, visit.style.backgroundColor].some((it) => colourName(it).startsWith("red"));
  return isRed || element.matches("form button:not([type=button]), input[type=submit]");
}

/** @param {Member[]} members */
function areAdjacent(members) {
  return members.slice(1).every(({ node }, at) => {
    const [a, b] = [members[at].node.edges, node.edges];
    return Math.max(b.left - a.right, b.top - a.bottom) <= WIDEST_GAP_IN_A_SET;
  });
}

/**
 * Returns the one member whose markup has a word such as "active", or else the one that is styled unlike all others.
 * @param {Member[]} members
 */
function oddOneOut(members) {
  const markups = members.map(markupOf);
  if (new Set(markups).size === 1) return undefined;
  // The name of an icon, such as "icon-checked", says what it shows.
  const named = members.flatMap((_, at) => (CHOSEN_WORD.test(markups[at].replace(/\S*icon-\S*/g, "")) ? [at] : []));
  const isInProse = [...(members[0].item.parentNode?.childNodes ?? [])].some(
    (it) => it instanceof Text && /\p{L}/u.test(it.data),
  );
  if (named.length === 1 && !isInProse) return members[named[0]];
  // Among links or rows, one that stands out is more often new or urgent than chosen.
  const isRoleless = members.every(({ node }) => node.subrole === "generic");
  const isButtonGroup = members[0].node.role === "btn" && areAdjacent(members) && !members.some(isACommand);
  if (members.length < 3 || !(isRoleless || isButtonGroup)) return undefined;
  const looks = members.map(lookOf);
  // The pointer restyles whatever it is over, so that member need not look like the rest.
  const restOf = (/** @type {number} */ odd) =>
    looks.filter((_, at) => at !== odd && !members[at].item.matches(":hover"));
  const odd = members.filter((_, at) => {
    const isOnlyOneMarked = new Set(markups.filter((_, other) => other !== at)).size === 1;
    return isOnlyOneMarked && !restOf(at).includes(looks[at]) && !(members[at].node.flags & DISABLED);
  });
  // A plain link among filled buttons is the least of them, not the chosen one.
  const isFilled = (/** @type {Member} */ { node }) => node.visit.style.backgroundColor !== "rgba(0, 0, 0, 0)";
  return odd.length === 1 && (isFilled(odd[0]) || !members.some(isFilled)) ? odd[0] : undefined;
}

/**
 * In a list whose items each begin with a small mark that only some of them show, that mark is a tick.
 * @param {Member[]} members
 * @returns {boolean} Whether they are such a list.
 */
function markTicked(members) {
  const mayBeMarked = members.length > 1 && members.some((it) => it.node.element.firstElementChild);
  const list = mayBeMarked ? members[0].node.element.closest("[role=listbox], [role=menu]") : null;
  if (!list) return false;
  const marked = members.flatMap(({ node }) => {
    const mark = node.element.firstElementChild;
    const isBare = mark && !mark.textContent?.trim() && !mark.previousSibling?.textContent?.trim();
    const options = { visibilityProperty: true, opacityProperty: true };
    const drawing = mark?.querySelector("svg") ?? mark;
    return isBare ? { node, isShown: drawing?.checkVisibility(options) } : [];
  });
  if (marked.length * 2 < members.length || (marked.every((it) => it.isShown) && !listsWithTicks.has(list)))
    return false;
  listsWithTicks.add(list);
  for (const { node, isShown } of marked) amend(node).flags |= isShown ? SELECTED : UNSELECTED;
  return true;
}

/** @param {Iterable<UiNode>} nodes */
export function markChosen(nodes) {
  /** @type {Map<Element | null, Member[]>} */
  const sets = new Map();
  for (const node of nodes) {
    if (!/^(btn|lnk|other|tab|option)$/.test(node.role) || !node.isOperable || node.flags & (SELECTED | UNSELECTED))
      continue;
    const { parent, element, hasAttributes } = node.visit;
    if (!parent || !hasAttributes) continue;
    if (element.ariaCurrent && element.ariaCurrent !== "false") {
      amend(node).flags |= SELECTED;
      continue;
    }
    const isWrapped = parent.element.childElementCount === 1 && parent.parent && parent.element.localName !== "td";
    const [item, holder] = isWrapped ? [parent.element, parent.parent?.element ?? null] : [element, parent.element];
    const members = sets.get(holder);
    if (members) members.push({ node, item });
    else sets.set(holder, [{ node, item }]);
  }
  for (const members of sets.values()) {
    if (markTicked(members)) continue;
    const isASet = members[0].node.role !== "option" && members.length > 1 && members.length <= LARGEST_SET;
    const chosen = isASet && members.every((it) => it.node.role === members[0].node.role) && oddOneOut(members);
    if (chosen) amend(chosen.node).flags |= SELECTED;
  }
}
