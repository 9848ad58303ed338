"""A whole job in each real desktop application, checked by the files that it writes."""

import os
import sqlite3
import subprocess
import zipfile
from contextlib import chdir, contextmanager
from pathlib import Path

import openpyxl
import pypdf
from driver import commands, do, expect, foveal
from PIL import Image
from pixel_jobs import idle, xterm

NO_TIPS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product"><prop oor:name="ooSetupLastVersion"><value>99.0</value></prop></item>
</oor:items>"""
# Thunderbird would look for its makers' pages. This sends all that it asks for to a closed port of this machine.
OFFLINE = {"network.proxy.type": 1, "mailnews.start_page.enabled": "false", "mail.accounthub.enabled": "false"}
OFFLINE |= {f"network.proxy.{kind}": '"127.0.0.1"' for kind in ["http", "ssl"]}
OFFLINE |= {f"network.proxy.{kind}_port": 9 for kind in ["http", "ssl"]}
OFFLINE |= {"mail.provider.suppress_dialog_on_startup": "true", "datareporting.policy.dataSubmissionEnabled": "false"}
SWING_FORM = Path(__file__).with_name("OrderForm.java").resolve()


@contextmanager
def on_a_desktop(name):
    """Works in a new home folder, so that nobody's settings count and none are changed."""
    home, earlier = Path(name).resolve(), os.environ["HOME"]
    write(home / ".config/libreoffice/4/user/registrymodifications.xcu", NO_TIPS)
    os.environ["HOME"] = str(home)
    # The session goes by the working folder, so it is closed from there.
    with chdir(home):
        try:
            yield
        finally:
            foveal("close")
            os.environ["HOME"] = earlier


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def launch(program):
    return do(f"launch --virtual --timeout 120 -- {program}")


def save_as(name):
    return do("type --target Name --key Enter --text", Path(name).resolve())


def calc():
    launch("soffice --calc --norestore")
    do("type --target A1 --text", "Fruit\tCount\nPears\t12\nApples\t10\nteh plums\t25\nFigs\t5\nTotal\t=SUM(B2:B5)")
    do("type --target 'Name Box' --text A1:B1 --key 'Enter Ctrl+B'")
    do("type --target 'Name Box' --text A2:B5 --key Enter")
    do("menu 'Data > Sort Ascending'")
    rows = [["Fruit", "Count"], ["Apples", 10], ["Figs", 5], ["Pears", 12], ["teh plums", 25]]
    assert "Apples | 10\n Figs | 5\n Pears | 12\n teh plums | 25\n Total | 52" in do("table")
    do("menu 'File > Save As'")
    save_as("fruit.xlsx")
    do("click --text 'Use Excel'")
    assert len(commands) <= 13
    expect(lambda: zipfile.is_zipfile("fruit.xlsx"), True)
    sheet = openpyxl.load_workbook("fruit.xlsx").active
    assert [list(row) for row in sheet.values] == [*rows, ["Total", "=SUM(B2:B5)"]]
    assert [sheet[cell].font.b for cell in ["A1", "B1", "A2"]] == [True, True, False]


def large_sheet():
    book = openpyxl.Workbook()
    for row in range(1, 301):
        book.active.append([f"item {row}", row, f"=SUM(B1:B{row})"])
    book.active.freeze_panes = "B2"
    book.save("stock.xlsx")
    launch("soffice --norestore stock.xlsx")
    first = do("find --text B2 --roles cell")
    do("assert --text C250 --value 31375")
    assert "=SUM(B1:B250)" in do("find --text C250")
    do("type --target B200 --text 1200")
    do("assert --text C250 --value 32375")
    assert "verified: false" in do("assert --text 'item 100' --gone")
    do("scroll top")
    assert '"item 9"' in do("read") and do("find --text B2 --roles cell") == first
    assert "by: 0,-" not in do("scroll down")
    do("type --target E1 --text", "".join(f"row{n}\t{n}\t{n * 2}\n" for n in range(40)))
    assert "row39 | 39 | 78" in do("table --range E39:G40")
    do("select --target 'Font Size' --option 14")
    do("assert --text 'Font Size' --value '14 pt'")
    do("press Ctrl+S")
    do("click --text 'Use Excel'")
    expect(lambda: zipfile.is_zipfile("stock.xlsx") and openpyxl.load_workbook("stock.xlsx").active["G40"].value, 78)


def writer():
    launch("soffice --writer --norestore")
    do("type --text", 'Quarterly Report\nThe cat sat on the mat. Another cat -- "quoted" -- came; teh end.')
    do("select-text --text Quarterly")
    do("select --target 'Paragraph Style' --option 'Heading 1'")
    assert 'selection: "mat"' in do("select-text --text mat")
    do("press 'Ctrl+B Ctrl+Home Ctrl+H'")
    do("type --target Find --text cat")
    do("type --target Replace --text dog --key Alt+L")
    do("click --text 'Export Directly as PDF' --no-auto-scope")
    save_as("report.pdf")
    assert len(commands) <= 10
    expect(lambda: Path("report.pdf").read_bytes().rstrip().endswith(b"%%EOF"), True)
    runs = []

    def note_run(text, _matrix, _text_matrix, font, size):
        runs.extend([(text.strip(), "Bold" in font["/BaseFont"], round(size))] if text.strip() else [])

    text = pypdf.PdfReader("report.pdf").pages[0].extract_text(visitor_text=note_run)
    assert 'The dog sat on the mat. Another dog -- "quoted" -- came; teh end.' in text, text
    assert [run for run in runs if run[1]] == [("Quarterly Report", True, 18), ("mat", True, 12)], runs


