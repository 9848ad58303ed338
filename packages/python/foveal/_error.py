"""The exception for a command that was refused or has failed."""

from typing import Any

from .results import Acted, Code, ElementView, ErrorDetails


class FovealError(Exception):
    """A command was refused, or has failed."""

    code: Code
    message: str
    hint: str
    """What to do about it."""
    candidates: list[ElementView]
    """The elements that may have been meant."""
    acted: Acted
    """Whether input was given. It is safe to repeat the command only after "no"."""
    reply: dict[str, Any]
    """The whole reply, with what any input changed."""

    def __init__(self, reply: dict[str, Any]) -> None:
        super().__init__(reply)
        error = ErrorDetails(reply["error"])
        self.code, self.message, self.hint = error.code, error.message, error.hint
        self.candidates, self.acted, self.reply = error.candidates, error.acted, reply

    def __str__(self) -> str:
        candidates = [f"  [{it.i}] {it.r} {it.t or it.d!r}" for it in self.candidates]
        return "\n".join([f"{self.code}: {self.message}", f"hint: {self.hint}", *candidates])


def own_error(code: Code, message: str, hint: str, acted: Acted = "no") -> FovealError:
    """Returns an error that the library has found by itself."""
    return FovealError({"ok": False, "error": {"code": code, "message": message, "hint": hint, "acted": acted}})
