"""The base of the generated result classes."""

from functools import cache
from types import UnionType
from typing import TYPE_CHECKING, Any, get_args, get_origin, get_type_hints


class Result:
    """A reply or a part of one, with its JSON fields as attributes. A field that was left out is None, or empty."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def to_dict(self) -> dict[str, Any]:
        """Returns it as `--format json` gives it."""
        return self._fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self._fields == other._fields

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._fields.items())})"

    # A type checker must not see this, or it would accept any attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            hints = _hints_of(type(self))
            if name not in hints:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}", name=name, obj=self)
            value = _converted(self._fields.get(name), hints[name])
            setattr(self, name, value)
            return value

        def __dir__(self) -> list[str]:
            return [*_hints_of(type(self)), "to_dict"]


_hints_of = cache(get_type_hints)


def _converted(value: Any, hint: Any) -> Any:
    origin = get_origin(hint) or hint
    if value is None:
        return origin() if origin in (list, dict, str, bool, int) else None
    if origin is UnionType:
        return _converted(value, get_args(hint)[0])
    if origin is list:
        item_hint = get_args(hint)[0]
        return [_converted(item, item_hint) for item in value]
    return origin(value) if isinstance(origin, type) and issubclass(origin, Result) else value
