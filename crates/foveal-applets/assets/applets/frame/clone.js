// A copy of the document with its live state written out: values, ticks, scroll positions, pixels and animations.

import { STATES } from "./sheets.js";

const XHTML = "http://www.w3.org/1999/xhtml";
const XML_NAME = /^[a-z_][\w.-]*$/i;
// eslint-disable-next-line no-control-regex -- XML cannot hold these
const NOT_XML = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;
const UNSEEN = new Set(["head", "script", "style", "link", "noscript", "template", "iframe"]);

/** @typedef {HTMLElement | SVGElement} Styled */

/** @param {string} text */
const forXml = (text) => text.toWellFormed().replace(NOT_XML, "");

/**
 * @param {Styled} copy
 * @param {Record<string, string>} styles
 */
function force(copy, styles) {
  for (const [name, value] of Object.entries(styles)) copy.style.setProperty(name, value, "important");
}

/**
 * @param {Element} element
 * @param {Iterable<string>} names
 * @param {string} [pseudo]
 */
function computed(element, names, pseudo) {
  const style = getComputedStyle(element, pseudo);
  return Object.fromEntries(Array.from(names, (name) => [name, style.getPropertyValue(name)]));
}

/**
 * @param {CanvasImageSource} source
 * @param {number} width
 * @param {number} height
 */
export function drawn(source, width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  if (width && height) canvas.getContext("2d")?.drawImage(source, 0, 0, width, height);
  return canvas;
}

/**
 * @param {Element} element
 * @param {Styled} copy
 */
function copyPixels(element, copy) {
  if (element instanceof HTMLImageElement && element.currentSrc.startsWith("blob:")) {
    copy.setAttribute("src", drawn(element, element.naturalWidth, element.naturalHeight).toDataURL());
  } else if (element instanceof HTMLCanvasElement || element instanceof HTMLVideoElement) {
    const isVideo = element instanceof HTMLVideoElement;
    const pixels = isVideo
      ? drawn(element, element.videoWidth, element.videoHeight)
      : drawn(element, element.width, element.height);
    const { display, objectFit } = getComputedStyle(element);
    // With no scripts, a canvas is an ordinary inline element.
    force(copy, {
      ...computed(element, ["width", "height"]),
      display: display === "inline" ? "inline-block" : display,
      content: `url(${pixels.toDataURL()})`,
      "object-fit": objectFit,
    });
  }
}

/**
 * @param {Element} element
 * @param {Styled} copy
 */
function copyEntry(element, copy) {
  if (element instanceof HTMLInputElement) {
    copy.toggleAttribute("checked", element.checked);
    copy.setAttribute("value", element.type === "password" ? "*".repeat(element.value.length) : forXml(element.value));
  } else if (element instanceof HTMLOptionElement) {
    copy.toggleAttribute("selected", element.selected);
  } else if (element instanceof HTMLTextAreaElement) {
    copy.textContent = forXml(element.value);
  }
}

/**
 * How far `position: sticky` has moved it.
 * @param {Styled} element
 */
function stuckBy(element) {
  const [stuck, before] = [element.getBoundingClientRect(), element.getAttribute("style")];
  force(element, { position: "static" });
  const resting = element.getBoundingClientRect();
  if (before === null) element.removeAttribute("style");
  else element.setAttribute("style", before);
  return { x: stuck.x - resting.x, y: stuck.y - resting.y };
}

/**
 * An image cannot be scrolled, so what is inside is moved instead.
 * @param {Element} element
 * @param {Styled} copy
 * @param {[Node, Node][]} children Each with its copy.
 */
