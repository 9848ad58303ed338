"""A GTK 3 window that is shown empty, and gets its button from a timer."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402


def fill():
    window.add(Gtk.Button(label="Continue", visible=True))


def start_timer(*_):
    GLib.timeout_add(350, fill)


window = Gtk.Window(title="Empty at first")
window.connect("map-event", start_timer)
window.connect("destroy", Gtk.main_quit)
window.show()
Gtk.main()
