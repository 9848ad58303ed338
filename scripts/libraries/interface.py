"""Reads `foveal schema` into what both libraries are generated from: methods, groups of keys, and result types."""

from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]
Fields = dict[str, Schema]

NOTICE = "Generated from `foveal schema` by scripts/generate-libraries. Do not edit it."
ACTION_PREFIX = "ActionResultWith"
STEPS: Schema = {"type": "array", "items": {"type": "object"}, "description": "The steps, as a step file has them"}


@dataclass
class Record:
    """A type with named fields. It has those of its bases too."""

    name: str
    fields: Fields
    required: list[str]
    bases: list[str]
    description: str = ""


@dataclass
class Method:
    command: str
    description: str
    arguments: Fields
    """The keys that can be given by position."""
    keys: Record
    """All the others."""
    required: list[str]
    result: str


@dataclass
class Interface:
    methods: list[Method]
    key_groups: list[Record]
    results: list[Record]
    aliases: Fields
    """The named types that have no fields."""


def pascal_case(name: str) -> str:
    return name.title().replace("-", "")


def without_null(schema: Schema) -> tuple[Schema, bool]:
    """Returns the schema of a value that is there, and whether it may be null."""
    if "anyOf" in schema:
        return next(it for it in schema["anyOf"] if it.get("type") != "null"), True
    if isinstance(schema.get("type"), list):
        return {**schema, "type": schema["type"][0]}, True
    return schema, False


def is_a_list(schema: Schema) -> bool:
    """Whether it is an array of any length, unlike a point or a box."""
    return without_null(schema)[0].get("type") == "array" and "minItems" not in schema


def type_name(definition: str) -> str:
    """Returns a library's name for one of the schema's definitions."""
    details = definition.removeprefix(ACTION_PREFIX).removesuffix("Details")
    if definition.startswith(ACTION_PREFIX):
        return "ActionResult" if details == "No" else f"{details}Result"
    return "ErrorDetails" if definition == "Error" else definition


def referred_name(schema: Schema) -> str:
    return type_name(schema["$ref"].rpartition("/")[2])


def read_interface(schema: Schema) -> Interface:
    commands: Fields = schema["commands"]
    keys_of: dict[str, Fields] = {name: it["keys"]["properties"] for name, it in commands.items()}

    def common_to(names: list[str]) -> Fields:
        return {key: it for key, it in keys_of[names[0]].items() if all(keys_of[name].get(key) == it for name in names)}

    shared = common_to(list(commands))
    target = {key: it for key, it in common_to(["find", "type"]).items() if key not in shared}
    groups = [
        Record("SharedKeys", shared, [], [], "The keys that every command takes."),
        Record("TargetKeys", target, [], [], "The keys that say which element is meant."),
    ]

    def method_for(name: str, command: Schema) -> Method:
        keys, required = dict(command["keys"]["properties"]), command["keys"]["required"]
        arguments = {key: keys.pop(key) for key in command["arguments"]}
        bases = [group for group in groups if all(keys.get(key) == it for key, it in group.fields.items())]
        own = {key: it for key, it in keys.items() if not any(key in group.fields for group in bases)}
        record = Record(f"{pascal_case(name)}Keys", own, [], [group.name for group in bases])
        result = referred_name(command["result"]["allOf"][1])
        return Method(name, command["description"], arguments, record, required, result)

    do = {
        "description": "Run steps, each of which waits for its target",
        "arguments": ["steps"],
        "keys": {"properties": {"steps": STEPS}, "required": ["steps"]},
        "result": schema["script_result"],
    }
    methods = [method_for(name, command) for name, command in {**commands, "do": do}.items()]
    definitions = {type_name(name): it for name, it in schema["$defs"].items()}
    # A step's reply has the fields of its own command, whichever that is.
    definitions["ScriptResult"]["properties"]["steps"]["items"] = {"type": "object"}
    actions = {type_name(name) for name in schema["$defs"] if name.startswith(ACTION_PREFIX)} - {"ActionResult"}

    def result_for(name: str) -> Record:
        definition, is_a_reply = definitions[name], any(method.result == name for method in methods)
        bases = ["ActionResult"] if name in actions else ["Reply"] if is_a_reply else []
        inherited = definitions[bases[0]]["properties"] if bases else {}
        # The schema of a field that may hold anything is `true`.
        fields: Fields = {
            key: {} if it is True else it for key, it in definition["properties"].items() if key not in inherited
        }
        required = [key for key, it in fields.items() if key in definition.get("required", []) or "default" in it]
        return Record(name, fields, required, bases, "" if name in actions else definition.get("description", ""))

    names = [name for name, it in definitions.items() if "properties" in it]
    names.sort(key=lambda name: (name != "Reply", name != "ActionResult"))
    aliases = {name: it for name, it in definitions.items() if "properties" not in it}
    return Interface(methods, groups, [result_for(name) for name in names], aliases)
