"""Finds the binary that was installed with this package."""

import os
import sys
import sysconfig
from pathlib import Path

from ._error import own_error


def find_binary() -> str:
    """Returns the path of the `foveal` command. `FOVEAL_BINARY` names another than this package's."""
    if named := os.environ.get("FOVEAL_BINARY"):
        return named
    packages = Path(__file__).parent.parent
    # The scripts of `pip install --target`, of a user's folder, and of an environment or a prefix.
    if sys.platform == "win32":
        name, places = "foveal.exe", ["bin", "../Scripts", "../../Scripts"]
    else:
        name, places = "foveal", ["bin", "../../../bin"]
    for folder in [*(packages / place for place in places), Path(sysconfig.get_path("scripts"))]:
        if (folder / name).is_file():
            return os.path.normpath(folder / name)
    raise own_error(
        "unavailable",
        "the foveal binary is not beside its Python package",
        "install the wheel again, or set FOVEAL_BINARY to the binary's path",
    )
