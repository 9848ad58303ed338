"""Times commands in LibreOffice Calc, beside the application's own time for the same input: `spreadsheet.py ROUNDS`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import openpyxl
from desktop_jobs import on_a_desktop
from driver import do, foveal

ROUNDS = int(sys.argv[1]) if sys.argv[1:] else 9
# Calc brings its toolbars up to date a while after each input.
REST = 1.5
# Calc draws the rest of its answer from a timer, so it counts as done only once it has slept for this long.
IDLE = 0.1


def timed(line, text=None):
    began = time.perf_counter()
    do(line, text)
    return (time.perf_counter() - began) * 1000


def own_time(launched, *words):
    """Sends the input with xdotool, and watches the application's main thread until it has gone to sleep."""
    variables = os.environ | {"DISPLAY": launched["display"], "XAUTHORITY": launched["xauthority"]}
    status = Path(f"/proc/{launched['pid']}/stat")
    sender, first, last = subprocess.Popen(["xdotool", *words], env=variables), None, None
    while last is None or time.perf_counter() - last < IDLE:
        if status.read_text().rpartition(") ")[2].startswith("R"):
            last = time.perf_counter()
            first = first or last
        time.sleep(0.0005)
    sender.wait()
    return (last - first) * 1000


def middle_of(name):
    x, y, width, height = json.loads(foveal("find", "--text", name, "--exact", "--format", "json"))["elements"][0]["b"]
    return str(x + width // 2), str(y + height // 2)


def measure():
    book = openpyxl.Workbook()
    for row in range(1, 201):
        book.active.append([f"item {row}", row, row * 1.5, f"=B{row}*C{row}"])
    book.save("stock.xlsx")
    words = [
        "launch",
        "--virtual",
        "--timeout",
        "120",
        "--format",
        "json",
        "--",
        "soffice",
        "--norestore",
        "stock.xlsx",
    ]
    launched = json.loads(foveal(*words))
    rows = "".join(f"row{n}\t{n}\t{n * 2}\n" for n in range(40))
    ours, theirs = {}, {}
    for _ in range(ROUNDS):
        actions = [
            ("a key", "press Down", ["key", "Up"]),
            ("a click on a cell", "click --text C9", ["mousemove", *middle_of("B4"), "click", "1"]),
            ("a click on Bold", "click --text Bold", ["mousemove", *middle_of("Bold"), "click", "1"]),
            ("a page down", "press PageDown", ["key", "Prior"]),
        ]
        for name, line, same in actions:
            time.sleep(REST)
            ours.setdefault(name, []).append(timed(line))
            time.sleep(REST)
            theirs.setdefault(name, []).append(own_time(launched, *same))
            time.sleep(REST)
            ours.setdefault(f"read after {name}", []).append(timed("read"))
        ours.setdefault("table of 200 rows", []).append(timed("table --range A1:D200"))
        ours.setdefault("typing 40 rows", []).append(timed("type --target F1 --text", rows))
        do("press 'Ctrl+Z Ctrl+Home'")
    print(f"{f'median of {ROUNDS}':34}foveal ms  Calc's own ms")
    for name, times in ours.items():
        print(f"{name:34}{median(times):9.0f}" + (f"{median(theirs[name]):15.0f}" if name in theirs else ""))


with tempfile.TemporaryDirectory() as folder:
    os.environ["FOVEAL_HOME"] = f"{folder}/home"
    os.environ.pop("FOVEAL_FORMAT", None)
    os.chdir(folder)
    with on_a_desktop("calc"):
        measure()
