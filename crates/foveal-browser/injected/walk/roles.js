// An element's role and subrole, from its ARIA role or its tag.

import { hasEditContext } from "./editors.js";

/** @typedef {readonly [role: string, subrole: string]} Kind */

/**
 * @param {Record<string, string>} table Each value is "role" or "role subrole".
 * @returns {Map<string, Kind>}
 */
function kinds(table) {
  return new Map(
    Object.entries(table).map(([key, value]) => {
      const [role, subrole = ""] = value.split(" ");
      return [key, [role, subrole]];
    }),
  );
}

const BY_ARIA_ROLE = kinds({
  button: "btn",
  link: "lnk",
  checkbox: "chk",
  switch: "toggle",
  radio: "radio",
  textbox: "input",
  searchbox: "input search",
  spinbutton: "input number",
  combobox: "select",
  slider: "slider",
  option: "option",
  treeitem: "option treeitem",
  menuitem: "menuitem",
  menuitemcheckbox: "menuitem checkbox",
  menuitemradio: "menuitem radio",
  tab: "tab",
  menu: "menu",
  menubar: "menu menubar",
  listbox: "list listbox",
  list: "list",
  tree: "list tree",
  tablist: "list tablist",
  radiogroup: "group radiogroup",
  listitem: "row item",
  table: "table",
  grid: "table",
  treegrid: "table",
  row: "row",
  cell: "cell",
  gridcell: "cell",
  columnheader: "cell header",
  rowheader: "cell header",
  toolbar: "toolbar",
  img: "img",
  image: "img",
  heading: "txt heading",
  progressbar: "other progress",
  meter: "other progress",
  dialog: "group dialog",
  alertdialog: "group alertdialog",
  tooltip: "group tooltip",
  alert: "group alert",
  status: "group status",
  log: "group log",
  form: "group form",
  search: "group form",
  navigation: "group nav",
  main: "group main",
  complementary: "group aside",
  article: "group article",
  tabpanel: "group tabpanel",
  application: "group application",
  region: "group",
  group: "group",
});

const BY_TAG = kinds({
  button: "btn",
  summary: "btn",
  textarea: "input multiline",
  select: "select",
  option: "option",
  img: "img",
  svg: "img",
  canvas: "img canvas",
  video: "img video",
  audio: "img audio",
  iframe: "web",
  frame: "web",
  ul: "list",
  ol: "list",
  menu: "list",
  li: "row item",
  table: "table",
  tr: "row",
  td: "cell",
  th: "cell header",
  h1: "txt heading",
  h2: "txt heading",
  h3: "txt heading",
  h4: "txt heading",
  h5: "txt heading",
  h6: "txt heading",
  progress: "other progress",
  meter: "other progress",
  dialog: "group dialog",
  output: "group status",
  form: "group form",
  nav: "group nav",
  main: "group main",
  aside: "group aside",
  article: "group article",
  section: "group",
  fieldset: "group",
});

const BY_INPUT_TYPE = kinds({
  text: "input",
  button: "btn",
  submit: "btn",
  reset: "btn",
  image: "btn",
  file: "btn file",
  checkbox: "chk",
  radio: "radio",
  range: "slider",
});

export const CONTROL_ROLES = new Set([
  "btn",
  "lnk",
  "input",
  "chk",
  "toggle",
  "radio",
  "select",
  "option",
  "slider",
  "menuitem",
  "tab",
]);

/** @param {Kind | undefined} kind */
export const isControlKind = (kind) => kind !== undefined && CONTROL_ROLES.has(kind[0]);

/**
 * @param {Element} element
 * @param {string} tag
 * @param {boolean} hasAttributes
 * @returns {Kind | undefined}
 */
export function kindOf(element, tag, hasAttributes) {
  if (!hasAttributes && tag !== "input") return BY_TAG.get(tag);
  const declared = element.getAttribute("role")?.trim().split(" ")[0].toLowerCase();
  const aria = declared ? BY_ARIA_ROLE.get(declared) : undefined;
  if (element instanceof HTMLInputElement) {
    const native = BY_INPUT_TYPE.get(element.type) ?? ["input", element.type];
    if (native[0] !== "input") return isControlKind(aria) ? aria : native;
    if (declared === "combobox") return element.readOnly ? aria : ["input", "combobox"];
    return aria?.[0] === "input" && native[1] === "" ? aria : native;
  }
  if (element instanceof HTMLSelectElement)
    return element.multiple || element.size > 1 ? BY_ARIA_ROLE.get("listbox") : BY_TAG.get(tag);
  if (tag === "textarea" || tag === "iframe") return BY_TAG.get(tag);
  if (isEditor(element, tag) || (declared === "textbox" && hasEditContext(element))) return BY_TAG.get("textarea");
  if ((tag === "embed" || tag === "object") && showsADocument(element)) return BY_TAG.get("iframe");
  // The field inside takes the text.
  if (aria?.[0] === "input" && element.querySelector("input:not([type=hidden]), textarea, [contenteditable]"))
    return undefined;
  // What shows a drawn select's value may call itself a text box, although nothing can be typed there.
  if (declared === "textbox" && element.closest("[role=combobox]")) return undefined;
  if (aria && (aria[0] !== "group" || aria[1] || !element.hasAttribute("popover"))) return aria;
  if (tag === "a") return element.hasAttribute("href") ? BY_ARIA_ROLE.get("link") : undefined;
  const native = BY_TAG.get(tag);
  if (isControlKind(native)) return native;
  if (tag !== "dialog" && element.hasAttribute("popover")) return ["group", "popover"];
  if (declared === "presentation" || declared === "none") return undefined;
  return (
    native ??
    (/polite|assertive/.test(element.getAttribute("aria-live") ?? "") ? BY_ARIA_ROLE.get("status") : undefined)
  );
}

/** @param {Element} element An embed or an object. */
function showsADocument(element) {
  const source = element.getAttribute("src") ?? element.getAttribute("data") ?? "";
  return /pdf|svg|html/.test(element.getAttribute("type") ?? "") || /\.(pdf|svg|html?)([?#]|$)/i.test(source);
}

/** @param {Element} element */
export function isEditor(element, tag = element.localName) {
  const isMarked = element.hasAttribute("contenteditable") || (tag === "body" && document.designMode === "on");
  return isMarked && element instanceof HTMLElement && element.isContentEditable;
}
