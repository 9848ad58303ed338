"""A GTK 3 list of files with a context menu, a button that flashes, and a plug-in that runs as a child process."""

import subprocess
import sys

import gi
from record import record

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402


def menu_of(labels, action):
    menu = Gtk.Menu()
    for label in labels:
        item = Gtk.MenuItem(label=label, visible=True)
        item.connect("activate", lambda it: action(it.get_label()))
        menu.append(item)
    return menu


def flash(button):
    button.set_sensitive(False)
    GLib.timeout_add(300, button.set_sensitive, True)
    status.set_text("Counted")


def show_the_plug_in():
    dialog = Gtk.Dialog(title="Blur Settings")
    dialog.add_button("Apply", Gtk.ResponseType.OK)
    record(f"blur {dialog.run() == Gtk.ResponseType.OK}")


if sys.argv[2:] == ["plug-in"]:
    show_the_plug_in()
    sys.exit()

files = Gtk.ListStore(str, str, str)
for row in [["text-x-generic", "alpha.txt", "6 bytes"], ["text-x-generic", "=delta.txt", "9 bytes"]]:
    files.append(row)
view = Gtk.TreeView(model=files)
name = Gtk.TreeViewColumn("Name", Gtk.CellRendererPixbuf(), icon_name=0)
words = Gtk.CellRendererText()
name.pack_start(words, True)
name.add_attribute(words, "text", 1)
view.append_column(name)
view.append_column(Gtk.TreeViewColumn("Size", Gtk.CellRendererText(), text=2))
context = menu_of(["Open", "Rename"], lambda label: record(f"{label} {files[view.get_cursor()[0]][1]}"))
view.connect("button-release-event", lambda _, event: context.popup_at_pointer(event) if event.button == 3 else None)

bar = Gtk.MenuBar()
bar.append(Gtk.MenuItem(label="File", submenu=menu_of(["Save", "Print"], record)))
plug_ins = menu_of(["Blur"], lambda _: subprocess.Popen([sys.executable, "-B", *sys.argv, "plug-in"]))
bar.append(Gtk.MenuItem(label="Filters", submenu=plug_ins))
count, status = Gtk.Button(label="Count"), Gtk.Label(label="Idle")
count.connect("clicked", flash)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for part in [bar, view, count, status]:
    column.add(part)
Gtk.Window(title="Files", child=column).show_all()
Gtk.main()