def long_document():
    write("long.html", "".join(f"<h1>Part {n}</h1>" + f"<p>Words of part {n}.</p>" * 30 for n in range(1, 6)))
    convert = ["soffice", "--headless", "--infilter=HTML (StarWriter)", "--convert-to", "odt", "long.html"]
    subprocess.run(convert, check=True, capture_output=True)
    launch("soffice --norestore long.odt")
    assert "verified: false" in do("assert --text 'Part 5' --gone")
    whole = do("markdown")
    assert "# Part 5" in whole and whole.count("Words of part") == 150
    assert "by: 0,-" not in do("scroll down")
    do("scroll bottom")
    do("assert --text 'Words of part 5'")
    do("clipboard --set mine")
    do("select-text --text 'Part 3' --exact")
    do("type --paste --text", "teh (c) -- third")
    assert 'text: "mine"' in do("clipboard")
    do("press Ctrl+S")
    expect(lambda: b"teh (c) -- third" in zipfile.ZipFile("long.odt").read("content.xml"), True)


def gimp():
    Image.new("RGB", (1200, 800), "green").save("photo.png")
    launch("gimp --no-splash")
    do("menu 'File > Open'")
    do("click --text 'File System'")
    do("type --key Enter --text", Path("photo.png").resolve())
    do("menu 'Image > Scale Image'")
    do("type --target Width --text 300 --key 'Tab Alt+S'")
    do("menu 'File > Export As'")
    assert "Export Image as JPEG" in save_as("small.jpg")
    do("click --text Export")
    assert len(commands) <= 9
    expect(lambda: (Image.open("small.jpg").format, Image.open("small.jpg").size), ("JPEG", (300, 200)))
    assert "not_found" in foveal("menu", "Image > Save As")


def thunar():
    for name in ["alpha", "delta"]:
        write(f"files/{name}.txt", name)
    launch(f"thunar {Path('files').resolve()}")
    do("press 'Ctrl+2 Ctrl+Shift+N'")
    do("type --text Box --key Enter")
    do("menu Rename --on delta.txt")
    do("type --target name --text omega.txt --key Enter")
    do("drag --from-text omega.txt --to-text Box")
    assert len(commands) <= 6
    expect(lambda: Path("files/Box/omega.txt").read_text(), "delta")
    foveal("menu", "View > Icon View")
    answer = foveal("assert", "--text", "alpha.txt", "--gone", "--timeout", "0")
    assert "verified: false" in answer or "assertion_failed" in answer, answer


def impress():
    launch("soffice --impress --norestore")
    do("click --text Close")
    do("click --text 'Click to add Title'")
    do("type --text First")
    do("menu 'Slide > New Slide'")
    do("click --text 'Click to add Title'")
    do("type --text Second")
    do("click --text 'Slide 1' --exact")
    assert "First" in do("markdown") and "verified: false" in do("assert --text Second --gone")
    do("menu 'File > Save As'")
    save_as("talk.odp")
    expect(lambda: zipfile.is_zipfile("talk.odp"), True)
    content = zipfile.ZipFile("talk.odp").read("content.xml").decode()
    assert ["First" in page for page in content.split("<draw:page ")[1:]] == [True, False] and "Second" in content


def inkscape():
    write(
        "box.svg",
        '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"><rect width="90" height="50"/></svg>',
    )
    launch("inkscape box.svg")
    do("menu 'Edit > Select All'")
    do("type --target 'Width of selection' --text 200 --key Enter")
    do("click --text '#FF0000' --exact")
    do("menu 'File > Save'")
    expect(lambda: ['width="200"' in (svg := Path("box.svg").read_text()), "fill:#ff0000" in svg], [True, True])


def thunderbird():
    write("profile/user.js", "".join(f'user_pref("{name}", {value});\n' for name, value in OFFLINE.items()))
    launch("thunderbird --profile profile")
    do("click --text 'Address Book'")
    # The tab opens at once, and gives no sign that its document is still to come.
    do("wait --text 'New Contact'")
    do("click --text 'New Contact' --nth 1")
    do("type --target 'First name' --text Zoë")
    do("type --target 'Last name' --text Quinn")
    do("click --text Save")
    do("wait --text 'Zoë Quinn'")
    assert "not_found" in foveal("find", "--text", "Join Chat")
    foveal("close")
    names = sqlite3.connect("profile/abook.sqlite").execute("select value from properties where name = 'DisplayName'")
    assert names.fetchall() == [("Zoë Quinn",)]


def swing():
    launch(f"java {SWING_FORM}")
    do("type --target Name --text 'José Müller 5€ 日本'")
    do("click --text Size")
    do("press 'Down Enter'")
    do("assert --text Size --value Medium")
    do("window --move 300,200 --size 500x300")
    do("select --target Size --option Large")
    do("menu 'File > Save > As Text'")
    expect(Path("order.txt").read_text, "José Müller 5€ 日本, Large")


JOBS = [calc, large_sheet, writer, long_document, gimp, thunar, impress, inkscape, thunderbird, swing, idle, xterm]
JOBS = {job.__name__.replace("_", "-"): job for job in JOBS}
