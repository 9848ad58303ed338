"""Gives a model ten short jobs in Gitea, and checks each by Gitea's own data.

The first argument is the applications' folder, and the others go to `foveal run`.
"""

import json
import os
import sys
import tempfile
import urllib.error
from pathlib import Path

from driver import PASSWORD, api, do, foveal, serving

PORT = 28330
SHOP = "repos/ada/shop"
# Each is the page to start on, the goal, a route of Gitea's API, and what must then hold of its answer.
JOBS = [
    ("ada/shop", "Star this repository.", SHOP, lambda it: it["stars_count"] == 1),
    ("ada/shop", "Unwatch this repository.", SHOP, lambda it: it["watchers_count"] == 0),
    ("", 'Create a new repository with the name "teas".', "repos/ada/teas", lambda it: it["name"] == "teas"),
    (
        "ada/shop/issues",
        'Create a new issue with the title "Cups".',
        f"{SHOP}/issues",
        lambda it: it[0]["title"] == "Cups",
    ),
    (
        "ada/shop/issues/1",
        'Leave the comment "Fixed today".',
        f"{SHOP}/issues/1/comments",
        lambda it: it[0]["body"] == "Fixed today",
    ),
    (
        "ada/shop/issues",
        'Open the issue "Kettle leaks", and close it.',
        f"{SHOP}/issues/1",
        lambda it: it["state"] == "closed",
    ),
    (
        "ada/shop/labels",
        'Create a new label with the name "urgent".',
        f"{SHOP}/labels",
        lambda it: it[0]["name"] == "urgent",
    ),
    (
        "ada/shop/milestones",
        'Create a new milestone with the title "Spring".',
        f"{SHOP}/milestones",
        lambda it: it[0]["title"] == "Spring",
    ),
    (
        "user/settings",
        'Set the full name to "Ada King", and update the profile.',
        "user",
        lambda it: it["full_name"] == "Ada King",
    ),
    (
        "ada/shop",
        'In the settings, change the description to "All teas".',
        SHOP,
        lambda it: it["description"] == "All teas",
    ),
]


def holds(url, check):
    try:
        return check(api(url))
    except (urllib.error.HTTPError, IndexError):
        return False


def main(apps, *flags):
    with serving(Path(apps).resolve(), "gitea", PORT) as url:
        api(f"{url}/api/v1/user/repos", {"name": "shop", "auto_init": True})
        api(f"{url}/api/v1/{SHOP}/issues", {"title": "Kettle leaks"})
        do(f"open {url}/user/login --allow-domain 127.0.0.1 --timeout 60")
        do("type --target Username --text ada")
        do("type --target Password --key Enter --timeout 60 --text", PASSWORD)
        wins = 0
        for page, goal, route, check in JOBS:
            assert not holds(f"{url}/api/v1/{route}", check), f"{goal} needs no work"
            # The last job may have left a form half filled.
            if "leave-page" in foveal("open", f"{url}/{page}", "--timeout", "60"):
                do("click --text Leave --exact")
            do(f"open {url}/{page} --timeout 60")
            run = json.loads(foveal("run", goal, "--max-turns", "8", "--quiet", "--format", "json", *flags))
            assert run.get("status") not in (None, "error"), run
            is_met = holds(f"{url}/api/v1/{route}", check)
            wins += is_met
            print(
                f"{'met' if is_met else 'not met'}, {run['status']} after {run['turns']} turns: {goal} ({run['path']})",
                flush=True,
            )
        print(f"{wins} of {len(JOBS)}")


os.environ.update(FOVEAL_HOME=tempfile.mkdtemp(prefix="foveal-eval-"), FOVEAL_SESSION="eval")
main(*sys.argv[1:])
