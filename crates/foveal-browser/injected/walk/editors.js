// Editors and terminals: how they are recognised, and what text they hold or show.
//
// A code editor keeps its own document, and renders only the lines in view. Many take their keys in a hidden field,
// which holds nothing or only the last few of them.

import { flatChildren, flatClosest, flatParent } from "../flat-tree.js";
import { isInlineDisplay, textMapOf, textNodesIn } from "../text-map.js";
import { FULLY_CLIPPED, edgesOf, isInReach } from "./clip.js";
import { infoOf } from "./element-info.js";
import { rangeOver } from "./text.js";

/** @import { UiNode, Visit } from "./node.js" */

/** A field that is no larger than this in one direction cannot show its text. */
const THINNEST_FIELD = 4;
const WIDEST_CLEAR_FIELD = 40;
const WIDEST_GUTTER = 80;
/** How many of a box's first elements are looked at for the font of code. */
const MOST_FONTS_CHECKED = 60;

/** @param {Element} element */
const hasFixedPitch = (element) => /mono|courier|consolas|menlo/i.test(infoOf(element).style.fontFamily);

/** @param {Element} element */
export const hasEditContext = (element) => Boolean(/** @type {any} */ (element).editContext);

/** @param {Element} element */
export const keepsWhiteSpace = (element) =>
  !/^(collapse|preserve-breaks)$/.test(infoOf(element).style.whiteSpaceCollapse);

/**
 * Whether an editable element is a code editor, and not one for rich text.
 * @param {Element} element
 */
export function isCodeEditor(element) {
  return keepsWhiteSpace(element) && (hasFixedPitch(element) || element.matches("[spellcheck=false][autocorrect=off]"));
}

/**
 * Whether a field is too small, too faint or too far back to show what is typed into it.
 * @param {UiNode} node
 */
export function isHiddenField({ edges, clip, visit }) {
  const [width, height] = [edges.right - edges.left, edges.bottom - edges.top];
  return (
    !isInReach(edges, clip.reach) ||
    Math.min(width, height) <= THINNEST_FIELD ||
    (visit.isTransparent && width <= WIDEST_CLEAR_FIELD) ||
    (visit.floats && Number(visit.style.zIndex) < 0)
  );
}

/**
 * Returns the nearest box around a hidden field that a person can see.
 * @param {Visit} visit
 */
export function boxAround(visit) {
  for (let around = visit.parent, level = 0; around?.parent && level < 4; around = around.parent, level++) {
    const edges = edgesOf(around.element);
    const isSliver = Math.min(edges.right - edges.left, edges.bottom - edges.top) <= THINNEST_FIELD;
    // A wrapper of a pixel or none hides only its field. A larger one that is clipped away is a closed panel.
    if (around.element === document.body || (around.clip === FULLY_CLIPPED && !isSliver)) break;
    if (around.clip === FULLY_CLIPPED && edges.right - edges.left > THINNEST_FIELD) break;
    if (!isSliver && isInReach(edges, around.clip.reach)) return { element: around.element, edges, clip: around.clip };
  }
  return null;
}

/**
 * Whether a box draws text as code is drawn.
 * @param {Element} box
 */
export function drawsCode(box) {
  const parts = [box, ...box.querySelectorAll(":not(textarea, input)")].slice(0, MOST_FONTS_CHECKED);
  return parts.some((part) => part.localName === "pre" || hasFixedPitch(part));
}

/**
 * Whether a hidden field is a terminal's. There, the keys that select everything would mean something else.
 * @param {Element} field
 */
export function isTerminal(field) {
  return /\b(terminal|shell|console)\b/i.test(field.ariaLabel ?? "") || field.matches("textarea[aria-multiline=false]");
}

/**
 * Whether line numbers stand beside an editable element.
 * @param {Element} editor
 */
export function hasGutter(editor) {
  return /^\s*\d[^\p{L}]*$/u.test(editor.previousElementSibling?.textContent ?? "");
}

