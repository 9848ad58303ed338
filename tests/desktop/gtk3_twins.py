"""A GTK 3 window whose dialogs and popover repeat its own names."""

import gi
from record import record
from twins import COLOURS, MENUS, TABLE_ROWS

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402
from gtk_kit import GtkKit  # noqa: E402

kit = GtkKit()


def dialog(place, modal):
    made = Gtk.Dialog(title="Form", transient_for=window, modal=modal)
    made.get_content_area().add(kit.form(place, made.destroy))
    made.show_all()
    if modal:
        made.run()
        made.destroy()


def popover(opener):
    made = Gtk.Popover(relative_to=opener)
    made.add(kit.form("popover", made.popdown))
    made.show_all()


def message(_):
    made = Gtk.MessageDialog(transient_for=window, modal=True, text="Keep the changes?")
    made.add_buttons("Discard", 1, "Save", 2)
    record(f"message {made.run()}")
    made.destroy()


def chooser(_):
    made = Gtk.FileChooserDialog(title="Export", transient_for=window, action=Gtk.FileChooserAction.SAVE)
    made.add_buttons("Cancel", Gtk.ResponseType.CANCEL, "Save", Gtk.ResponseType.OK)
    if made.run() == Gtk.ResponseType.OK:
        record(f"chose {made.get_filename()}")
    made.destroy()


def later(_):
    GLib.timeout_add(1200, lambda: status.set_text("Finished"))


def menu(parent, entries):
    for label, below in entries:
        item = Gtk.MenuItem(label=label, sensitive=label != "Print")
        if below:
            item.set_submenu(menu(Gtk.Menu(), below))
        else:
            item.connect("activate", lambda it: record(f"menu {it.get_label()}"))
        parent.append(item)
    return parent


def controls():
    colour = Gtk.ComboBoxText()
    for name in COLOURS:
        colour.append_text(name)
    colour.set_active(0)
    colour.connect("changed", lambda it: record(f"colour {it.get_active_text()}"))
    return kit.controls_around(colour, Gtk.Entry(visibility=False))


def table():
    store = Gtk.ListStore(str, str)
    for number in range(TABLE_ROWS):
        store.append([f"Item {number}", f"{number} kB"])
    view = Gtk.TreeView(model=store)
    for place, title in enumerate(["Title", "Size"]):
        view.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=place))
    view.connect("row-activated", lambda _view, path, _column: record(f"row {path}"))
    return kit.scrolled(view)


GLib.set_prgname("twins")
window = Gtk.Window(title="Twins")
window.connect("destroy", Gtk.main_quit)
status = Gtk.Label(label="Idle")
openers = kit.openers(dialog, popover, message, chooser, later)
lists = kit.row(table(), kit.scrolled(kit.far_buttons()))
window.add(kit.column(menu(Gtk.MenuBar(), MENUS), kit.form("main"), openers, controls(), lists, status))
window.show_all()
Gtk.main()
