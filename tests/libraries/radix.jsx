import { AlertDialog, Dialog, DropdownMenu, Popover, Toast } from "radix-ui";
import { COLOURS, MENU_ITEMS, NOTICE, QUESTION, TOAST_MS, parts } from "./shared/parts.js";
import { RadixSelect } from "./shared/radix-select.jsx";
import { h, mount, useOpen } from "./shared/react.js";
import { pressed } from "./shared/record.js";
import * as controls from "./shared/shadcn.jsx";

const { row, field, button, page, form, dialogButtons } = parts({ h, ...controls });

const Remove = () => (
  <AlertDialog.Root>
    <AlertDialog.Trigger asChild>{button("dialog", "Remove")}</AlertDialog.Trigger>
    <AlertDialog.Portal>
      <AlertDialog.Overlay className="backdrop" />
      <AlertDialog.Content className="panel small centred">
        <AlertDialog.Title>{QUESTION}</AlertDialog.Title>
        <AlertDialog.Description>This cannot be undone.</AlertDialog.Description>
        {row(
          <AlertDialog.Cancel asChild>{button("confirm", "Save")}</AlertDialog.Cancel>,
          <AlertDialog.Action asChild>{button("confirm", "Confirm")}</AlertDialog.Action>,
        )}
      </AlertDialog.Content>
    </AlertDialog.Portal>
  </AlertDialog.Root>
);

// shadcn/ui's sheet is a dialog too, only styled differently.
function Modal({ opener, title, className, children }) {
  const { open, setOpen, close } = useOpen();
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>{button("page", opener)}</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="backdrop" />
        <Dialog.Content className={className} aria-describedby={undefined}>
          <Dialog.Title>{title}</Dialog.Title>
          {children(close)}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function OpenPopover() {
  const { open, setOpen, close } = useOpen();
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>{button("page", "Open popover")}</Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className="popup roomy" sideOffset={4}>
          {form("popover", close)}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

// The menu opens on pointerdown and takes the pointer, so its trigger never gets a click to record.
const OpenMenu = () => (
  <DropdownMenu.Root onOpenChange={(open) => open && pressed("page", "Open menu")}>
    <DropdownMenu.Trigger className="button">Open menu</DropdownMenu.Trigger>
    <DropdownMenu.Portal>
      <DropdownMenu.Content className="popup" sideOffset={4}>
        {MENU_ITEMS.map((name) => (
          <DropdownMenu.Item key={name} className="item" onClick={(event) => pressed("menu", name, event)}>
            {name}
          </DropdownMenu.Item>
        ))}
      </DropdownMenu.Content>
    </DropdownMenu.Portal>
  </DropdownMenu.Root>
);

function ShowToast() {
  const { open, setOpen, show } = useOpen();
  return (
    <Toast.Provider duration={TOAST_MS}>
      {button("page", "Show toast", show)}
      <Toast.Root className="panel small" open={open} onOpenChange={setOpen}>
        <Toast.Description>{NOTICE}</Toast.Description>
        {row(button("toast", "Save"))}
      </Toast.Root>
      <Toast.Viewport className="toasts" />
    </Toast.Provider>
  );
}

mount(
  page(
    <Modal opener="Open dialog" title="Edit profile" className="panel centred">
      {(close) => (
        <>
          {field("dialog")}
          <RadixSelect place="dialog" label="Colour" options={COLOURS} />
          {row(<Remove />, ...dialogButtons(close))}
        </>
      )}
    </Modal>,
    <Modal opener="Open drawer" title="Details" className="panel sheet">
      {(close) => form("drawer", close)}
    </Modal>,
    <OpenPopover />,
    <OpenMenu />,
    <ShowToast />,
  ),
);
