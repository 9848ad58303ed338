"""Writes the generated files of both libraries, from the schema on standard input. With --check, it only compares."""

import json
import subprocess
import sys
from pathlib import Path

from interface import read_interface
from python_library import python_files
from typescript_library import typescript_files

ROOT = Path(__file__).resolve().parents[2]
RUFF = [ROOT / "target/ruff/bin/ruff", "format", "--stdin-filename"]
PRETTIER = [ROOT / "node_modules/.bin/prettier", "--stdin-filepath"]


def main() -> None:
    interface = read_interface(json.load(sys.stdin))
    for folder, formatter, files in [
        ("packages/python/foveal", RUFF, python_files(interface)),
        ("packages/npm", PRETTIER, typescript_files(interface)),
    ]:
        for name, text in files.items():
            path = ROOT / folder / name
            formatted = subprocess.check_output([*map(str, formatter), path], input=text.encode(), cwd=ROOT)
            if "--check" not in sys.argv:
                path.write_bytes(formatted)
            elif path.read_bytes() != formatted:
                sys.exit(f"{folder}/{name} differs from the schema: run scripts/generate-libraries")


main()
