import { Modal, Offcanvas, Popover, Toast } from "bootstrap";
import "bootstrap/dist/css/bootstrap.css";
import { h, mount, nativeSelect, textField } from "./shared/dom.js";
import { COLOURS, MENU_ITEMS, NOTICE, QUESTION, TOAST_MS, parts } from "./shared/parts.js";

const { row, stack, field, button, page, form, dialogButtons, confirmButtons } = parts({
  h,
  button: (name, props) => h("button", { type: "button", className: "btn btn-primary", ...props }, name),
  field: textField("form-control"),
});

const div = (className, ...children) => h("div", { className }, ...children);

const header = (kind, title) =>
  div(
    `${kind}-header`,
    h("h5", { id: `${kind}-title`, className: `${kind}-title` }, title),
    h("button", { type: "button", className: "btn-close", "data-bs-dismiss": kind, "aria-label": "Close" }),
  );

/** Gives `trigger` a popover, whose content `inside` makes from a function that closes it. */
function withPopover(trigger, inside, options) {
  const popover = new Popover(trigger, { html: true, content: inside(() => popover.hide()), ...options });
  return trigger;
}

// Bootstrap does not stack modals, so the confirmation is a popover. Its docs put one that takes the
// focus inside the modal.
const body = div("modal-body", stack(field("dialog"), nativeSelect("dialog", "Colour", COLOURS, "form-select")));
const remove = withPopover(button("dialog", "Remove"), (close) => row(...confirmButtons(close)), {
  title: QUESTION,
  placement: "top",
  container: body,
});

const footer = div("modal-footer", remove, ...dialogButtons(() => Modal.getInstance(dialog).hide()));
const dialog = h(
  "div",
  { id: "dialog", className: "modal fade", tabindex: -1, "aria-labelledby": "modal-title", "aria-hidden": true },
  div("modal-dialog", div("modal-content", header("modal", "Edit profile"), body, footer)),
);

const drawer = h(
  "div",
  { id: "drawer", className: "offcanvas offcanvas-end", tabindex: -1, "aria-labelledby": "offcanvas-title" },
  header("offcanvas", "Details"),
  div(
    "offcanvas-body",
    form("drawer", () => Offcanvas.getInstance(drawer).hide()),
  ),
);

const menuItem = (name) => h("li", null, button("menu", name, null, { className: "dropdown-item" }));
const menu = div(
  "dropdown",
  button("page", "Open menu", null, { "data-bs-toggle": "dropdown", "aria-expanded": false }),
  h("ul", { className: "dropdown-menu" }, ...MENU_ITEMS.map(menuItem)),
);

const toast = h(
  "div",
  { className: "toast", role: "alert", "aria-live": "assertive", "aria-atomic": true },
  div("toast-body", h("p", null, NOTICE), button("toast", "Save")),
);

mount(
  page(
    button("page", "Open dialog", null, { "data-bs-toggle": "modal", "data-bs-target": "#dialog" }),
    button("page", "Open drawer", null, { "data-bs-toggle": "offcanvas", "data-bs-target": "#drawer" }),
    withPopover(button("page", "Open popover"), (close) => form("popover", close), { placement: "bottom" }),
    menu,
    button("page", "Show toast", () => Toast.getOrCreateInstance(toast, { delay: TOAST_MS }).show()),
  ),
  dialog,
  drawer,
  div("toast-container position-fixed bottom-0 end-0 p-3", toast),
);
