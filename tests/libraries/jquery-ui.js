import $ from "./shared/jquery.js";
import "jquery-ui/dist/jquery-ui.js";
import "jquery-ui/dist/themes/base/jquery-ui.css";
import { h, mount, nativeSelect, textField } from "./shared/dom.js";
import { COLOURS, MENU_ITEMS, QUESTION, parts } from "./shared/parts.js";
import { chose, pressed } from "./shared/record.js";

const { stack, field, button, page } = parts({
  h,
  button: (name, props) => $(h("button", { type: "button", ...props }, name)).button()[0],
  field: textField("ui-widget-content ui-corner-all"),
});

/** Makes a closed dialog with the buttons `stay` and `close` in its own pane, and returns what opens it. */
function dialog(place, inside, { stay = [], close, ...options }) {
  const box = $(h("div", null, inside));
  const buttons = [...stay, ...close].map((text) => ({
    text,
    click(event) {
      pressed(place, text, event.originalEvent);
      if (close.includes(text)) box.dialog("close");
    },
  }));
  box.dialog({ autoOpen: false, buttons, ...options });
  return () => box.dialog("open");
}

const openConfirm = dialog("confirm", "This cannot be undone.", {
  title: QUESTION,
  modal: true,
  close: ["Save", "Confirm"],
});

const openDialog = dialog(
  "dialog",
  stack(field("dialog"), nativeSelect("dialog", "Colour", COLOURS, ""), button("dialog", "Remove", openConfirm)),
  { title: "Edit profile", modal: true, width: 450, stay: ["Save", "Confirm"], close: ["Dismiss"] },
);
$("#colour").selectmenu({ change: (_, { item }) => chose("dialog", "Colour", item.value) });

const openModeless = dialog("modeless", field("modeless"), { title: "Details", stay: ["Save"], close: ["Dismiss"] });

// The menu widget is only the list: showing and hiding it is up to the page.
const menuItem = (name) => h("li", null, h("div", null, name));
const menu = $(h("ul", { style: "position: absolute; width: 150px" }, ...MENU_ITEMS.map(menuItem)))
  .menu({
    select(event, { item }) {
      // The widget wraps jQuery's event, which wraps the browser's.
      pressed("menu", item.text(), event.originalEvent.originalEvent);
      menu.hide();
    },
  })
  .on("keydown", (event) => void (event.key === "Escape" && menu.hide()))
  .on("focusout", () => menu.hide())
  .hide();

const openMenu = (event) =>
  menu.show().position({ my: "left top", at: "left bottom", of: event.currentTarget }).trigger("focus");

mount(
  page(
    button("page", "Open dialog", openDialog),
    button("page", "Open modeless", openModeless),
    button("page", "Open menu", openMenu),
  ),
  menu[0],
);
