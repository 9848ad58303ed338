import { Button, Drawer, Dropdown, Form, Input, Modal, Popconfirm, Popover, Select, notification } from "antd";
import { COLOURS, MENU_ITEMS, NOTICE, QUESTION, TOAST_MS, parts } from "./shared/parts.js";
import { h, mount, useOpen } from "./shared/react.js";
import { chose, pressed } from "./shared/record.js";

const labelled = (id, label, control) => (
  <Form.Item label={label} htmlFor={id} style={{ margin: 0 }}>
    {control}
  </Form.Item>
);

const { row, stack, field, button, page, form, dialogButtons } = parts({
  h,
  button: (name, props) => <Button {...props}>{name}</Button>,
  field: (id, label, onValue) =>
    labelled(id, label, <Input id={id} onChange={(event) => onValue(event.target.value)} />),
});

const colour = labelled(
  "colour",
  "Colour",
  <Select
    id="colour"
    options={COLOURS.map((value) => ({ value, label: value }))}
    onChange={(value) => chose("dialog", "Colour", value)}
  />,
);

const remove = (
  <Popconfirm
    title={QUESTION}
    okText="Confirm"
    cancelText="Save"
    onConfirm={(event) => pressed("confirm", "Confirm", event)}
    onCancel={(event) => pressed("confirm", "Save", event)}
  >
    {button("dialog", "Remove")}
  </Popconfirm>
);

const menu = {
  items: MENU_ITEMS.map((name) => ({ key: name, label: name })),
  onClick: ({ key, domEvent }) => pressed("menu", key, domEvent),
};

const toast = () => notification.open({ title: NOTICE, duration: TOAST_MS / 1000, actions: button("toast", "Save") });

function App() {
  const [dialog, drawer, popover] = [useOpen(), useOpen(), useOpen()];
  return (
    <>
      {page(
        button("page", "Open dialog", dialog.show),
        button("page", "Open drawer", drawer.show),
        <Popover
          trigger="click"
          open={popover.open}
          onOpenChange={popover.setOpen}
          content={form("popover", popover.close)}
        >
          {button("page", "Open popover")}
        </Popover>,
        <Dropdown trigger={["click"]} menu={menu}>
          {button("page", "Open menu")}
        </Dropdown>,
        button("page", "Show toast", toast),
      )}
      <Modal
        title="Edit profile"
        open={dialog.open}
        onCancel={dialog.close}
        footer={row(remove, ...dialogButtons(dialog.close))}
      >
        {stack(field("dialog"), colour)}
      </Modal>
      <Drawer title="Details" open={drawer.open} onClose={drawer.close}>
        {form("drawer", drawer.close)}
      </Drawer>
    </>
  );
}

mount(<App />);
