"""Takes pictures of real applications, each with the controls that its tree has. They go light and dark, at scales 1 and 2."""

import itertools
import json
import os
import re
import shlex
from pathlib import Path

from desktop_jobs import on_a_desktop, write
from driver import PASSWORD, api, do, foveal, serving

ROLES = {"btn", "lnk", "tab", "menuitem", "chk", "radio", "toggle", "option"}
COVERS = {"menu", "dialog"}
SHORTCUT = re.compile(r" (Ctrl|Alt|Shift)\+\S+$")
# A control that is narrower than this for each letter of its name shows an icon, and not that name.
NARROWEST_LETTER = 4.5
looks = itertools.cycle([("light", 1), ("dark", 2), ("dark", 1), ("light", 2)])


def save(folder, name, scheme, scale, is_a_desktop):
    """A desktop's boxes are in pixels, and are kept in the units of scale 1, as a page's are."""
    path = Path(folder, f"{name}-{scheme}@{scale}.png")
    elements = json.loads(foveal("read", "--all", "--ocr", "never", "--format", "json"))["elements"]
    do(f"screenshot {'--desktop' if is_a_desktop else ''} --out", path)
    for element in elements:
        element["b"] = [side / (scale if is_a_desktop else 1) for side in element["b"]]
    path.with_suffix(".json").write_text(json.dumps(elements))


def controls_in(path):
    """Returns the name and box of each control in a picture that shows its name, and shares it with nothing else."""
    elements = json.loads(path.with_suffix(".json").read_text())
    parents = {child: it for it in elements for child in it.get("c", [])}

    def ancestors(element):
        while element := parents.get(element["i"]):
            yield element

    def shared(a, b):
        """Returns the share of the first box that is in the second."""
        across, down = (max(0, min(a[at] + a[at + 2], b[at] + b[at + 2]) - max(a[at], b[at])) for at in [0, 1])
        return across * down / max(1, a[2] * a[3])

    def is_in_sight(element):
        around = list(ancestors(element))
        clips = [[0, 0, 1440, 900], *(it["b"] for it in around if it["r"] == "scroll")]
        covers = [it["b"] for it in elements if it["r"] in COVERS and it is not element and it not in around]
        box = element["b"]
        return all(shared(box, it) > 0.9 for it in clips) and all(shared(box, it) < 0.1 for it in covers)

    def name_of(element):
        return SHORTCUT.sub("", element.get("t", ""))

    def shows_its_name(control):
        (_, _, width, height), text = control["b"], name_of(control)
        is_wide = width >= NARROWEST_LETTER * len(text) and (width > height or len(text) <= 3 or height > 48)
        return is_wide and len(text) <= 60 and any(map(str.isalnum, text))

    def has_a_twin(control):
        name = name_of(control).lower()
        return any(name_of(it).lower() == name and shared(it["b"], control["b"]) < 0.5 for it in shown)

    shown = [it for it in elements if not it.get("behind") and is_in_sight(it)]
    controls = [it for it in shown if it["r"] in ROLES and it.get("e", True)]
    return {name_of(it): it["b"] for it in controls if shows_its_name(it) and not has_a_twin(it)}


def page(folder, name, url, *steps):
    scheme, scale = next(looks)
    do(f"open --allow-domain 127.0.0.1 --timeout 60 --color-scheme {scheme} --scale {scale}", url)
    for step in steps:
        do(f"{step} --timeout 60")
    save(folder, name, scheme, scale, False)


def application(folder, name, program, *steps):
    scheme, scale = next(looks)
    variables = f"GDK_SCALE={scale} QT_SCALE_FACTOR={scale} GTK_THEME=Adwaita:{scheme}"
    with on_a_desktop(name):
        write("notes.txt", "Lunch on Friday")
        write("notes.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"/>')
        do(f"launch --virtual --viewport {1440 * scale}x{900 * scale} --timeout 120 -- env {variables} {program}")
        for step in steps:
            do(step)
        save(folder, name, scheme, scale, True)


SIGN_IN = ["type --target Username --text ada", f"type --target Password --key Enter --text {shlex.quote(PASSWORD)}"]


def collect(apps, folder):
    with serving(apps, "gitea", 28331) as url:
        api(f"{url}/api/v1/user/repos", {"name": "shop", "auto_init": True, "readme": "Default"})
        page(folder, "gitea-new-repository", f"{url}/user/login?redirect_to=/repo/create", *SIGN_IN)
        for name, path in [("options", "ada/shop/settings"), ("file", "ada/shop/src/branch/main/README.md")]:
            page(folder, f"gitea-{name}", f"{url}/{path}")
        page(folder, "gitea-admin", f"{url}/-/admin")
    with serving(apps, "wagtail", 28332) as url:
        page(folder, "wagtail-users", f"{url}/admin/users/", *SIGN_IN)
        page(folder, "wagtail-editor", f"{url}/admin/pages/3/edit/")
    with serving(apps, "redmine", 28333) as url:
        page(
            folder, "redmine-admin", f"{url}/login?back_url=/admin", SIGN_IN[0].replace("Username", "Login"), SIGN_IN[1]
        )
        page(folder, "redmine-settings", f"{url}/settings")
        page(folder, "redmine-new-project", f"{url}/projects/new")
    with serving(apps, "dokuwiki", 28334) as url:
        page(folder, "dokuwiki", url, "click --text 'Log In'", *SIGN_IN, "click --text Admin")
    with serving(apps, "jupyter", 28335) as url:
        page(folder, "jupyter", f"{url}/lab?token=token", "wait --text prices.csv", "click --text Settings --exact")
    with serving(apps, "roundcube", 28336) as url:
        page(folder, "roundcube", url, *SIGN_IN, "wait --text 'Hello, World'", "click --text Settings")
    application(
        folder,
        "impress",
        "soffice --impress --norestore",
        "click --text Close",
        "click --text Slide --exact --roles menuitem",
    )
    application(folder, "writer", "soffice --writer --norestore", "menu 'Format > Paragraph'")
    application(folder, "gimp", "gimp --no-splash", "click --text File")
    application(folder, "calc", "soffice --calc --norestore", "click --text Data --exact --roles menuitem")
    application(folder, "inkscape", "inkscape notes.svg", "click --text Path --exact --roles menuitem")
    application(folder, "thunar", "thunar /usr", "menu 'Edit > Preferences'")
    application(folder, "featherpad", "featherpad notes.txt", "click --text Edit --exact")
    application(folder, "widgets", "gtk3-widget-factory")


def screens(apps, folder):
    """Returns the pictures' paths, and takes them first unless that has been done."""
    done = Path(folder, "done")
    if not done.exists():
        os.makedirs(folder, exist_ok=True)
        collect(apps, folder)
        done.touch()
    return sorted(Path(folder).glob("*.png"))
