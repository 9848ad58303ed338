"""Checks requests and replies against the types of the vendors' own SDKs.

Usage: check_with_sdks.py API FILE, where FILE has a JSON list of {"request", "is_beta", "events"}.
"""

import collections.abc
import json
import sys
import types
import typing

import pydantic
import typing_extensions


def faults(value, kind, path):
    """Yields what keeps a value from being of a type. Unlike pydantic, this also refuses a TypedDict's unknown keys."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Required, typing.NotRequired, typing.Annotated):
        yield from faults(value, arguments[0], path)
    elif origin in (typing.Union, types.UnionType):
        attempts = [list(faults(value, it, path)) for it in arguments]
        if all(attempts):
            yield from min(attempts, key=lambda it: (any(".type:" in fault for fault in it), -max(map(len, it))))
    elif origin is typing.Literal:
        if value not in arguments:
            yield f"{path}: {value!r} is not one of {arguments}"
    elif typing_extensions.is_typeddict(kind) and isinstance(value, dict):
        hints = typing_extensions.get_type_hints(kind, include_extras=True)
        required = {key for key, hint in hints.items() if typing.get_origin(hint) is typing.Required}
        yield from (f"{path}.{key}: missing" for key in required - value.keys())
        for key, item in value.items():
            yield from faults(item, hints[key], f"{path}.{key}") if key in hints else [f"{path}.{key}: unknown"]
    elif origin in (list, collections.abc.Iterable, collections.abc.Sequence) and isinstance(value, list):
        for at, item in enumerate(value):
            yield from faults(item, arguments[0], f"{path}[{at}]")
    elif not is_plain(value, origin or kind):
        yield f"{path}: is not {kind}"


def is_plain(value, kind):
    if kind is float:
        return isinstance(value, (int, float))
    return kind in (object, typing.Any) or (kind in (str, int, bool, dict, types.NoneType) and isinstance(value, kind))


def require(value, kind):
    if found := list(faults(value, kind, "request")):
        sys.exit("\n".join(found))


def anthropic_checks():
    from anthropic.types import RawMessageStreamEvent, message_create_params
    from anthropic.types.beta import message_create_params as beta_params

    def check(exchange):
        require(
            exchange["request"],
            (beta_params if exchange["is_beta"] else message_create_params).MessageCreateParamsStreaming,
        )

    return check, RawMessageStreamEvent


def responses_checks():
    from openai.types.responses import ResponseStreamEvent, response_create_params

    return lambda it: require(it["request"], response_create_params.ResponseCreateParamsStreaming), ResponseStreamEvent


def gemini_checks():
    from google.genai import types as genai

    class Request(pydantic.BaseModel, extra="forbid"):
        contents: list[genai.Content]
        systemInstruction: genai.Content | None = None
        tools: list[genai.Tool] = []
        generationConfig: genai.GenerationConfig

    return lambda it: Request.model_validate_json(json.dumps(it["request"])), genai.GenerateContentResponse


def ollama_checks():
    from ollama import _types as ollama

    def check(exchange):
        request = exchange["request"]
        ollama.ChatRequest.model_validate(request)
        known = [(request, ollama.ChatRequest), (request["options"], ollama.Options)]
        for keys, model in known + [(it, ollama.Message) for it in request["messages"]]:
            if unknown := keys.keys() - model.model_fields.keys():
                sys.exit(f"{model.__name__} has no {unknown}")

    return check, ollama.ChatResponse


def main(api, file):
    checks = {
        "anthropic": anthropic_checks,
        "responses": responses_checks,
        "gemini": gemini_checks,
        "ollama": ollama_checks,
    }
    check_request, event_type = checks[api]()
    event_adapter = pydantic.TypeAdapter(event_type)
    with open(file) as opened:
        exchanges = json.load(opened)
    for exchange in exchanges:
        check_request(exchange)
        for event in exchange["events"]:
            event_adapter.validate_json(json.dumps(event))
    print(len(exchanges))


if __name__ == "__main__":
    main(*sys.argv[1:])
