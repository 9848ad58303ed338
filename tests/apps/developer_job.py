"""A developer's job in Gitea: debug a request, mock it, try a phone, take a table, and export a test that Playwright runs."""

import csv
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from driver import PASSWORD, api, do

PROJECT = Path(__file__).resolve().parents[2]
SEARCH = "*/repo/search"


def passes_in_playwright():
    """Returns whether the exported test passes, and what Playwright has printed."""
    options = {"executablePath": shutil.which(os.environ.get("FOVEAL_BROWSER", "chromium"))}
    Path("playwright.config.mjs").write_text(f"export default {json.dumps({'use': {'launchOptions': options}})};")
    if not Path("node_modules").exists():
        Path("node_modules").symlink_to(PROJECT / "node_modules")
    command = ["node_modules/.bin/playwright", "test", "issue.spec.ts", "--reporter=line"]
    done = subprocess.run(command, env=os.environ | {"PASSWORD": PASSWORD}, capture_output=True, text=True, check=False)
    return done.returncode == 0, done.stdout + done.stderr


def developer(url, _):
    api(f"{url}/api/v1/user/repos", {"name": "teas", "auto_init": True})
    do("record start --out issue --goal 'File an issue'")
    do("open --timeout 60", f"{url}/user/login")
    do("type --target Username --text ada")
    do("type --target Password --key Enter --timeout 60 --text", PASSWORD)
    do("open", f"{url}/ada/teas")
    do("click --text Issues --near Code")
    do("click --text 'New Issue'")
    do("type --target Title --text '=Sencha \"is\" out'")
    do("type --target 'Leave a comment' --text 'Since Monday.'")
    do("click --text 'Create Issue'")
    do("assert --text 'Since Monday.'")
    do("record stop")
    do("replay issue --export issue.spec.ts")
    if os.environ.get("SHOW"):
        print(Path("issue.spec.ts").read_text())

    do("click --text Edit --exact --nth 1")
    do("type --append --text ' again'")
    api(f"{url}/api/v1/repos/ada/teas", {"archived": True}, "PATCH")
    request = re.search(r"\(request (\d+)\)", do("click --text Save"))[1]
    assert "again" in do(f"network {request}")
    has_passed, output = passes_in_playwright()
    assert not has_passed and "New Issue" in output, output
    api(f"{url}/api/v1/repos/ada/teas", {"archived": False, "name": "old"}, "PATCH")
    api(f"{url}/api/v1/user/repos", {"name": "teas", "auto_init": True})
    has_passed, output = passes_in_playwright()
    assert has_passed, output
    assert [it["title"] for it in api(f"{url}/api/v1/repos/ada/teas/issues")] == ['=Sencha "is" out']
    api(f"{url}/api/v1/repos/ada/teas/issues", {"title": "Oolong"})

    do("open", f"{url}/ada/teas/issues")
    do("table --text Sencha --out issues.csv")
    rows = list(csv.reader(Path("issues.csv").read_text().splitlines()))
    assert len(rows) == 2 and '\'=Sencha "is" out' in rows[1], rows

    do("open", url)
    request = re.search(r"(\d+)\. GET", do("network --url", SEARCH))[1]
    assert "application/json" in do(f"network {request}")
    do("network --har gitea.har")
    mock = {"ok": True, "data": [{"repository": {"id": 9, "full_name": "mock/oolong", "link": "/"}}]}
    do(f"route {SEARCH} --header 'X-Total-Count: 1' --body", json.dumps(mock))
    do("reload")
    do("wait --text mock/oolong")

    do("emulate --device 'Pixel 7'")
    do("assert --text Explore --gone")
    do("click --text 'Navigation Menu'")
    do("click --text Explore")
    assert "beyond_viewport" not in do("inspect --text teas")
