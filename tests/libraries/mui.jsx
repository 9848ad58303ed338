import * as UI from "@mui/material";
import { useState } from "react";
import { COLOURS, MENU_ITEMS, NOTICE, QUESTION, TOAST_MS, parts } from "./shared/parts.js";
import { h, mount } from "./shared/react.js";
import { chose, pressed } from "./shared/record.js";

const { stack, field, button, page, form, dialogButtons, confirmButtons } = parts({
  h,
  button: (name, props) => (
    <UI.Button variant="outlined" {...props}>
      {name}
    </UI.Button>
  ),
  field: (id, label, onValue) => (
    <UI.TextField id={id} label={label} onChange={(event) => onValue(event.target.value)} />
  ),
});

/** A button and the overlay that it opens, which `children` makes from MUI's usual props. */
function Opener({ place = "page", name, children }) {
  const [anchor, setAnchor] = useState(null);
  return (
    <>
      {button(place, name, (event) => setAnchor(event.currentTarget))}
      {children({ open: Boolean(anchor), onClose: () => setAnchor(null) }, anchor)}
    </>
  );
}

const colour = (
  <UI.FormControl fullWidth>
    <UI.InputLabel id="colour-label">Colour</UI.InputLabel>
    <UI.Select
      id="colour"
      labelId="colour-label"
      label="Colour"
      defaultValue=""
      onChange={(event) => chose("dialog", "Colour", event.target.value)}
    >
      {COLOURS.map((name) => (
        <UI.MenuItem key={name} value={name}>
          {name}
        </UI.MenuItem>
      ))}
    </UI.Select>
  </UI.FormControl>
);

const confirmation = (state) => (
  <UI.Dialog {...state} role="alertdialog">
    <UI.DialogTitle>{QUESTION}</UI.DialogTitle>
    {h(UI.DialogActions, null, ...confirmButtons(state.onClose))}
  </UI.Dialog>
);

const dialog = (state) => (
  <UI.Dialog {...state} fullWidth>
    <UI.DialogTitle>Edit profile</UI.DialogTitle>
    <UI.DialogContent dividers>{stack(field("dialog"), colour)}</UI.DialogContent>
    {h(
      UI.DialogActions,
      null,
      <Opener place="dialog" name="Remove">
        {confirmation}
      </Opener>,
      ...dialogButtons(state.onClose),
    )}
  </UI.Dialog>
);

const drawer = (state) => (
  <UI.Drawer {...state} anchor="right">
    <UI.Box sx={{ width: 320, p: 2 }}>{form("drawer", state.onClose)}</UI.Box>
  </UI.Drawer>
);

const popover = (state, anchor) => (
  <UI.Popover {...state} anchorEl={anchor} anchorOrigin={{ vertical: "bottom", horizontal: "left" }}>
    <UI.Box sx={{ p: 2 }}>{form("popover", state.onClose)}</UI.Box>
  </UI.Popover>
);

function menu(state, anchor) {
  const pick = (name) => (event) => {
    pressed("menu", name, event);
    state.onClose();
  };
  return (
    <UI.Menu {...state} anchorEl={anchor}>
      {MENU_ITEMS.map((name) => (
        <UI.MenuItem key={name} onClick={pick(name)}>
          {name}
        </UI.MenuItem>
      ))}
    </UI.Menu>
  );
}

const toast = ({ open, onClose }) => (
  <UI.Snackbar
    open={open}
    onClose={(_, reason) => reason !== "clickaway" && onClose()}
    autoHideDuration={TOAST_MS}
    message={NOTICE}
    action={button("toast", "Save")}
  />
);

mount(
  <>
    <UI.CssBaseline />
    {page(
      <Opener name="Open dialog">{dialog}</Opener>,
      <Opener name="Open drawer">{drawer}</Opener>,
      <Opener name="Open popover">{popover}</Opener>,
      <Opener name="Open menu">{menu}</Opener>,
      <Opener name="Show toast">{toast}</Opener>,
    )}
  </>,
);
