"""An agent on a vendor's own SDK, which takes three turns with the same picture.

Usage: vendor_agent.py API BASE_URL MODEL PNG_IN_BASE64
"""

import base64
import sys


def with_anthropic(url, model, png):
    import anthropic

    client = anthropic.Anthropic(base_url=url, api_key="key")
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": png}}
    messages = [{"role": "user", "content": [{"type": "text", "text": "Go"}, picture]}]
    for _ in range(3):
        with client.messages.stream(model=model, max_tokens=99, messages=messages) as stream:
            content = stream.get_final_message().content
        results = [
            {"type": "tool_result", "tool_use_id": it.id, "content": [picture]}
            for it in content
            if it.type == "tool_use"
        ]
        messages += [{"role": "assistant", "content": content}, {"role": "user", "content": results}]


def with_responses(url, model, png):
    import openai

    client = openai.OpenAI(base_url=f"{url}/v1", api_key="key")
    picture = f"data:image/png;base64,{png}"
    items = [{"role": "user", "content": [{"type": "input_image", "image_url": picture, "detail": "high"}]}]
    for _ in range(3):
        output = list(client.responses.create(model=model, input=items, stream=True))[-1].response.output
        screenshot = {"type": "computer_screenshot", "image_url": picture}
        items += output
        items += [
            {"type": "computer_call_output", "call_id": it.call_id, "output": screenshot}
            for it in output
            if it.type == "computer_call"
        ]


def with_gemini(url, model, png):
    from google import genai
    from google.genai import types

    client = genai.Client(api_key="key", http_options={"base_url": url, "api_version": "v1beta"})
    picture = {"inline_data": {"mime_type": "image/png", "data": base64.b64decode(png)}}
    contents = [types.Content(role="user", parts=[picture])]
    for _ in range(3):
        chunks = client.models.generate_content_stream(model=model, contents=contents)
        parts = [part for chunk in chunks for part in chunk.candidates[0].content.parts]
        results = [
            {"function_response": {"name": it.function_call.name, "response": {}, "parts": [picture]}}
            for it in parts
            if it.function_call
        ]
        contents += [types.Content(role="model", parts=parts), types.Content(role="user", parts=results)]


if __name__ == "__main__":
    {"anthropic": with_anthropic, "responses": with_responses, "gemini": with_gemini}[sys.argv[1]](*sys.argv[2:])
