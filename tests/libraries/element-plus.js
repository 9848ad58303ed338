import * as UI from "element-plus";
import "element-plus/dist/index.css";
import { createApp, h, reactive } from "vue";
import { COLOURS, MENU_ITEMS, NOTICE, QUESTION, TOAST_MS, parts } from "./shared/parts.js";
import { chose, pressed } from "./shared/record.js";

const state = reactive({ dialog: false, drawer: false, popover: false });
const set = (key, value) => () => (state[key] = value);

/** What `v-model` compiles to. */
const model = (key, prop = "modelValue") => ({
  [prop]: state[key],
  [`onUpdate:${prop}`]: (value) => (state[key] = value),
});

const labelled = (label, control) => h(UI.ElFormItem, { label, style: "margin: 0" }, control);

const { row, stack, field, button, page, form, dialogButtons } = parts({
  h,
  button: (name, props) => h(UI.ElButton, props, () => name),
  field: (id, label, onInput) => labelled(label, () => h(UI.ElInput, { ...model(id), onInput })),
});

const colour = () =>
  h(UI.ElSelect, { ...model("colour"), onChange: (value) => chose("dialog", "Colour", value) }, () =>
    COLOURS.map((value) => h(UI.ElOption, { value, label: value })),
  );

const remove = () =>
  h(
    UI.ElPopconfirm,
    {
      title: QUESTION,
      width: 200,
      confirmButtonText: "Confirm",
      cancelButtonText: "Save",
      onConfirm: (event) => pressed("confirm", "Confirm", event),
      onCancel: (event) => pressed("confirm", "Save", event),
    },
    { reference: () => button("dialog", "Remove") },
  );

const dialog = () =>
  h(
    UI.ElDialog,
    { ...model("dialog"), title: "Edit profile" },
    {
      default: () => stack(field("dialog"), labelled("Colour", colour)),
      footer: () => row(remove(), ...dialogButtons(set("dialog", false))),
    },
  );

const drawer = () =>
  h(UI.ElDrawer, { ...model("drawer"), title: "Details" }, () => form("drawer", set("drawer", false)));

const popover = () =>
  h(
    UI.ElPopover,
    { ...model("popover", "visible"), trigger: "click", width: 280 },
    {
      reference: () => button("page", "Open popover"),
      default: () => form("popover", set("popover", false)),
    },
  );

const menuItem = (name) => h(UI.ElDropdownItem, { onClick: (event) => pressed("menu", name, event) }, () => name);

const menu = () =>
  h(
    UI.ElDropdown,
    { trigger: "click" },
    {
      default: () => button("page", "Open menu"),
      dropdown: () => h(UI.ElDropdownMenu, () => MENU_ITEMS.map(menuItem)),
    },
  );

const toast = () => UI.ElNotification({ title: NOTICE, duration: TOAST_MS, message: button("toast", "Save") });

createApp(() => [
  page(
    button("page", "Open dialog", set("dialog", true)),
    button("page", "Open drawer", set("drawer", true)),
    popover(),
    menu(),
    button("page", "Show toast", toast),
  ),
  dialog(),
  drawer(),
]).mount("#root");
