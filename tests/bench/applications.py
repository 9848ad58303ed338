"""Serves Gitea, Wagtail and JupyterLab in turn, and has `browser/commands.js` time commands on a page of each.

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


def gitea(url):
    api(f"{url}/api/v1/user/repos", {"name": "shop", "auto_init": True})
    for number in range(20):
        api(f"{url}/api/v1/repos/ada/shop/issues", {"title": f"The cart forgets item {number}"})
    return {
        "name": "Gitea",
        "login": logging_in(f"{url}/user/login", "user_name"),
        "url": f"{url}/ada/shop/issues",
        "button": ".issue-checkbox-all",
        "field": ".issue-list-search input[name=q]",
        "word": "forgets item 19",
    }


def wagtail(url):
    return {
        "name": "Wagtail",
        "login": logging_in(f"{url}/admin/login/", "username"),
        "url": f"{url}/admin/account/",
        "button": "#tab-label-profile",
        "field": "#id_name_email-last_name",
        "word": "Last Name",
    }


def jupyter(url):
    return {
        "name": "JupyterLab",
        "login": {"url": f"{url}/lab?token=token", "script": "0"},
        "url": f"{url}/lab?reset",
        "button": '[data-command="filebrowser:refresh"]',
        "field": "",
        "word": "prices.csv",
        "isDrawnByScripts": True,
        "startUpMs": 8000,
    }


for port, app in enumerate([gitea, wagtail, jupyter], 28341):
    with serving(Path(sys.argv[1]).resolve(), app.__name__, port) as served:
        places = json.dumps([{"startUpMs": 1500, **app(served)}])
        script = Path(__file__).with_name("browser") / "commands.js"
        subprocess.run(["node", script, *sys.argv[2:]], env={**os.environ, "APPLICATIONS": places}, check=True)
