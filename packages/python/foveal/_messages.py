"""The lines that the library exchanges with `foveal library`, whether it waits for them or awaits them."""

import json
import os
from typing import Any

from ._binary import find_binary
from ._error import FovealError, own_error


def command_line(session: str | None) -> list[str]:
    return [find_binary(), "library", *([f"--session={session}"] if session else [])]


def call_line(number: int, command: str, keys: dict[str, Any]) -> bytes:
    # A key that is a keyword of Python's has an underscore after it.
    given = {name.removesuffix("_"): value for name, value in keys.items() if value is not None}
    call = {"id": number, "command": command, "keys": given, "folder": os.getcwd()}
    return json.dumps(call, default=os.fsdecode).encode() + b"\n"


def cancel_line(number: int) -> bytes:
    return b'{"cancel": %d}\n' % number


def parse_answer(line: bytes) -> tuple[int, dict[str, Any]]:
    answer = json.loads(line)
    return answer["id"], answer["reply"]


def checked(reply: dict[str, Any]) -> dict[str, Any]:
    # With this, pytest shows a failure at the test's own line.
    __tracebackhide__ = True
    if not reply["ok"]:
        raise FovealError(reply)
    return reply


def ends_the_session(command: str, keys: dict[str, Any]) -> bool:
    """With a window or an application named, `close` is for that."""
    return command == "close" and not any(keys.get(name) for name in ("app", "window", "pid"))


def could_not_start(error: OSError) -> FovealError:
    return own_error("unavailable", f"could not start foveal: {error}", "install it again, or check FOVEAL_BINARY")


def ended_early() -> FovealError:
    return own_error("gone", "the foveal process ended without an answer", "`open` the page again", "unknown")
