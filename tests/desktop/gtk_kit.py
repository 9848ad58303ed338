"""The twins' parts in GTK 3 or 4, whichever the program has required."""

from gi.repository import Gtk
from record import record
from twins import Kit


class GtkKit(Kit):
    def box(self, is_row, children):
        made = Gtk.Box(orientation=Gtk.Orientation.HORIZONTAL if is_row else Gtk.Orientation.VERTICAL, spacing=6)
        add = made.add if Gtk.get_major_version() == 3 else made.append
        for child in children:
            add(child)
        return made

    def button(self, label, action):
        made = Gtk.Button(label=label)
        made.connect("clicked", action)
        return made

    def labelled(self, name, control):
        return self.row(Gtk.Label(label=name, mnemonic_widget=control), control)

    def entry(self):
        made = Gtk.Entry()
        return made, made.get_text

    def controls_around(self, colour, secret):
        tick = Gtk.CheckButton(label="Subscribe")
        tick.connect("toggled", lambda it: record(f"subscribe {it.get_active()}"))
        volume = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
        volume.set_size_request(120, -1)
        volume.connect("value-changed", lambda it: record(f"volume {it.get_value():.0f}"))
        secret.connect("activate", lambda it: record(f"password {it.get_text()}"))
        return self.controls(tick, colour, volume, secret, Gtk.Button(label="Locked", sensitive=False))

    def scrolled(self, child):
        return Gtk.ScrolledWindow(min_content_height=150, min_content_width=240, child=child)
