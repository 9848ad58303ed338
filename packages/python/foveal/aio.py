"""The library for asyncio. Calls on one session may run side by side, and cancelling one stops its command.

async with foveal.aio.open("localhost:3000") as page:
    await page.click("Compose")
"""

from __future__ import annotations

import asyncio
import itertools
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, cast

from . import _forks, _messages
from ._commands import AsyncCommands

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from .keys import LaunchKeys, OpenKeys

__all__ = ["Session", "launch", "open"]

_LONGEST_LINE = 1 << 30


class _Connection:
    """A running `foveal library`."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        self._calls = cast(asyncio.StreamWriter, process.stdin)
        _forks.keep_from_forks(self._calls.get_extra_info("pipe"))
        self._numbers = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._reading = asyncio.create_task(self._read_answers(cast(asyncio.StreamReader, process.stdout)))

    @classmethod
    async def start(cls, session: str | None) -> Self:
        line, pipe = _messages.command_line(session), asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                *line, stdin=pipe, stdout=pipe, limit=_LONGEST_LINE, start_new_session=True
            )
        except OSError as error:
            raise _messages.could_not_start(error) from error
        return cls(process)

    @property
    def is_open(self) -> bool:
        return not (self._reading.done() or self._calls.is_closing())

    async def _read_answers(self, answers: asyncio.StreamReader) -> None:
        while (line := await answers.readline()).endswith(b"\n"):
            number, reply = _messages.parse_answer(line)
            if (waiting := self._waiting.get(number)) and not waiting.done():
                waiting.set_result(reply)
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_exception(_messages.ended_early())

    async def call(self, command: str, keys: dict[str, Any]) -> dict[str, Any]:
        number = next(self._numbers)
        self._calls.write(_messages.call_line(number, command, keys))
        self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            return await self._waiting[number]
        except asyncio.CancelledError:
            if self.is_open:
                self._calls.write(_messages.cancel_line(number))
            raise
        finally:
            del self._waiting[number]

    async def end(self) -> None:
        self._calls.close()
        await self._process.wait()


class Session(AsyncCommands):
    """Like `foveal.Session`, for `async with`."""

    def __init__(self, name: str | None = None) -> None:
        self._name = name
        self._connection: _Connection | None = None
        self._starting = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._connection:
            await self._connection.end()

    async def _call(self, command: str, keys: dict[str, Any]) -> dict[str, Any]:
        __tracebackhide__ = True
        async with self._starting:
            if not (self._connection and self._connection.is_open):
                self._connection = await _Connection.start(self._name)
            connection = self._connection
        reply = await connection.call(command, keys)
        if reply["ok"] and _messages.ends_the_session(command, keys):
            await connection.end()
        return _messages.checked(reply)


@asynccontextmanager
async def open(
    url: str | os.PathLike[str] | None = None, *, session: str | None = None, **options: Unpack[OpenKeys]
) -> AsyncIterator[Session]:
    """Gives a session with this page open."""
    async with Session(session) as started:
        await started.open(url, **options)
        yield started


@asynccontextmanager
async def launch(
    program: str | Sequence[str], *, session: str | None = None, **options: Unpack[LaunchKeys]
) -> AsyncIterator[Session]:
    """Gives a session with this application running. With `virtual=True`, it is on a private desktop."""
    async with Session(session) as started:
        await started.launch(program, **options)
        yield started
