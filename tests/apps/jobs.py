"""A whole job in each real web application, and those of desktop_jobs.py and pixel_jobs.py, checked by that application's own data.

The first argument is the applications' folder, and any others name the applications to run.
"""

import base64
import email
import email.policy
import json
import os
import sqlite3
import sys
import tempfile
import time
import traceback
from pathlib import Path

from desktop_jobs import JOBS, on_a_desktop
from developer_job import developer
from driver import PASSWORD, api, commands, do, expect, serving
from PIL import Image
from pixel_jobs import excalidraw, novnc, tigervnc

APPS = sys.argv[1]
CODE = 'def total(order):\n    if not order["items"]:\n        return 0\n\n    return sum(order["items"])\n\n\n'
CODE += "print(total({'items': [40, 2]}))\n"
PROSE = 'Three (new) "teas":\n\n- green\n- black'


def visit(url):
    do("open --allow-domain 127.0.0.1 --timeout 60", url)


def sign_in(field="Username"):
    do(f"type --target {field} --text ada")
    do("type --target Password --key Enter --timeout 60 --text", PASSWORD)


def gitea(url, _):
    visit(f"{url}/user/login")
    sign_in()
    do("click --text 'New Repository'")
    do("type --target 'Repository Name' --text shop")
    do("select --target 'Issue Labels' --option Default")
    do("action --text 'Initialize Repository' --action check")
    do("click --text 'Create Repository'")
    do("menu 'Add File > New File'")
    do("type --target 'Name your file' --text total.py")
    do("wait --text 'Editor content'")
    do("type --target 'Editor content' --text", CODE)
    do("click --text 'Commit Changes'")
    repository = f"{url}/api/v1/repos/ada/shop"
    expect(lambda: base64.b64decode(api(f"{repository}/contents/total.py")["content"]).decode(), CODE)

    do("click --text Issues --near Code")
    do("click --text 'New Issue'")
    do("type --target Title --text Teas")
    do("type --target 'Leave a comment' --text", PROSE)
    do("select --target Labels --option bug --option question")
    do("select --target Assignees --option ada")
    do("upload --target 'Drop files' note.txt")
    do("click --text 'Create Issue'")
    do("select --target Labels --option bug --option invalid")

    def issue():
        return api(f"{repository}/issues/1")

    expect(
        lambda: [it["name"] for it in issue()["labels"] + issue()["assets"]], ["bug", "invalid", "question", "note.txt"]
    )
    expect(lambda: (issue()["body"].replace("\r", ""), issue()["assignee"]["login"]), (PROSE, "ada"))


def jupyter(url, data):
    visit(f"{url}/lab?token=token")
    do("wait --text prices.csv --timeout 60")
    do("wait --text No --exact")
    do("click --text No")
    do("click --text 'Python 3' --near Notebook")
    do("wait --text Idle --timeout 60")
    do("type --target 'Code Cell' --key Shift+Enter --text", CODE)
    do("wait --text 42 --exact")
    do("menu 'File > Save Notebook'")
    do("type --target 'File name' --text total.ipynb")
    do("click --text 'Rename and Save'")

    def cell():
        return json.loads((data / "notebooks/total.ipynb").read_text())["cells"][0]

    expect(
        lambda: ("".join(cell()["source"]), cell()["execution_count"], cell()["outputs"][0]["text"]),
        (CODE, 1, ["42\n"]),
    )


def wagtail(url, data):
    visit(f"{url}/admin/")
    sign_in()
    do("click --text Pages --exact")
    do("click --text Home")
    do("click --text 'Add child page'")
    do("click --text Post")
    do("type --target Title --text 'New teas'")
    do("type --target 'Post date' --text 2027-03-01")
    do("type --target Body --text", PROSE)
    do("select-text --text green")
    do("press Mod+B")
    do("click --text 'Choose an image'")
    do("click --text Upload")
    do("upload --target File tea.png")
    do("click --text Upload --roles btn")
    do("wait --text Saved")
    do("menu 'More actions > Publish'")
    query = "SELECT title, live, date, photo_id, body FROM home_post JOIN wagtailcore_page ON id = page_ptr_id"
    *facts, body = sqlite3.connect(data / "db.sqlite3").execute(query).fetchone()
    assert facts == ["New teas", 1, "2027-03-01", 1], facts
    paragraphs = [it.split(">", 1)[1] for it in body.split("</p>")[:-1]]
    assert paragraphs == PROSE.replace("green", "<b>green</b>").split("\n"), body


def streamlit(url, data):
    visit(url)
    do("wait --text Save --timeout 60")
    do("type --target Customer --text Ada")
    do("type --target Quantity --text 3")
    do("select --target City --option Porto")
    do("select --target Tags --option gift --option rush")
    do("set-value --text Discount --value 35")
    do("set-value --text Wrap --value true")
    do("select --target Size --option L")
    do("type --target Delivery --text 2027/02/03")
    do("upload --target Note note.txt")
    do("click --text Save")
    order = {"customer": "Ada", "quantity": 3, "city": "Porto", "tags": ["gift", "rush"], "discount": 35}
    order |= {"delivery": "2027-02-03", "wrap": True, "size": "L", "note": PROSE}
    expect(lambda: json.loads((data / "saved.json").read_text()), order)
    do("wait --text 28 --row A4")
    do("hover --text 'data grid canvas'")
    do("download --text 'Download as CSV' --out stock.csv")
    assert "A4,28" in Path("stock.csv").read_text()


