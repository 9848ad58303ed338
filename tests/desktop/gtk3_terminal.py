"""A shell in the terminal widget of GNOME's and Xfce's terminals, under a field that has the focus."""

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Vte", "2.91")
from gi.repository import Gtk, Vte  # noqa: E402

terminal = Vte.Terminal()
terminal.spawn_sync(Vte.PtyFlags.DEFAULT, None, ["/bin/sh"], None, 0, None, None, None)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
column.add(Gtk.Entry())
row = Gtk.Box()
row.add(terminal)
row.add(Gtk.Scrollbar(orientation=Gtk.Orientation.VERTICAL, adjustment=terminal.get_vadjustment()))
column.add(row)
Gtk.Window(title="Shell", child=column).show_all()
Gtk.main()
