"""What the twins programs have in common, whatever their toolkit."""

from record import record

COLOURS = ["Red", "Green", "Blue"]
TABLE_ROWS = 10_000
FAR_BUTTONS = 30
RECENT = [("One.txt", []), ("Two.txt", [])]
MENUS = [("File", [("Save", []), ("Print", []), ("Recent", RECENT)]), ("Edit", [("Undo", []), ("Redo", [])])]


class Kit:
    """Builds on a toolkit's `box`, `button`, `labelled` and `entry`. A button's action is given the button."""

    def row(self, *children):
        return self.box(True, children)

    def column(self, *children):
        return self.box(False, children)

    def form(self, place, done=lambda: None):
        entry, text = self.entry()

        def save(_):
            record(f"{place} save {text()}")
            done()

        buttons = self.row(self.button("Save", save), self.button("Cancel", lambda _: done()))
        return self.column(self.labelled("Name", entry), buttons)

    def openers(self, dialog, popover, message, chooser, later):
        return self.row(
            self.button("Modal", lambda _: dialog("modal", True)),
            self.button("Modeless", lambda _: dialog("modeless", False)),
            self.button("Popover", popover),
            self.button("Message", message),
            self.button("Export", chooser),
            self.button("Later", later),
        )

    def controls(self, tick, colour, volume, secret, locked):
        first = self.row(tick, self.labelled("Colour", colour), self.labelled("Volume", volume))
        return self.column(first, self.row(self.labelled("Password", secret), locked))

    def far_buttons(self):
        names = [f"Far {number}" for number in range(FAR_BUTTONS)]
        return self.column(*[self.button(name, lambda _, name=name: record(name)) for name in names])
