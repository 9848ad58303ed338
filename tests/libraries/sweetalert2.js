import Swal from "sweetalert2";
import { h, mount, nativeSelect, textField } from "./shared/dom.js";
import { COLOURS, NOTICE, QUESTION, TOAST_MS, parts } from "./shared/parts.js";
import { pressed, typed } from "./shared/record.js";

const { stack, button, page } = parts({
  h,
  button: (name, props) => h("button", { type: "button", ...props }, name),
  field: textField(""),
});

/** Shows a popup. The library makes its buttons and input, and gives no events for them: listen above. */
const fire = (place, options) =>
  Swal.fire({
    ...options,
    willOpen(popup) {
      Swal.getActions().addEventListener("click", (event) => {
        if (event.target.matches("button")) pressed(place, event.target.textContent, event);
      });
      popup.querySelector(".swal2-input").addEventListener("input", (event) => typed(place, event.target.value));
    },
  });

const stayOpen = () => false;
const SAVE = { confirmButtonText: "Save", preConfirm: stayOpen };
const FORM = { ...SAVE, input: "text", inputLabel: "Name", showCancelButton: true, cancelButtonText: "Dismiss" };

// There is only ever one popup: the confirmation replaces the dialog, which is then shown afresh.
const remove = () =>
  fire("confirm", {
    title: QUESTION,
    icon: "warning",
    confirmButtonText: "Confirm",
    showDenyButton: true,
    denyButtonText: "Save",
  }).then(dialog);

const dialog = () =>
  fire("dialog", {
    ...FORM,
    title: "Edit profile",
    html: stack(nativeSelect("dialog", "Colour", COLOURS, ""), button("dialog", "Remove", remove)),
    showDenyButton: true,
    denyButtonText: "Confirm",
    preDeny: stayOpen,
  });

const drawer = () => fire("drawer", { ...FORM, title: "Details", position: "top-end", grow: "column", width: 360 });

const toast = () => fire("toast", { ...SAVE, toast: true, title: NOTICE, position: "top-end", timer: TOAST_MS });

mount(
  page(
    button("page", "Open dialog", dialog),
    button("page", "Open drawer", drawer),
    button("page", "Show toast", toast),
  ),
);
