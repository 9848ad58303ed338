"""Whole jobs where there is no tree, so that every name is read from pixels."""

import configparser
import json
from pathlib import Path

from driver import PASSWORD, do, expect


def excalidraw(url, data):
    def texts():
        return {it["text"]: it for it in json.loads((data / "posted.json").read_text())}

    do("open --allow-domain 127.0.0.1 --timeout 60", url)
    do("wait --text 'Release plan' --timeout 60")
    do("click --text 'Old idea'")
    assert "Old idea" in do("press Delete")
    do("click --text 'Release plan' --double")
    do("type --text 'Plan for March' --key Escape")
    do("wait --text 'Plan for March'")
    do("drag --from-text 'Write the notes' --to-text Done")
    expect(lambda: sorted(texts()), ["Done", "Plan for March", "Write the notes"])
    expect(lambda: texts()["Write the notes"]["y"] > 400, True)


def save_a_note(data):
    do("wait --text Document --timeout 60")
    do("click --text Search")
    do("press Escape")
    do("type --text 'Tea for 2'")
    do("menu 'File > Save As'")
    do("wait --text Cancel")
    do("type --target Name --text note.txt")
    do("click --text Save --exact")
    expect((data / "note.txt").read_text, "Tea for 2")


def tigervnc(url, data):
    do(f"open vnc://127.0.0.1:{int(url.rpartition(':')[2]) + 100} --secret PASSWORD={PASSWORD}")
    save_a_note(data)


def novnc(url, data):
    do("open --allow-domain 127.0.0.1", f"{url}/vnc.html?autoconnect=1")
    do("wait --text Password")
    do("type --target Password --key Enter --text", PASSWORD)
    save_a_note(data)


def idle():
    def settings():
        parser = configparser.ConfigParser()
        parser.read(".idlerc/config-main.cfg")
        return [parser.get(*it, fallback=None) for it in [("EditorWindow", "width"), ("EditorWindow", "font-bold")]]

    do("launch --virtual -- idle")
    do("menu 'Options > Configure IDLE'")
    do("click --text Bold")
    do("click --text Windows")
    do("type --target Width --text 97")
    do("click --text Ok")
    expect(settings, ["97", "True"])


def xterm():
    Path("stock.txt").write_text("pears 12\nfigs 30\n")
    do("launch --virtual -- xterm -e sh")
    do("type --key Enter --text", "sort stock.txt | tee sorted.txt")
    do("wait --text 'figs 30'")
    do("click --text pears --double")
    do("type --text 'touch '")
    do("press 'Shift+Insert Enter'")
    expect(lambda: [Path("sorted.txt").read_text(), Path("pears").exists()], ["figs 30\npears 12\n", True])