function copyScroll(element, copy, children) {
  const { scrollLeft: x, scrollTop: y } = element;
  if (!(x || y) || element === document.scrollingElement) return copy;
  if (element instanceof HTMLInputElement) {
    force(copy, { "text-indent": `${-x}px` });
    return copy;
  }
  const isText = element instanceof HTMLTextAreaElement;
  const flows = (/** @type {Node} */ node) =>
    node instanceof Element ? /^(inline|contents)$/.test(getComputedStyle(node).display) : node.textContent?.trim();
  const box = isText ? /** @type {HTMLElement} */ (copy.ownerDocument.createElementNS(XHTML, "div")) : copy;
  if (isText) force(box, { ...computed(element, getComputedStyle(element)), appearance: "none" });
  if (isText || children.some(([node]) => flows(node))) {
    const inner = /** @type {HTMLElement} */ (copy.ownerDocument.createElementNS(XHTML, "div"));
    force(inner, { all: "unset", display: "block", translate: `${-x}px ${-y}px` });
    inner.append(...copy.childNodes);
    box.append(inner);
  } else {
    for (const [node, child] of children) {
      if (!(node instanceof Element) || getComputedStyle(node).position === "fixed") continue;
      const [ownX, ownY = "0px"] = getComputedStyle(node).translate.replace("none", "0px").split(" ");
      force(/** @type {Styled} */ (child), { translate: `calc(${ownX} - ${x}px) calc(${ownY} - ${y}px)` });
    }
  }
  // The scrollbar would show the wrong position, but must keep its space.
  force(box, { "scrollbar-color": "transparent transparent" });
  return box;
}

/**
 * A copy has no top layer.
 * @param {Element} element
 * @param {Styled} copy
 */
function copyTopLayer(element, copy) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const { boxShadow, display, position } = getComputedStyle(element);
  const backdrop = `0 0 0 200vmax ${getComputedStyle(element, "::backdrop").backgroundColor}`;
  force(copy, { display, position: position === "absolute" ? "fixed" : position, "z-index": "2147483647" });
  force(copy, { inset: `${y}px auto auto ${x}px`, width: `${width}px`, height: `${height}px`, margin: "0" });
  force(copy, { "box-sizing": "border-box", transform: "none", translate: "none" });
  force(copy, { "box-shadow": boxShadow === "none" ? backdrop : `${boxShadow}, ${backdrop}` });
}

/** @param {Element} element */
function shownChildren(element) {
  if (element instanceof HTMLCanvasElement || element instanceof HTMLVideoElement) return [];
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : [...(element.shadowRoot ?? element).childNodes];
}

/**
 * @param {Node} node
 * @param {Document} into An inert document, in which nothing loads or runs.
 * @param {Map<Element, Set<string>>} animated
 * @param {boolean} [isShadowed] The page's style sheets do not say how it looks.
 * @returns {Node}
 */
export function cloneLive(node, into, animated, isShadowed = false) {
  if (!(node instanceof Element)) return into.createTextNode(node instanceof Text ? forXml(node.data) : "");
  const name = XML_NAME.test(node.localName) && !(node instanceof HTMLVideoElement) ? node.localName : "span";
  const copy = /** @type {Styled} */ (into.createElementNS(node.namespaceURI, name));
  // An empty element stays, for selectors such as :nth-child.
  if (UNSEEN.has(name) || !copy.style) return copy;
  for (const { name, localName, value, namespaceURI } of node.attributes) {
    if (name === "xlink:href") copy.setAttributeNS(namespaceURI, name, value);
    else if (XML_NAME.test(name) && !/^(xmlns|on)/.test(name)) copy.setAttribute(localName, forXml(value));
  }
  for (const state of STATES) copy.toggleAttribute(`data-is-${state}`, node.matches(`:${state}`));
  const style = getComputedStyle(node);
  if (style.display === "none" && !(node instanceof SVGElement)) {
    force(copy, { display: "none" });
    return copy;
  }
  isShadowed ||= node.shadowRoot !== null;
  force(copy, computed(node, isShadowed ? style : (animated.get(node) ?? [])));
  if (style.position === "sticky") {
    const { x, y } = stuckBy(/** @type {Styled} */ (node));
    force(copy, { position: "relative", inset: `${y}px auto auto ${x}px` });
  }
  if (node.matches(":modal, :popover-open")) copyTopLayer(node, copy);
  /** @type {[Node, Node][]} */
  const children = shownChildren(node).map((child) => [child, cloneLive(child, into, animated, isShadowed)]);
  for (const [, child] of children) copy.append(child);
  copyEntry(node, copy);
  copyPixels(node, copy);
  return copyScroll(node, copy, children);
}
