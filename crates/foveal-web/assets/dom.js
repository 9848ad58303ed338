// Making and finding elements. Text only ever goes in as text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {(Node | string | false | null | undefined)[]} children
 */
export function make(tag, classes = "", ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {(Node | string | false | null | undefined)[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {Kind} */ (element);
}

/**
 * Text that only grows is added to, so that a selection in it holds, and a screen reader does not start again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  const node = element.firstChild;
  if (node instanceof Text && node.length > 0 && text.startsWith(node.data)) {
    if (text.length > node.length) node.appendData(text.slice(node.length));
  } else {
    element.textContent = text;
  }
}

/** @param {Element} box */
export const isScrolledToTheEnd = (box) => box.scrollHeight - box.scrollTop - box.clientHeight < 24;

/**
 * Keeps a box scrolled to its end across a change, unless the reader has scrolled away.
 * @param {Element} box
 * @param {() => void} change
 */
export function keepingScroll(box, change) {
  const wasThere = isScrolledToTheEnd(box);
  change();
  if (wasThere) box.scrollTop = box.scrollHeight;
}

/**
 * Lays a box over a picture that shows `clip`.
 * @param {HTMLElement} box
 * @param {number[]} rect
 * @param {number[]} clip
 */
export function place(box, [x, y, width, height], [left, top, across, down]) {
  box.style.left = `${((x - left) / across) * 100}%`;
  box.style.top = `${((y - top) / down) * 100}%`;
  box.style.width = `${(width / across) * 100}%`;
  box.style.height = `${(height / down) * 100}%`;
}

/** The longest usual gap between the clicks of a double click, with a margin. */
export const DOUBLE_CLICK_MS = 800;

/**
 * Returns a handler that passes over the second click of a double click.
 * @param {() => void} act
 */
export function oncePerDoubleClick(act) {
  let last = -Infinity;
  return (/** @type {MouseEvent} */ { timeStamp, detail }) => {
    if (detail > 1 || timeStamp - last < DOUBLE_CLICK_MS) return;
    last = timeStamp;
    act();
  };
}
