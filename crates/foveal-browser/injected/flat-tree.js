// The tree as it is rendered: through shadow roots and slots.

import { noteElementChange } from "./cache-deps.js";

/** The closed shadow roots, by host. @type {WeakMap<Node, ShadowRoot>} */
const closedRoots = new WeakMap();

/** @param {Node} root */
export function addClosedRoot(root) {
  if (!(root instanceof ShadowRoot)) return;
  closedRoots.set(root.host, root);
  noteElementChange("restyled", root.host);
}

/** @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

/** @param {Node} node */
function closedSlotOf(node) {
  const slots = node.parentNode && closedRoots.get(node.parentNode)?.querySelectorAll("slot");
  return slots && [...slots].find((slot) => slot.assignedNodes().includes(node));
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
export function flatParent(node) {
  const parent = /** @type {Element} */ (node).assignedSlot ?? closedSlotOf(node) ?? node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/**
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
export function flatChildren(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : (shadowOf(element) ?? element).childNodes;
}

/**
 * Returns the element itself, or its nearest ancestor, that passes the test.
 * @param {Element | null} from
 * @param {(element: Element) => unknown} test
 */
export function flatClosest(from, test) {
  let element = from;
  while (element && !test(element)) element = flatParent(element);
  return element;
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
export function flatContains(outer, inner) {
  return flatClosest(inner, (element) => element === outer) !== null;
}

/**
 * @param {Node} node
 * @param {string} id
 */
export function byIdNear(node, id) {
  const root = node.getRootNode();
  return root instanceof ShadowRoot ? root.getElementById(id) : document.getElementById(id);
}

/**
 * Returns the elements that an attribute such as aria-labelledby refers to.
 * @param {Element} element
 * @param {string} attribute
 */
export function referencedBy(element, attribute) {
  const ids = element.getAttribute(attribute)?.trim().split(/\s+/) ?? [];
  return ids.map((id) => byIdNear(element, id)).filter((found) => found !== null);
}

/**
 * @param {(root: Document | ShadowRoot) => Element | null} pick
 * @returns {Element | null}
 */
function innermost(pick) {
  let element = pick(document);
  for (;;) {
    const root = element && shadowOf(element);
    const inner = root && pick(root);
    if (!inner || inner === element || inner.getRootNode() !== root) return element;
    element = inner;
  }
}

export function focusedElement() {
  const element = innermost((root) => root.activeElement);
  const isPage = element === document.body || element === document.documentElement;
  return isPage && !(element instanceof HTMLElement && element.isContentEditable) ? null : element;
}

/**
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  return innermost((root) => root.elementFromPoint(x, y));
}
