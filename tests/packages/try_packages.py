"""Installs the packages in a folder as a user would, in an empty folder with no Rust on the PATH, and uses them.

Usage: try_packages.py DIR
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE, DIST = Path(__file__).resolve().parent, Path(sys.argv[1]).resolve()
FOR_PYTHON = ["mcp==2.4.1", "mypy==2.5.0", "pytest==9.2.0", "uv==0.14.0"]
PINNED = json.loads((HERE.parents[1] / "package.json").read_text())["devDependencies"]
FOR_NODE = [f"{name}@{PINNED[name]}" for name in ("@modelcontextprotocol/client", "typescript", "@types/node")]


def run(program, *words):
    print("$", program, *words, flush=True)
    return subprocess.check_output([shutil.which(program) or program, *map(str, words)], encoding="utf-8")


def expect(words, output):
    assert words in output, f"{words!r} is missing from:\n{output}"


def enter(folder, *files):
    folder.mkdir()
    os.chdir(folder)
    for file in files:
        shutil.copy(HERE / file, folder)


def try_the_wheel(folder):
    enter(folder, "fill_dialog.py", "serve.py")
    wheel, scripts = next(DIST.glob("*.whl")), folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    run(sys.executable, "-m", "venv", "venv")
    python, uvx = str(scripts / "python"), [str(scripts / "uvx"), "--quiet", "--no-cache", "--from", wheel]
    run(python, "-m", "pip", "install", "--quiet", wheel, *FOR_PYTHON)
    expect("ok: demo", run(str(scripts / "foveal"), "demo"))
    expect("foveal ", run(python, "-m", "foveal", "--version"))
    expect("Compose", run(python, "serve.py", *uvx, "foveal"))
    expect("Sent: Lunch on Friday", run(python, "fill_dialog.py"))
    run(python, "-m", "mypy", "--strict", "fill_dialog.py")
    Path("test_it.py").write_text("def test_it(foveal_session):\n    foveal_session.open('foveal-demo/mail.html')\n")
    expect("1 passed", run(python, "-m", "pytest", "test_it.py"))


def try_the_npm_packages(folder):
    enter(folder, "fill-dialog.ts", "serve.js")
    Path("package.json").write_text('{"type": "module"}')
    run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", *DIST.glob("*.tgz"), *FOR_NODE)
    expect("ok: demo", run("npx", "foveal", "demo"))
    expect("Compose", run("node", "serve.js", "npx", "foveal"))
    run("npx", "tsc", "--strict", "--target", "es2022", "--module", "nodenext", "fill-dialog.ts")
    expect("Sent: Lunch on Friday", run("node", "fill-dialog.js"))


folders = os.environ["PATH"].split(os.pathsep)
os.environ["PATH"] = os.pathsep.join(it for it in folders if not shutil.which("cargo", path=it))
os.environ.pop("FOVEAL_BINARY", None)
# In the home folder, since a browser that is a snap cannot read the system's temporary one.
with tempfile.TemporaryDirectory(prefix="foveal-trial-", dir=Path.home(), ignore_cleanup_errors=True) as scratch:
    os.environ["FOVEAL_HOME"] = str(Path(scratch, "home"))
    try_the_wheel(Path(scratch, "python"))
    try_the_npm_packages(Path(scratch, "node"))
    os.chdir(HERE)
print("Both packages install, run the demo, serve MCP and run a script.")
