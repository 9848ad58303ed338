import "@shoelace-style/shoelace/dist/shoelace.js";
import "@shoelace-style/shoelace/dist/themes/light.css";
import { h, mount } from "./shared/dom.js";
import { COLOURS, MENU_ITEMS, NOTICE, QUESTION, TOAST_MS, parts } from "./shared/parts.js";
import { chose, pressed } from "./shared/record.js";

const { row, stack, field, button, page, form, dialogButtons, confirmButtons } = parts({
  h,
  button: (name, props) => h("sl-button", props, name),
  field: (id, label, onValue) => h("sl-input", { id, label, "onsl-input": (event) => onValue(event.target.value) }),
});

const footer = (...buttons) => h("div", { slot: "footer" }, row(...buttons));
const trigger = (name) => button("page", name, null, { slot: "trigger" });

// Shoelace has no portals; `hoist` is its way to keep the list from being clipped by a dialog.
const colour = h(
  "sl-select",
  { label: "Colour", hoist: "", "onsl-change": (event) => chose("dialog", "Colour", event.target.value) },
  ...COLOURS.map((value) => h("sl-option", { value }, value)),
);

const confirmation = h(
  "sl-dialog",
  { label: QUESTION, style: "--width: 22rem" },
  "This cannot be undone.",
  footer(...confirmButtons(() => confirmation.hide())),
);

const dialog = h(
  "sl-dialog",
  { label: "Edit profile" },
  stack(field("dialog"), colour),
  footer(
    button("dialog", "Remove", () => confirmation.show()),
    ...dialogButtons(() => dialog.hide()),
  ),
);

const drawer = h(
  "sl-drawer",
  { label: "Details" },
  form("drawer", () => drawer.hide()),
);

// A dropdown holds any content, and is the nearest thing to a popover.
const popover = h(
  "sl-dropdown",
  null,
  trigger("Open popover"),
  h(
    "sl-card",
    null,
    form("popover", () => popover.hide()),
  ),
);

const menuItem = (name) => h("sl-menu-item", { onClick: (event) => pressed("menu", name, event) }, name);
const menu = h("sl-dropdown", null, trigger("Open menu"), h("sl-menu", null, ...MENU_ITEMS.map(menuItem)));

const toast = h("sl-alert", { duration: TOAST_MS, closable: "" }, h("p", null, NOTICE), button("toast", "Save"));

mount(
  page(
    button("page", "Open dialog", () => dialog.show()),
    button("page", "Open drawer", () => drawer.show()),
    popover,
    menu,
    button("page", "Show toast", () => toast.toast()),
  ),
  dialog,
  confirmation,
  drawer,
  toast,
);
