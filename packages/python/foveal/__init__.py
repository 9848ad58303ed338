"""Operate a browser or a desktop by the names that a person would read.

    with foveal.open("localhost:3000") as page:
        page.click("Compose")

Each of foveal's commands is a method of `Session`. `foveal.aio` has the same for asyncio.
"""

import importlib
from typing import TYPE_CHECKING

from . import results
from ._binary import find_binary
from ._error import FovealError
from ._session import Session, launch, open

if TYPE_CHECKING:
    from . import aio
else:

    def __getattr__(name: str) -> object:
        # Importing asyncio would double the time that a script takes to start.
        if name == "aio":
            return importlib.import_module(".aio", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = ["FovealError", "Session", "aio", "find_binary", "launch", "open", "results"]
