"""A GTK 4 window whose dialogs and popover repeat its own names."""

import gi
from record import record
from twins import COLOURS, MENUS, TABLE_ROWS

gi.require_version("Gtk", "4.0")
from gi.repository import Gio, GLib, Gtk  # noqa: E402
from gtk_kit import GtkKit  # noqa: E402

kit = GtkKit()


def dialog(place, modal):
    made = Gtk.Dialog(title="Form", transient_for=window, modal=modal)
    made.get_content_area().append(kit.form(place, made.destroy))
    made.present()


def popover(opener):
    made = Gtk.Popover()
    made.set_parent(opener)
    made.set_child(kit.form("popover", made.popdown))
    made.popup()


def ask(made, answered):
    made.connect("response", lambda _, answer: (answered(answer), made.destroy()))
    made.present()


def message(_):
    made = Gtk.MessageDialog(transient_for=window, modal=True, text="Keep the changes?")
    made.add_buttons("Discard", 1, "Save", 2)
    ask(made, lambda answer: record(f"message {answer}"))


def chooser(_):
    made = Gtk.FileChooserDialog(title="Export", transient_for=window, modal=True, action=Gtk.FileChooserAction.SAVE)
    made.add_buttons("Cancel", Gtk.ResponseType.CANCEL, "Save", Gtk.ResponseType.OK)
    ask(made, lambda answer: answer == Gtk.ResponseType.OK and record(f"chose {made.get_file().get_path()}"))


def later(_):
    GLib.timeout_add(1200, lambda: status.set_text("Finished"))


def menu(entries):
    made = Gio.Menu()
    for label, below in entries:
        if below:
            made.append_submenu(label, menu(below))
            continue
        action = Gio.SimpleAction(name=label, enabled=label != "Print")
        action.connect("activate", lambda it, _: record(f"menu {it.get_name()}"))
        actions.add_action(action)
        made.append(label, f"twins.{label}")
    return made


def controls():
    colour = Gtk.DropDown.new_from_strings(COLOURS)
    colour.connect("notify::selected", lambda it, _: record(f"colour {COLOURS[it.get_selected()]}"))
    return kit.controls_around(colour, Gtk.PasswordEntry())


def table():
    factory = Gtk.SignalListItemFactory()
    factory.connect("setup", lambda _, item: item.set_child(Gtk.Label()))
    factory.connect("bind", lambda _, item: item.get_child().set_text(item.get_item().get_string()))
    names = Gtk.StringList.new([f"Item {number}" for number in range(TABLE_ROWS)])
    view = Gtk.ListView(model=Gtk.SingleSelection(model=names), factory=factory)
    view.connect("activate", lambda _, place: record(f"row {place}"))
    return kit.scrolled(view)


GLib.set_prgname("twins")
Gtk.init()
loop = GLib.MainLoop()
window = Gtk.Window(title="Twins")
window.connect("close-request", lambda _: loop.quit())
actions = Gio.SimpleActionGroup()
window.insert_action_group("twins", actions)
status = Gtk.Label(label="Idle")
openers = kit.openers(dialog, popover, message, chooser, later)
lists = kit.row(table(), kit.scrolled(kit.far_buttons()))
bar = Gtk.PopoverMenuBar(menu_model=menu(MENUS))
window.set_child(kit.column(bar, kit.form("main"), openers, controls(), lists, status))
window.present()
loop.run()
