"""Keeps a session's pipes from forked processes, which would take replies and keep the session open."""

import os
import weakref
from typing import IO

_pipes: weakref.WeakSet[IO[bytes]] = weakref.WeakSet()


def keep_from_forks(*pipes: IO[bytes]) -> None:
    _pipes.update(pipes)


def _release_pipes() -> None:
    # Closing them could wait for a lock that another thread held at the fork.
    with open(os.devnull, "r+b") as nothing:
        for pipe in _pipes:
            if not pipe.closed:
                os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_release_pipes)
