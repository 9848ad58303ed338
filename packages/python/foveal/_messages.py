"""The lines that the library exchanges with `foveal library`, whether it waits for them or awaits them."""

import json
import os
import weakref
from typing import IO, Any

from ._binary import find_binary
from ._error import FovealError, own_error

_pipes: weakref.WeakSet[IO[bytes]] = weakref.WeakSet()


def keep_from_forks(*pipes: IO[bytes]) -> None:
    """A forked process that held the pipes would take replies, and keep the session open after this one has ended."""
    _pipes.update(pipes)


def _release_pipes() -> None:
    # Closing them could wait for a lock that another thread held at the fork.
    with open(os.devnull, "r+b") as nothing:
        for pipe in _pipes:
            if not pipe.closed:
                os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_release_pipes)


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