def flet(url, data):
    visit(url)
    do("wait --text Task --timeout 60")
    do("type --target Task --text 'Buy tea'")
    # Flutter's tree has no name for a drop-down list.
    do("select --roles btn --near Task --option High")
    do("action --text Urgent --action check")
    do("click --text Add")
    expect(
        lambda: json.loads((data / "saved.json").read_text()), {"task": "Buy tea", "priority": "High", "urgent": True}
    )


def tiddlywiki(url, data):
    visit(url)
    do("click --text 'new tiddler'")
    do("type --target 'New Tiddler' --text Teas")
    do("type --target 'Type the text' --text", PROSE)
    do("type --target 'tag name' --text drinks --key Enter")
    do("click --text 'Confirm changes'")

    def saved():
        return (data / "tiddlers/Teas.tid").read_text().split("\n\n", 1)

    expect(lambda: ("tags: drinks" in saved()[0], saved()[1]), (True, PROSE))


def code_server(url, data):
    visit(url)
    do("type --target Password --key Enter --timeout 60 --text", PASSWORD)
    do("wait --text 'Choose your theme' --timeout 60")
    do("wait --text main.py --timeout 60")
    do("click --text main.py")
    do("wait --text greet")
    do("type --target main.py --text", CODE)
    do("select-text --text 40")
    do("type --text 98")
    do("press Mod+S")
    expect((data / "project/main.py").read_text, CODE.replace("40", "98"))
    do("menu 'Application Menu > Terminal > New Terminal'")
    do("wait --text 'Terminal 1' --timeout 30")
    do("type --key Enter --text 'python3 main.py > out.txt'")
    expect((data / "project/out.txt").read_text, "100\n")


def dokuwiki(url, data):
    visit(url)
    do("click --text 'Log In'")
    sign_in()
    do("click --text 'Create this page'")
    do("type --text", PROSE)
    do("select-text --text green")
    do("click --text 'Bold Text'")
    do("type --target 'Edit summary' --text teas")
    do("click --text Save")
    expect((data / "data/pages/start.txt").read_text, PROSE.replace("green", "**green**"))
    do("click --text 'Media Manager'")
    do("click --text Upload")
    do("upload --target 'Select files' tea.png")
    do("click --text Upload --roles btn")
    expect((data / "data/media/tea.png").read_bytes, Path("tea.png").read_bytes())


def redmine(url, _):
    visit(f"{url}/login")
    sign_in("Login")
    do("click --text Projects")
    do("click --text 'New project'")
    do("type --target Name --text Shop")
    do("click --text Create")
    do("menu '+ > New issue'")
    do("select --target Tracker --option Feature")
    do("type --target Subject --text Teas")
    do("type --target Description --text", PROSE)
    do("type --target 'Due date' --text 2099-03-01")
    do("upload --target Files note.txt")
    do("click --text Create")
    do("click --text Issues")
    do("click --text Normal --right")
    do("menu 'Priority > High'")
    issue = api(f"{url}/issues/1.json?include=attachments")["issue"]
    held = [issue["tracker"]["name"], issue["priority"]["name"], issue["due_date"], issue["attachments"][0]["filename"]]
    assert held == ["Feature", "High", "2099-03-01", "note.txt"], held
    assert issue["description"].replace("\r", "") == PROSE, issue
    do("download --text PDF --out issues.pdf")
    do("close")
    do("open", Path("issues.pdf").resolve())
    do("wait --text Teas")


def roundcube(url, data):
    visit(url)
    sign_in()
    do("wait --text 'Hello, World'")
    do("drag --from-text 'Hello, World' --to-text Junk")
    do("wait --text 'Junk 1'")
    do("click --text 'Random question'")
    do("click --text Reply")
    do("click --text HTML")
    do("click --text OK")
    do("wait --text 'Rich Text Area'")
    do("type --target 'Rich Text Area' --text", PROSE)
    do("type --target To --text bob@example.test --key Enter")
    do("select --target Priority --option High")
    do("action --text 'Return receipt' --action check")
    do("upload --target 'Attach a file' note.txt")
    do("click --text Send")

    def sent():
        return email.message_from_bytes(next((data / "sent/new").iterdir()).read_bytes(), policy=email.policy.default)

    expect(lambda: (sent()["To"], sent()["X-Priority"]), ("friend@example.com, bob@example.test", "2 (High)"))
    assert sent()["Disposition-Notification-To"] and next(sent().iter_attachments()).get_filename() == "note.txt"
    assert sent().get_body("html").get_content().count("<p>") == len(PROSE.split("\n"))


def main():
    os.environ.pop("FOVEAL_FORMAT", None)
    Path("note.txt").write_text(PROSE)
    Image.new("RGB", (60, 40), "green").save("tea.png")
    jobs = [gitea, wagtail, jupyter, streamlit, flet, tiddlywiki, code_server, dokuwiki, redmine, roundcube]
    jobs += [excalidraw, tigervnc, novnc, developer]
    jobs = {job.__name__.replace("_", "-"): (port, job) for port, job in enumerate(jobs, 28301)}
    has_failed = False
    for name in sys.argv[2:] or [*jobs, *JOBS]:
        port, job = jobs.get(name) or (None, JOBS[name])
        with serving(APPS, "gitea" if job is developer else name, port) if port else on_a_desktop(name) as url:
            start = time.monotonic()
            commands.clear()
            try:
                job(url, Path(APPS, "data", name)) if port else job()
                print(f"{name}: done in {len(commands)} commands and {time.monotonic() - start:.1f} s")
            except Exception:
                has_failed = True
                print(f"{name}: failed\n{traceback.format_exc(limit=-2)}")
    return has_failed


with tempfile.TemporaryDirectory() as folder:
    APPS, os.environ["FOVEAL_HOME"] = str(Path(APPS).resolve()), f"{folder}/home"
    os.chdir(folder)
    sys.exit(main())
