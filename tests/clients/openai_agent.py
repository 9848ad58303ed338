"""The official Python client takes an agent's turns, and prints what it got.

Usage: openai_agent.py BASE_URL KEY PICTURE_URL
"""

import json
import sys

from openai import BadRequestError, OpenAI


def main(base_url, key, picture):
    client = OpenAI(base_url=base_url, api_key=key)
    messages = []

    def ask(**more):
        if messages:
            messages.append({"role": "assistant", "content": "I acted."})
        messages.append({"role": "user", "content": [{"type": "image_url", "image_url": {"url": picture}}]})
        return client.chat.completions.create(model="some-model", messages=messages, **more)

    got = {"models": [model.id for model in client.models.list()]}
    got["whole"] = ask().choices[0].message.content
    got["streamed"] = "".join(choice.delta.content or "" for chunk in ask(stream=True) for choice in chunk.choices)
    got["tool"] = ask().choices[0].message.tool_calls[0].function.name
    try:
        ask()
    except BadRequestError as error:
        got["error"] = [error.status_code, error.body["message"]]
    print(json.dumps(got))


main(*sys.argv[1:])
