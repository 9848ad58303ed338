"""A session whose methods wait for their replies."""

from __future__ import annotations

import itertools
import os
import subprocess
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any, cast

from . import _forks, _messages
from ._commands import Commands

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from .keys import LaunchKeys, OpenKeys


def _end_process(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        process.communicate()


class _Connection:
    """A running `foveal library`. It ends with this object, or with this process."""

    def __init__(self, session: str | None) -> None:
        line, pipe = _messages.command_line(session), subprocess.PIPE
        try:
            # In a process group of its own, so that Ctrl-C stops only the current call.
            process = subprocess.Popen(line, stdin=pipe, stdout=pipe, start_new_session=True)
        except OSError as error:
            raise _messages.could_not_start(error) from error
        self._calls, self._answers = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        _forks.keep_from_forks(self._calls, self._answers)
        self.owner = os.getpid()
        self._numbers = itertools.count(1)
        self.end = weakref.finalize(self, _end_process, process, self.owner)

    def _send(self, line: bytes) -> None:
        # If the process has ended, the read that follows finds that out.
        with suppress(OSError):
            self._calls.write(line)
            self._calls.flush()

    def call(self, command: str, keys: dict[str, Any]) -> dict[str, Any]:
        number = next(self._numbers)
        self._send(_messages.call_line(number, command, keys))
        try:
            for line in self._answers:
                # An earlier call that was interrupted may still have been answered.
                if line.startswith(b'{"id":%d,' % number) and line.endswith(b"\n"):
                    return _messages.parse_answer(line)[1]
        except BaseException:
            self._send(_messages.cancel_line(number))
            raise
        self.end()
        raise _messages.ended_early()


class Session(Commands):
    """A browser or a desktop. It ends with its `with` block, with `close`, or with this process.

    With a `name`, it is the session that `--session` gives on the command line. If that was open already, only `close`
    ends it.
    """

    def __init__(self, name: str | None = None) -> None:
        self._name = name
        self._connection: _Connection | None = None
        self._turn = threading.Lock()
        self._opened_as: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._connection:
            self._connection.end()

    def _call(self, command: str, keys: dict[str, Any]) -> dict[str, Any]:
        __tracebackhide__ = True
        # A forked process joins the session by its name, over a connection of its own.
        if self._connection and self._connection.owner != os.getpid():
            self._name, self._connection, self._turn = self._name or self._opened_as, None, threading.Lock()
        with self._turn:
            if not (self._connection and self._connection.end.alive):
                self._connection = _Connection(self._name)
            reply = self._connection.call(command, keys)
            self._opened_as = reply.get("session", self._opened_as)
            if reply["ok"] and _messages.ends_the_session(command, keys):
                self._connection.end()
        return _messages.checked(reply)


def _started(session: Session, first_command: Callable[[Session], object]) -> Session:
    try:
        first_command(session)
    except BaseException:
        session.__exit__()
        raise
    return session


def open(
    url: str | os.PathLike[str] | None = None, *, session: str | None = None, **options: Unpack[OpenKeys]
) -> Session:
    """Returns a session with this page open."""
    return _started(Session(session), lambda it: it.open(url, **options))


def launch(program: str | Sequence[str], *, session: str | None = None, **options: Unpack[LaunchKeys]) -> Session:
    """Returns a session with this application running. With `virtual=True`, it is on a private desktop."""
    return _started(Session(session), lambda it: it.launch(program, **options))
