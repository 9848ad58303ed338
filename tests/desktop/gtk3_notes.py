"""A GTK 3 window with a list and a table, which shows the selected note from a timer."""

import gi
from record import record

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402
from gtk_kit import GtkKit  # noqa: E402


def show_soon(name):
    GLib.timeout_add(100, lambda: shown.set_text(f"Showing {name}"))


def on_table(selection):
    model, row = selection.get_selected()
    if row:
        show_soon(model[row][0])


kit = GtkKit()
shown = Gtk.Label(label="Showing nothing", width_chars=30)
erase = kit.button("Erase", lambda _: record(f"erase {shown.get_text().split()[1]}"))

notes = Gtk.ListBox()
for name in ["Alpha", "Beta"]:
    notes.add(Gtk.Label(label=name))
notes.connect("row-selected", lambda _, row: row and show_soon(row.get_child().get_text()))

store = Gtk.ListStore(str, str)
for values in [("Gamma", "May"), ("Delta", "June")]:
    store.append(values)
table = Gtk.TreeView(model=store, headers_visible=False)
for index in range(2):
    table.append_column(Gtk.TreeViewColumn("", Gtk.CellRendererText(), text=index))
table.get_selection().connect("changed", on_table)

window = Gtk.Window(title="Notes", child=kit.column(erase, notes, table, shown))
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
