"""How long an application itself takes over "open dialog, fill, save": `desktop_floor.py PID OPENER TEXT FILE`.

OPENER is a button's name, or keys such as `Control_L+s`. Each step is given as soon as it can be, with no settling and
no checks, and the clock stops while controls are looked for. It prints the steps' times as JSON.
"""

import ctypes
import json
import os
import sys
import time

from gi.repository import Gio, GLib

ACCESSIBLE = "org.a11y.atspi.Accessible"
ROOT = "/org/a11y/atspi/accessible/root"
pid, opener, text, file = sys.argv[1:]


def call(bus, owner, path, interface, method, form=None, *values):
    arguments = GLib.Variant(form, values) if form else None
    return bus.call_sync(owner, path, interface, method, arguments, None, 0, -1).unpack()[0]


def children(owner, path):
    return call(bus, owner, path, ACCESSIBLE, "GetChildren")


def pid_of(owner):
    daemon = "org.freedesktop.DBus"
    return call(bus, daemon, "/org/freedesktop/DBus", daemon, "GetConnectionUnixProcessID", "(s)", owner)


def ask(path, interface, method, *arguments):
    return call(bus, app, path, interface, method, *arguments)


def button(name):
    """In the newest window."""
    waiting = children(app, ROOT)[-1:]
    for _, path in waiting:
        if ask(path, "org.freedesktop.DBus.Properties", "Get", "(ss)", ACCESSIBLE, "Name") == name:
            return lambda: ask(path, "org.a11y.atspi.Action", "DoAction", "(i)", 0)
        waiting += children(app, path)
    sys.exit(f"there is no {name}")


def keys(names):
    xlib, xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
    xlib.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(xlib.XOpenDisplay(None))
    codes = [xlib.XKeysymToKeycode(display, xlib.XStringToKeysym(name.encode())) for name in names]

    def press():
        for code, is_down in [(code, True) for code in codes] + [(code, False) for code in reversed(codes)]:
            xtest.XTestFakeKeyEvent(display, code, is_down, 0)
        xlib.XFlush(display)

    return press


def timed(label, start, is_done):
    began = time.perf_counter()
    start()
    while not is_done():
        if not GLib.MainContext.default().iteration(False):
            time.sleep(0.0005)
    return {"label": label, "ms": (time.perf_counter() - began) * 1000}


def hear(_bus, _sender, path, _interface, _member, details):
    if details[1] == 1:
        focused.append(path)


def has_a_field_the_focus():
    return focused and "org.a11y.atspi.EditableText" in ask(focused[-1], ACCESSIBLE, "GetInterfaces")


def fill():
    ask(focused[-1], "org.a11y.atspi.EditableText", "SetTextContents", "(s)", text)


address = call(Gio.bus_get_sync(Gio.BusType.SESSION), "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress")
flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
bus = Gio.DBusConnection.new_for_address_sync(address, flags)
app = next(owner for owner, _ in children("org.a11y.atspi.Registry", ROOT) if pid_of(owner) == int(pid))
focused = []
bus.signal_subscribe(app, "org.a11y.atspi.Event.Object", "StateChanged", None, "focused", 0, hear)
steps = [
    timed("open", keys(opener.split("+")) if "+" in opener else button(opener), has_a_field_the_focus),
    timed("fill", fill, lambda: True),
    timed("save", button("Save"), lambda: os.path.exists(file) and os.path.getsize(file)),
]
print(json.dumps(steps))
