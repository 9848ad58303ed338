"""Measures how much of a page's main content a reply shows, and what that costs in GPT-2 tokens.

It runs with the Python of the applications' folder, which is its argument. With a second one, it prints each reply.
"""

import json
import os
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from driver import PASSWORD, api, foveal, serving
from tokenizers import Tokenizer

HERE = Path(__file__).parent
APPS, SHOWS_REPLIES = sys.argv[1], len(sys.argv) > 2
TOKENIZER = Tokenizer.from_pretrained("openai-community/gpt2")
WORD = re.compile(r"[^\W_]+")
ISSUES = [
    "The cart forgets its items after a sign-in",
    "Prices are shown without tax in Portugal",
    "Add a filter for loose teas",
    "Gift cards cannot be combined with a discount",
    "The order mail has no tracking link",
    "Search ignores accents",
    "Photos load slowly on phones",
    "Let customers save several addresses",
]


def act(*words):
    reply = foveal(*words)
    if SHOWS_REPLIES:
        print(reply, file=sys.stderr)
    assert reply.startswith("ok: "), f"{words}: {reply}"
    return reply


def words_in(text):
    return WORD.findall(text.lower())


def visit(url):
    return act("open", url, "--allow-domain", "127.0.0.1", "--timeout", "60")


def measure(page, reply, main="body"):
    """The page itself says which words are in view, so the measure does not depend on foveal's reading."""
    script = f"({(HERE / 'words_in_view.js').read_text().split('export default ')[1].rstrip().rstrip(';')})({json.dumps(main)})"
    found = json.loads(foveal("eval", script, "--format", "json"))["result"]
    wanted, own = Counter(words_in(found["inView"])), set(words_in(found["all"]))
    without_ids = re.sub(r"\[\d+\]|^url: \S+|^ok: .*", lambda it: " " * len(it[0]), reply, flags=re.M)
    shown = wanted & Counter(words_in(without_ids))
    is_own = [False] * len(reply)
    for word in WORD.finditer(without_ids):
        is_own[word.start() : word.end()] = [word[0].lower() in own] * len(word[0])
    tokens = TOKENIZER.encode(reply).offsets
    own_tokens = sum(any(is_own[start:end]) for start, end in tokens)
    if SHOWS_REPLIES:
        print(f"{page} lacks {list(wanted - shown)}\n", file=sys.stderr)
    return page, shown.total(), wanted.total(), own_tokens, len(tokens)


def gitea_api(url, path, body):
    return api(f"{url}/api/v1/{path}", body)


def gitea(url, dialogs):
    gitea_api(
        url,
        "user/repos",
        {"name": "shop", "auto_init": True, "readme": "Default", "description": "A shop for tea and scones"},
    )
    for title in ISSUES:
        gitea_api(
            url,
            "repos/ada/shop/issues",
            {"title": title, "body": f"{title}. A customer wrote to us about it on Monday, and two more since."},
        )
    visit(f"{url}/user/login")
    act("type", "--target", "Username", "--text", "ada")
    yield measure(
        "Gitea, dashboard",
        act("type", "--target", "Password", "--text", PASSWORD, "--key", "Enter"),
        ".flex-container-main",
    )
    yield measure("Gitea, repository", visit(f"{url}/ada/shop"), "[role=main]")
    yield measure("Gitea, issues", act("click", "--text", "Issues", "--scope-id", main_id()), "[role=main]")
    yield measure("Gitea, an issue", act("click", "--text", ISSUES[2]), ".issue-title-header, .issue-content-left")
    yield measure("Gitea, users", visit(f"{url}/-/admin/users"), ".flex-container-main")
    gitea_api(url, "repos/ada/shop/labels", {"name": "soon", "color": "#e11d21"})
    visit(f"{url}/ada/shop/labels")
    dialogs["Gitea, renaming a label"] = [
        act("click", "--text", "Edit"),
        act("type", "--target", "Label name", "--text", "urgent"),
        act("click", "--text", "Save"),
    ]
    assert [it["name"] for it in gitea_api(url, "repos/ada/shop/labels", None)] == ["urgent"]


def main_id():
    return str(json.loads(foveal("find", "--roles", "main", "--format", "json"))["elements"][0]["i"])


def wagtail(url, _):
    visit(f"{url}/admin/")
    act("type", "--target", "Username", "--text", "ada")
    yield measure(
        "Wagtail, dashboard", act("type", "--target", "Password", "--text", PASSWORD, "--key", "Enter"), "main"
    )
    yield measure("Wagtail, pages", visit(f"{url}/admin/pages/3/"), "main")
    yield measure("Wagtail, editor", act("click", "--text", "Scones"), "main")


def settled(url, name):
    """An application that draws itself after its page has loaded needs a `wait`. Both replies count."""
    return visit(url) + act("wait", "--text", name, "--timeout", "60")


def jupyter(url, _):
    yield measure("JupyterLab", settled(f"{url}/lab?token=token", "prices.csv"), "#jp-main-dock-panel")


def streamlit(url, _):
    yield measure("Streamlit", settled(url, "Save"))


def flet(url, _):
    yield measure("Flet", settled(url, "Add"))


def tiddlywiki(url, _):
    yield measure("TiddlyWiki", visit(url), ".tc-story-river")


def code_server(url, _):
    visit(url)
    reply = act("type", "--target", "Password", "--text", PASSWORD, "--key", "Enter", "--timeout", "60")
    yield measure("code-server", reply + act("wait", "--text", "Choose your theme", "--timeout", "60"), ".part.editor")


def main():
    os.environ.pop("FOVEAL_FORMAT", None)
    rows, dialogs = [], {}
    for port, app in enumerate([gitea, wagtail, jupyter, streamlit, flet, tiddlywiki, code_server], 28301):
        name = app.__name__.replace("_", "-")
        if len(sys.argv) <= 3 or name in sys.argv[3:]:
            with serving(APPS, name, port) as url:
                rows.extend(app(url, dialogs))
    demo = Path(os.environ["FOVEAL_HOME"], "demo")
    foveal("demo", "--out", demo)
    act("open", demo / "mail.html")
    dialogs["the demo's mail page, a new message"] = [
        act("click", "--text", "Compose"),
        act("type", "--target", "To", "--text", "ada@example.com"),
        act("click", "--text", "Send"),
    ]
    rows.append(("all", *(sum(row[at] for row in rows) for at in range(1, 5))))
    print("| page | words in view | shown | tokens | the page's own words |\n| --- | --- | --- | --- | --- |")
    for page, shown, wanted, own, tokens in rows:
        print(f"| {page} | {wanted} | {shown / max(wanted, 1):.0%} | {tokens} | {own / tokens:.0%} |")
    print("\n| dialog | open | fill | save | tokens in all |\n| --- | --- | --- | --- | --- |")
    for name, replies in dialogs.items():
        counts = [len(TOKENIZER.encode(reply)) for reply in replies]
        print(f"| {name} | {' | '.join(map(str, counts))} | {sum(counts)} |")


with tempfile.TemporaryDirectory() as home:
    os.environ["FOVEAL_HOME"] = home
    try:
        main()
    finally:
        foveal("close")
