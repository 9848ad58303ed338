"""A GTK 3 window that moves the focus to its next field just as the options of its list are read."""

import gi
from record import record
from twins import COLOURS

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402
from gtk_kit import GtkKit  # noqa: E402


class Option(Gtk.MenuItem):
    """GTK asks an option for its accessible object whenever the options are listed."""

    def do_get_accessible(self):
        if chosen:
            fields[chosen.pop()].grab_focus()
        return Gtk.MenuItem.do_get_accessible(self)


def choose(_):
    record(f"colour {colour.get_active_text()}")
    chosen.append(colour.get_active_text())


kit = GtkKit()
chosen = []
fields = {name: Gtk.Entry() for name in COLOURS}
colour = Gtk.ComboBoxText()
for name in COLOURS:
    colour.append_text(name)
colour.set_active(0)
colour.connect("changed", choose)
colour.get_popup_accessible().get_widget().append(Option(label="More"))

rows = [kit.labelled(f"Shade of {name}", field) for name, field in fields.items()]
window = Gtk.Window(title="Shades", child=kit.column(kit.labelled("Colour", colour), *rows))
window.connect("destroy", Gtk.main_quit)
window.show_all()
window.set_focus(None)
Gtk.main()
