"""Serves Gitea, Wagtail and JupyterLab in turn, and has `browser/commands.js` time commands on pages of each.

The first argument is the applications' folder, and the others go to that script.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from driver import PASSWORD, api, serving


def logging_in(url, user_field):
    fill = f"f.{user_field}.value = 'ada', f.password.value = '{PASSWORD}'"
    return {
        "url": url,
        "script": f"((f) => ({fill}, setTimeout(() => f.submit(), 99)))(document.querySelector('[type=password]').form)",
    }


def control(selector, name=None):
    return {"selector": selector, "name": name}


def gitea(url):
    api(f"{url}/api/v1/user/repos", {"name": "shop", "auto_init": True})
    for number in range(20):
        api(f"{url}/api/v1/repos/ada/shop/issues", {"title": f"The cart forgets item {number}"})
    oldest = 'a[href*="sort=oldest"]'
    sort = f'.dropdown:has({oldest}):has(a[href*="sort=latest"])'
    issues = {
        "url": f"{url}/ada/shop/issues",
        "word": "forgets item 19",
        "cell": "forgets item 19",
        "button": control('.issue-checkbox[data-issue-id="20"]'),
        "tip": control('a[href="/ada/shop.rss"]', "RSS Feed"),
        "keyedField": control(".issue-list-search input[name=q]"),
        "menu": {"path": "Sort > Oldest", "selectors": [sort, f"{sort} {oldest}"]},
        "scroller": "html",
    }
    settings = {
        "url": f"{url}/user/settings",
        "jobs": ["type", "set-value", "action", "upload"],
        "field": control("#full_name", "Full Name"),
        "box": control("[name=keep_email_private]", "Hide Email Address"),
        "file": control("[name=avatar]", "Choose new avatar"),
    }
    file = {
        "url": f"{url}/ada/shop/src/branch/main/README.md",
        "jobs": ["download"],
        "link": control("a[download]", "Download file"),
    }
    return {"name": "Gitea", "login": logging_in(f"{url}/user/login", "user_name"), "places": [issues, settings, file]}


def wagtail(url):
    account = {
        "url": f"{url}/admin/account/",
        "word": "Last Name",
        "button": control("#tab-label-profile"),
        "tip": control("#tab-label-notifications", "Notifications"),
        "field": control("#id_name_email-last_name", "Last Name"),
        "list": {**control("#id_locale-preferred_language", "Preferred language"), "option": "Deutsch"},
        "file": control("#id_avatar-avatar", "Upload a profile picture"),
        "scroller": ".content-wrapper",
    }
    handle = "tbody tr:nth-child({}) [data-w-orderable-target=handle]"
    pages = {
        "url": f"{url}/admin/pages/3/?ordering=ord",
        "jobs": ["table", "drag"],
        "cell": "Green tea",
        "drag": [control(handle.format(row), f"Drag Item {row} of 7") for row in [1, 3]],
    }
    return {"name": "Wagtail", "login": logging_in(f"{url}/admin/login/", "username"), "places": [account, pages]}


def jupyter(url):
    next_tab = '.lm-Menu [data-command="application:activate-next-tab"]'
    lab = {
        "url": f"{url}/lab?reset",
        "word": "prices.csv",
        "isDrawnByScripts": True,
        "forbidsSelecting": True,
        "button": control('[data-command="filebrowser:refresh"]'),
        "tip": control('.jp-LauncherCard[title="Create a new text file"]', "Text File"),
        "menu": {"path": "Tabs > Activate Next Tab", "selectors": [".lm-MenuBar-item:nth-child(6)", next_tab]},
    }
    return {
        "name": "JupyterLab",
        "login": {"url": f"{url}/lab?token=token", "script": "0"},
        "startUpMs": 8000,
        "places": [lab],
    }


has_failed = False
for port, app in enumerate([gitea, wagtail, jupyter], 28341):
    with serving(Path(sys.argv[1]).resolve(), app.__name__, port) as served:
        environment = {**os.environ, "APPLICATION": json.dumps({"startUpMs": 1500, **app(served)})}
        script = Path(__file__).with_name("browser") / "commands.js"
        has_failed |= subprocess.run(["node", script, *sys.argv[2:]], env=environment, check=False).returncode != 0
sys.exit(has_failed)
