// The parts that all pages have in common. The same names recur in every layer on purpose: a test
// can only pass by reaching the right twin.
import "./layout.css";
import { pressed, typed } from "./record.js";

export const COLOURS = ["Red", "Green", "Purple", "Delete"];
export const MENU_ITEMS = ["Save", "Delete", "Rename"];
export const QUESTION = "Are you sure?";
export const NOTICE = "Your draft has changed.";
export const TOAST_MS = 600_000;

/** The page's content: it fills the viewport, so that an overlay covers something wherever it lies. */
function content(h, ...controls) {
  const row = (tag, cells) => h("tr", null, ...cells.map((cell) => h(tag, null, cell)));
  const orders = Array.from({ length: 30 }, (_, n) =>
    row("td", [`Order ${1001 + n}`, `Customer ${n + 1}`, n % 3 ? "Shipped" : "Pending", `$${40 + 7 * n}.00`]),
  );
  return h(
    "main",
    { className: "page" },
    h("h1", null, "Orders"),
    h("p", null, "Everything that was sold this month, oldest first."),
    ...controls,
    h("table", null, h("thead", null, row("th", ["Number", "Buyer", "Status", "Total"])), h("tbody", null, ...orders)),
  );
}

/**
 * Builds the parts from one library's own controls.
 *
 * `h(tag, props, ...children)` makes a node (React's, Vue's or the DOM's), `button(name, props)` the
 * library's button, and `field(id, label, onValue)` its labelled text input.
 */
export function parts({ h, button: libraryButton, field: libraryField }) {
  const row = (...children) => h("div", { className: "side-by-side" }, ...children);
  const stack = (...children) => h("div", { className: "stacked" }, ...children);
  const field = (place) => libraryField(`${place}-name`, "Name", (value) => typed(place, value));

  /** A button that records its press and then calls `then`. */
  const button = (place, name, then, props) =>
    libraryButton(name, {
      ...props,
      onClick(event) {
        pressed(place, name, event);
        then?.(event);
      },
    });

  const page = (...openers) =>
    content(
      h,
      row(field("page"), ...["Save", "Delete", "Confirm", "Only behind"].map((name) => button("page", name))),
      row(...openers),
    );

  /** The inside of a drawer or a popover. */
  const form = (place, close) => stack(field(place), row(button(place, "Save"), button(place, "Dismiss", close)));

  const dialogButtons = (close) => [
    button("dialog", "Save"),
    button("dialog", "Confirm"),
    button("dialog", "Dismiss", close),
  ];

  const confirmButtons = (close) => [button("confirm", "Save", close), button("confirm", "Confirm", close)];

  return { row, stack, field, button, page, form, dialogButtons, confirmButtons };
}
