import * as UI from "@headlessui/react";
import { useState } from "react";
import { COLOURS, MENU_ITEMS, QUESTION, parts } from "./shared/parts.js";
import { h, mount, useOpen } from "./shared/react.js";
import { chose, pressed } from "./shared/record.js";
import * as controls from "./shared/shadcn.jsx";
import "./headlessui.css";

const { row, field, button, page, form, dialogButtons, confirmButtons } = parts({ h, ...controls });

function Modal({ place, opener, title, className, role, children }) {
  const { open, show, close } = useOpen();
  return (
    <>
      {button(place, opener, show)}
      <UI.Dialog open={open} onClose={close} role={role} className="layer">
        <UI.DialogBackdrop transition className="backdrop" />
        <div className="screen">
          <UI.DialogPanel transition className={className}>
            <UI.DialogTitle>{title}</UI.DialogTitle>
            {children(close)}
          </UI.DialogPanel>
        </div>
      </UI.Dialog>
    </>
  );
}

function Colour() {
  const [colour, setColour] = useState(COLOURS[0]);
  const choose = (value) => {
    setColour(value);
    chose("dialog", "Colour", value);
  };
  return (
    <UI.Field className="field">
      <UI.Label>Colour</UI.Label>
      <UI.Listbox value={colour} onChange={choose}>
        <UI.ListboxButton className="select">
          {colour}
          {controls.chevron}
        </UI.ListboxButton>
        <UI.ListboxOptions transition anchor="bottom" className="popup options">
          {COLOURS.map((name) => (
            <UI.ListboxOption key={name} value={name} className="item">
              {name}
            </UI.ListboxOption>
          ))}
        </UI.ListboxOptions>
      </UI.Listbox>
    </UI.Field>
  );
}

const remove = (
  <Modal place="dialog" opener="Remove" title={QUESTION} className="panel small" role="alertdialog">
    {(close) => row(...confirmButtons(close))}
  </Modal>
);

mount(
  page(
    <Modal place="page" opener="Open dialog" title="Edit profile" className="panel">
      {(close) => (
        <>
          {field("dialog")}
          <Colour />
          {row(remove, ...dialogButtons(close))}
        </>
      )}
    </Modal>,
    <Modal place="page" opener="Open drawer" title="Details" className="panel sheet">
      {(close) => form("drawer", close)}
    </Modal>,
    <UI.Popover>
      <UI.PopoverButton className="button" onClick={(event) => pressed("page", "Open popover", event)}>
        Open popover
      </UI.PopoverButton>
      <UI.PopoverPanel transition anchor="bottom" className="popup roomy">
        {({ close }) => form("popover", () => close())}
      </UI.PopoverPanel>
    </UI.Popover>,
    <UI.Menu>
      <UI.MenuButton className="button" onClick={(event) => pressed("page", "Open menu", event)}>
        Open menu
      </UI.MenuButton>
      <UI.MenuItems transition anchor="bottom" className="popup">
        {MENU_ITEMS.map((name) => (
          <UI.MenuItem key={name}>{button("menu", name, null, { className: "item" })}</UI.MenuItem>
        ))}
      </UI.MenuItems>
    </UI.Menu>,
  ),
);
