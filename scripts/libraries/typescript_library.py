"""Writes the TypeScript library's table of methods, and its declarations."""

import json

from interface import NOTICE, Interface, Method, Record, Schema, is_a_list, pascal_case, referred_name, without_null

PLAIN_TYPES = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean"}

OWN_DECLARATIONS = """
/** A command was refused, or has failed. */
export class FovealError extends Error {
  private constructor();
  code: Code;
  /** What to do about it. */
  hint: string;
  /** The elements that may have been meant. */
  candidates: ElementView[];
  /** Whether input was given. It is safe to repeat the command only after "no". */
  acted: Acted;
  /** The whole reply, with what any input changed. */
  reply: Reply & Record<string, unknown>;
}

/** Returns the path of the `foveal` command. `FOVEAL_BINARY` names another than this package's. */
export function findBinary(): string;

export interface SessionKeys {
  /** The session's name, as `--session` gives it on the command line. By default it is a new one. */
  session?: string;
}
"""

SESSION_START = """
/** A browser or a desktop. It ends with its `await using` block, with `close`, or with this process. */
export class Session {
  /** If a session of this name was open already, only `close` ends it. */
  constructor(name?: string);
  [Symbol.asyncDispose](): Promise<void>;
"""


def method_name(method: Method) -> str:
    name = pascal_case(method.command)
    return name[0].lower() + name[1:]


def comment(text: str) -> list[str]:
    # A glob in a description could end the comment.
    text = " ".join(text.split()).replace("*/", "*\\/")
    return [f"/** {text} */"] if text else []


def result_type(schema: Schema) -> str:
    inner, _ = without_null(schema)
    if "$ref" in inner:
        return referred_name(inner)
    if "enum" in inner:
        return " | ".join(map(json.dumps, inner["enum"]))
    if inner.get("type") == "array":
        item = result_type(inner["items"])
        return f"[{', '.join([item] * inner['minItems'])}]" if "minItems" in inner else f"({item})[]"
    if inner.get("type") == "object":
        return f"Record<string, {result_type(inner.get('additionalProperties', {}))}>"
    return PLAIN_TYPES.get(inner.get("type", ""), "any")


def key_type(schema: Schema) -> str:
    if schema["type"] != "array":
        return result_type(schema)
    item = key_type(schema["items"])
    # One value stands for a list of one.
    return (
        f"readonly ({item})[]" if schema["items"]["type"] in ("number", "object") else f"{item} | readonly ({item})[]"
    )


def interface_lines(record: Record, types: dict[str, str], always: list[str]) -> list[str]:
    bases = f" extends {', '.join(record.bases)}" if record.bases else ""
    lines = ["", *comment(record.description), f"export interface {record.name}{bases} {{"]
    for name, schema in record.fields.items():
        lines += [*comment(schema.get("description", "")), f"{name}{'' if name in always else '?'}: {types[name]};"]
    return [*lines, "}"]


def signatures(method: Method, start: str, result: str, more_keys: str = "") -> list[str]:
    """Returns one for each number of arguments. Those that are left out can be given as keys."""
    names, lines = list(method.arguments), []

    def field(name: str, is_required: bool = True) -> str:
        return f"{name}{'' if is_required else '?'}: {key_type(method.arguments[name])}"

    for count in reversed(range(len(names) + 1)):
        as_keys = "; ".join(field(name, name in method.required) for name in names[count:])
        kind = method.keys.name + more_keys + (f" & {{ {as_keys} }}" if as_keys else "")
        options = f"options{'' if set(names[count:]) & set(method.required) else '?'}: {kind}"
        lines += [
            *comment(method.description),
            f"{start}({', '.join([*map(field, names[:count]), options])}): {result};",
        ]
    return lines


def lists_of(record: Record) -> list[str]:
    return [name for name, schema in record.fields.items() if is_a_list(schema) and name not in record.required]


def declarations(interface: Interface) -> list[str]:
    lines = ['/// <reference lib="esnext.disposable" />', OWN_DECLARATIONS]
    for method in interface.methods:
        if method.command in ("open", "launch"):
            lines += signatures(method, f"export function {method.command}", "Promise<Session>", " & SessionKeys")
    lines.append(SESSION_START)
    for method in interface.methods:
        lines += signatures(method, method_name(method), f"Promise<{method.result}>")
    lines += ["}", "", *(f"export type {name} = {result_type(it)};" for name, it in interface.aliases.items())]
    for record in [*interface.key_groups, *(method.keys for method in interface.methods)]:
        lines += interface_lines(record, {name: key_type(it) for name, it in record.fields.items()}, [])
    for record in interface.results:
        always = record.required + (lists_of(record) if record.bases else [])
        lines += interface_lines(record, {name: result_type(it) for name, it in record.fields.items()}, always)
    return lines


def commands_table(interface: Interface) -> list[str]:
    results = {record.name: record for record in interface.results}

    def all_lists_of(name: str) -> list[str]:
        record = results[name]
        return [*all_lists_of(record.bases[0]), *lists_of(record)] if record.bases else []

    table = {
        method_name(it): {"command": it.command, "names": list(it.arguments), "lists": all_lists_of(it.result)}
        for it in interface.methods
    }
    return [
        "",
        "/**",
        " * Each method's command, the names of its arguments, and the lists that its reply may leave out.",
        " * @type {Record<string, { command: string, names: string[], lists: string[] }>}",
        " */",
        f"const COMMANDS = {json.dumps(table)};",
        "",
        "module.exports = { COMMANDS };",
    ]


def typescript_files(interface: Interface) -> dict[str, str]:
    """Returns the text of each file, by its name."""
    files = {"index.d.ts": declarations(interface), "commands.js": commands_table(interface)}
    return {name: "\n".join([f"// {NOTICE}", *lines, ""]) for name, lines in files.items()}
