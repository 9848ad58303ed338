"""Clicks by name on pictures of real applications, and times the reading beside RapidOCR's: `ocr.py APPS [JOB...]`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from driver import do, foveal
from screens import controls_in, screens

APPS = str(Path(sys.argv[1]).resolve())
# The canvas has one pixel for each of the picture's. It keeps the place of each click, and one in its corner draws a text.
PAGE = """<!doctype html><body style="margin: 0; overflow: hidden"><canvas></canvas><script>
const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d"), picture = new Image(), clicks = [];
picture.onload = () => {
  Object.assign(canvas, { width: picture.width, height: picture.height });
  canvas.style.width = `${picture.width / devicePixelRatio}px`;
  pen.drawImage(picture, 0, 0);
  document.title = "drawn";
};
picture.src = location.hash.slice(1);
canvas.onclick = (event) => {
  clicks.push([event.offsetX, event.offsetY]);
  if (event.offsetX + event.offsetY > 4) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = "white"; pen.fillRect(1290, 872, 150, 28);
  pen.fillStyle = "black"; pen.font = "14px sans-serif"; pen.fillText(`Saved ${clicks.length} times`, 1300, 891);
  pen.resetTransform();
};
</script>"""
# A tree's box may leave out a control's border.
MARGIN = 2


def show(path):
    """Starts afresh, so that no line is known. Pixels are read only on request."""
    foveal("close")
    page = path.with_name("page.html")
    page.write_text(PAGE)
    do(f"open --viewport 1440x900 --scale {path.stem[-1]}", "about:blank")
    do("open --ocr never", f"{page.as_uri()}#{path.name}")
    do("wait --title drawn")


def accuracy(paths):
    total = Counter()
    for path in paths:
        show(path)
        counts = Counter()
        for name, (x, y, width, height) in controls_in(path).items():
            reply = json.loads(foveal("click", "--ocr", "auto", "--format", "json", f"--text={name}"))
            outcome = "refused"
            if reply["ok"]:
                left, top = json.loads(foveal("eval", "--format", "json", "clicks.at(-1)"))["result"]
                is_inside = -MARGIN <= left - x <= width + MARGIN and -MARGIN <= top - y <= height + MARGIN
                outcome = "right" if is_inside else "wrong"
            counts[outcome] += 1
            if outcome == "wrong" or (outcome == "refused" and os.environ.get("SHOW")):
                print(f"  {outcome}: {name!r}", reply.get("target") or reply["error"]["code"])
        print(f"{path.stem:32}{counts['right']:4} right{counts['refused']:4} refused{counts['wrong']:3} wrong")
        total += counts
    print(", ".join(f"{total[it]} {it} ({total[it] / total.total():.1%})" for it in ["right", "refused", "wrong"]))


def timed(call, *arguments):
    began = time.perf_counter()
    call(*arguments)
    return (time.perf_counter() - began) * 1000


def daemon_megabytes():
    """Each session's processes have its home in their environment."""
    for pid in subprocess.check_output(["pgrep", "--full", f"^{os.environ['FOVEAL']} daemon"], text=True).split():
        if os.environ["FOVEAL_HOME"].encode() in Path(f"/proc/{pid}/environ").read_bytes():
            status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
            return [int(status[it].split()[0]) // 1024 for it in ["VmHWM", "VmRSS"]]
    raise AssertionError("no daemon runs")


def speed(paths):
    """RapidOCR has its model loaded and gets the pixels. foveal's times are whole commands, which load the model."""
    import cv2
    from rapidocr import RapidOCR

    peer, rows = RapidOCR(params={"Global.log_level": "error"}), []
    peer(cv2.imread(str(paths[0])))
    print(f"{'ms':32}RapidOCR  first read  after a click  daemon's peak MB")
    for path in paths:
        theirs = timed(peer, cv2.imread(str(path)))
        show(path)
        first = timed(do, "read --ocr auto")
        foveal("click", "--ocr", "never", "--x", "2", "--y", "2")
        began = time.perf_counter()
        assert "Saved 1 times" in do("find --ocr auto --text Saved")
        rows.append([theirs, first, (time.perf_counter() - began) * 1000, daemon_megabytes()[0]])
        print(f"{path.stem:32}{rows[-1][0]:8.0f}{rows[-1][1]:12.0f}{rows[-1][2]:15.0f}{rows[-1][3]:18}")
    for scale in "12":
        own = [row for row, path in zip(rows, paths, strict=True) if path.stem.endswith(scale)]
        first, again = (median(row[0] / row[at] for row in own) for at in [1, 2])
        print(
            f"At scale {scale}, the median first read is {first:.1f}x as fast, and the read after a click {again:.1f}x."
        )
    held = daemon_megabytes()[1]
    time.sleep(35)
    print(f"The daemon holds {held} MB, and {daemon_megabytes()[1]} MB once it is idle.")


with tempfile.TemporaryDirectory() as folder:
    os.environ["FOVEAL_HOME"] = f"{folder}/home"
    os.environ.pop("FOVEAL_FORMAT", None)
    os.chdir(folder)
    try:
        pictures = screens(APPS, f"{APPS}/screens")
        for job in sys.argv[2:] or ["accuracy", "speed"]:
            {"accuracy": accuracy, "speed": speed}[job](pictures)
    finally:
        foveal("close")
