"""A GTK 3 window that answers its field and its menu from a timer."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402


def answer(text):
    GLib.timeout_add(200, lambda: status.set_text(text))


status = Gtk.Label(label="Idle", width_chars=30)
entry = Gtk.Entry(placeholder_text="City")
cities = Gtk.ListStore(str)
for city in ["Lima", "Lisbon"]:
    cities.append([city])
entry.set_completion(Gtk.EntryCompletion(model=cities))
entry.get_completion().set_text_column(0)
entry.connect("activate", lambda _: answer(f"Found {entry.get_text()}"))

items = Gtk.Menu()
for label in ["Sync", "Purge"]:
    item = Gtk.MenuItem(label=label)
    item.connect("activate", lambda it: answer(f"{it.get_label()} done"))
    items.append(item)
bar = Gtk.MenuBar()
bar.append(Gtk.MenuItem(label="Tools", submenu=items))

column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for part in [bar, entry, status]:
    column.add(part)
window = Gtk.Window(title="Slow", child=column)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