/**
 * Whether a text is alone in a narrow box, and is a number or blank, as a line number and a drawn caret are.
 * @param {Text} text
 */
function isInAMargin(text) {
  if (!/^\s*\d*\s*$/.test(text.data)) return false;
  const block = flatClosest(flatParent(text), (it) => !isInlineDisplay(infoOf(it).style.display));
  return block?.textContent === text.data && block.getBoundingClientRect().width <= WIDEST_GUTTER;
}

/**
 * Returns the text nodes that an editor draws, line by line from the top, without its line numbers. Editors reuse the
 * elements of their lines, so the order in the document says nothing.
 * @param {Element} box
 * @returns {(Text | null)[]}
 */
export function drawnTextNodes(box) {
  const placed = textNodesIn(box).flatMap((node) => {
    if (!node || isInAMargin(node) || !node.data.replace(/[\u200b\n]/g, "")) return [];
    if (!flatParent(node)?.checkVisibility({ visibilityProperty: true })) return [];
    const rect = rangeOver(node, node).getClientRects()[0];
    return rect?.width ? { node, rect, bottom: rangeOver(node, node).getBoundingClientRect().bottom } : [];
  });
  placed.sort((a, b) => (Math.abs(a.rect.top - b.rect.top) < a.rect.height / 2 ? 0 : a.rect.top - b.rect.top));
  const lineHeight = Math.min(
    ...placed
      .slice(1)
      .map(({ rect }, at) => rect.top - placed[at].rect.top)
      .filter((it) => it > 4),
  );
  return placed.flatMap(({ node, rect }, at) => {
    const above = placed[at - 1];
    if (!above || rect.top + rect.height / 2 < above.bottom) return [node];
    const pitch = Math.min(lineHeight, rect.height * 1.6);
    const breaks = Math.max(1, Math.round((rect.bottom - above.bottom) / pitch));
    return [...Array(Math.min(breaks, 100)).fill(null), node];
  });
}

/**
 * Returns the text of an editable element, with one line for each paragraph.
 * @param {Element} editor
 */
export function editableText(editor) {
  let text = "";
  /** The last line break only ends a block, and adds no line. */
  let endsInTerminator = false;
  let isLineOpen = false;
  const endLine = () => ([text, isLineOpen, endsInTerminator] = [`${text}\n`, false, true]);
  /** @param {Element} element */
  const add = (element) => {
    const { tag, style } = infoOf(element);
    const isPlaceholder = element.matches("[contenteditable=false]") && style.pointerEvents === "none";
    if (style.display === "none" || isPlaceholder) return;
    const isBlock = !isInlineDisplay(style.display);
    if (tag === "br" || (isBlock && isLineOpen)) endLine();
    for (const child of flatChildren(element)) {
      if (child instanceof Element) add(child);
      if (!(child instanceof Text)) continue;
      let piece = child.data;
      if (style.whiteSpaceCollapse === "collapse") {
        piece = piece.replace(/[ \t\r\n]+/g, " ");
        // This is how editors keep a paragraph with nothing in it open.
        if (isBlock && piece === "\u00a0" && element.childNodes.length === 1) return void endLine();
        if (!isLineOpen) piece = piece.replace(/^ /, "");
        if (isBlock && !child.nextSibling) piece = piece.replace(/ $/, "");
      }
      if (piece) [text, isLineOpen, endsInTerminator] = [text + piece, !piece.endsWith("\n"), false];
    }
    if (isBlock && isLineOpen) endLine();
  };
  add(editor);
  return (endsInTerminator ? text.slice(0, -1) : text).replace(/[\u200b\ufeff]/g, "");
}

/**
 * Returns the lines that an editor has in view.
 * @param {Element} box
 */
export function drawnText(box) {
  return textMapOf(drawnTextNodes(box))
    .text.replaceAll("\u00a0", " ")
    .replace(/[\u200b\u200c]/g, "");
}
