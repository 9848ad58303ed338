"""Writes the Python library's methods, keys and results."""

import json
import keyword
import textwrap

from interface import NOTICE, Interface, Method, Record, Schema, is_a_list, referred_name, without_null

PLAIN_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}
TEXT_WIDTH = 108


def identifier(name: str) -> str:
    name = name.replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


def docstring(text: str, depth: int) -> list[str]:
    text = "\n".join(textwrap.wrap(text.replace("\\", "\\\\").removesuffix(".") + ".", TEXT_WIDTH))
    return [textwrap.indent(f'"""{text}"""', "    " * depth)] if text != "." else []


def result_type(schema: Schema) -> str:
    inner, may_be_null = without_null(schema)
    if "$ref" in inner:
        name = referred_name(inner)
    elif "enum" in inner:
        name = f"Literal{json.dumps(inner['enum'])}"
    elif inner.get("type") == "array":
        name = f"list[{result_type(inner['items'])}]"
    elif inner.get("type") == "object":
        name = f"dict[str, {result_type(inner.get('additionalProperties', {}))}]"
    else:
        name = PLAIN_TYPES.get(inner.get("type", ""), "Any")
    return f"{name} | None" if may_be_null and not is_a_list(schema) else name


def key_type(schema: Schema, name: str = "") -> str:
    if schema["type"] == "array":
        item = key_type({**schema["items"], "format": schema.get("format")})
        # One value stands for a list of one.
        return f"Sequence[{item}]" if schema["items"]["type"] in ("number", "object") else f"{item} | Sequence[{item}]"
    return "str | PathLike[str]" if schema.get("format") == "path" or name == "url" else result_type(schema)


def class_lines(record: Record, bases: str, types: dict[str, str]) -> list[str]:
    body = docstring(record.description, 1)
    for name, schema in record.fields.items():
        body += [f"    {identifier(name)}: {types[name]}", *docstring(schema.get("description", ""), 1)]
    return [f"class {record.name}({bases}):", *(body or ["    pass"])]


def results_module(interface: Interface) -> list[str]:
    lines = ["from typing import Any, Literal", "", "from ._result import Result"]
    lines += [f"{name} = {result_type(schema)}" for name, schema in interface.aliases.items()]
    for record in interface.results:
        types = {name: result_type(schema) for name, schema in record.fields.items()}
        lines += class_lines(record, ", ".join(record.bases) or "Result", types)
    return lines


def keys_module(interface: Interface) -> list[str]:
    lines = ["from collections.abc import Sequence", "from os import PathLike", "from typing import Literal, TypedDict"]
    for record in [*interface.key_groups, *(method.keys for method in interface.methods)]:
        types = {name: key_type(schema) for name, schema in record.fields.items()}
        lines += class_lines(record, f"{', '.join(record.bases) or 'TypedDict'}, total=False", types)
    return lines


def method_lines(method: Method, is_async: bool) -> list[str]:
    parameters, has_default = ["self"], False
    for name, schema in method.arguments.items():
        has_default |= name not in method.required
        kind = key_type(schema, name if method.command == "open" else "")
        parameters.append(f"{name}: {kind} | None = None" if has_default else f"{name}: {kind}")
    parameters.append(f"**options: Unpack[keys.{method.keys.name}]")
    keys = f"dict({', '.join(['options', *(f'{name}={name}' for name in method.arguments)])})"
    define, wait = ("async def", "await ") if is_async else ("def", "")
    return [
        f"    {define} {identifier(method.command)}({', '.join(parameters)}) -> results.{method.result}:",
        *docstring(method.description, 2),
        f'        return results.{method.result}({wait}self._call("{method.command}", {keys}))',
    ]


def commands_module(interface: Interface) -> list[str]:
    lines = [
        "from abc import ABC, abstractmethod",
        "from collections.abc import Sequence",
        "from os import PathLike",
        "from typing import TYPE_CHECKING, Any, Literal",
        "",
        "from . import results",
        "",
        "if TYPE_CHECKING:",
        "    from typing_extensions import Unpack",
        "",
        "    from . import keys",
    ]
    for name, define in [("Commands", "def"), ("AsyncCommands", "async def")]:
        lines += [f"class {name}(ABC):", "    @abstractmethod"]
        lines.append(f"    {define} _call(self, command: str, keys: dict[str, Any]) -> dict[str, Any]: ...")
        lines += [line for method in interface.methods for line in method_lines(method, define != "def")]
    return lines


def python_files(interface: Interface) -> dict[str, str]:
    """Returns the text of each file, by its name."""
    modules = {
        "results.py": ("What the commands return.", results_module(interface)),
        "keys.py": ("The keyword arguments of each method.", keys_module(interface)),
        "_commands.py": ("A method for each command.", commands_module(interface)),
    }
    return {
        name: "\n".join([f"# {NOTICE}", f'"""{about}"""', "", "from __future__ import annotations", "", *lines, ""])
        for name, (about, lines) in modules.items()
    }
