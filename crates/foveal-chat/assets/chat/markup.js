// Elements from the server's reading of Markdown, and pictures. A model's words only ever become text nodes.

import { byId, make } from "../dom.js";
import { pictureUrl } from "../requests.js";

/** @import { Picture, Piece } from "./api.js" */

/** @param {Piece[]} pieces */
function build(pieces) {
  const root = make("div");
  /** @type {HTMLElement} */
  let parent = root;
  for (const piece of pieces) {
    if (typeof piece === "string") parent.append(piece);
    else if (piece === null) parent = parent.parentElement ?? root;
    else parent = parent.appendChild(elementOf(piece));
  }
  return [...root.childNodes];
}

/** @param {Exclude<Piece, string | null>} piece */
function elementOf({ tag, class: classes, href, start }) {
  const element = make(tag, classes);
  if (href) Object.assign(element, { href, title: href, target: "_blank", rel: "noopener noreferrer" });
  if (start !== undefined) Object.assign(element, { start });
  // These scroll sideways, which a keyboard can do only with the focus on them.
  if (tag === "table") element.tabIndex = 0;
  if (["p", "li", "blockquote"].includes(tag)) element.dir = "auto";
  return element;
}

/**
 * Blocks that have not changed stay, so that a selection in them holds while a reply grows.
 * @param {HTMLElement} box
 * @param {Piece[]} pieces
 */
export function showMarkup(box, pieces) {
  const blocks = build(pieces);
  let same = 0;
  while (blocks[same]?.isEqualNode(box.childNodes[same] ?? null)) same++;
  while (box.childNodes.length > same) box.lastChild?.remove();
  for (const block of blocks.slice(same)) box.append(block);
}

/** The path of each picture in the transcript. @type {Map<Element, string>} */
const paths = new Map();

/** A picture is fetched once it is about to come into view. */
const loader = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) load(target);
  },
  { root: byId("scroller"), rootMargin: "1250px" },
);

/** @param {Element} image */
async function load(image) {
  loader.unobserve(image);
  const path = paths.get(image);
  const url = path && (await pictureUrl(path).catch(() => ""));
  if (!url) return;
  if (paths.has(image)) image.setAttribute("src", url);
  else URL.revokeObjectURL(url);
}

/** Frees the pictures of a transcript that is no longer shown. */
export function releasePictures() {
  loader.disconnect();
  for (const image of paths.keys()) URL.revokeObjectURL(image.getAttribute("src") ?? "");
  paths.clear();
}

/**
 * Each opens at its full size.
 * @param {Picture[]} pictures
 * @param {string} alt
 */
export function gallery(pictures, alt) {
  const links = pictures.map(({ url, width, height }) => {
    const image = Object.assign(make("img"), { width, height, alt });
    paths.set(image, url);
    loader.observe(image);
    // Its box is known before it loads, so that nothing moves.
    image.style.width = `min(${width}px, ${(10 * width) / height}rem)`;
    image.style.aspectRatio = `${width} / ${height}`;
    return Object.assign(make("a", "", image), { href: url, target: "_blank" });
  });
  return links.length > 0 && make("div", "pictures", ...links);
}
