"""Renders an exchange with the chat template, as a prompt and a target reply."""

import json
from functools import cache

from jinja2 import Environment, Template

from course_utils._internal.json_types import Json
from course_utils.llm.embedded.model import EMBEDDED_MODEL
from course_utils.runs.log import Exchange, text_of


@cache
def _load_template() -> Template:
    environment = Environment()
    environment.filters["tojson"] = lambda value: json.dumps(value, ensure_ascii=False)  # as llama.cpp writes it
    return environment.from_string(EMBEDDED_MODEL.chat_template.read_text(encoding="utf-8"))


def render_messages(messages: list[Json], tools: list[Json] | None, add_generation_prompt: bool) -> str:
    normalized_messages = [
        message
        | {
            "content": text_of(message),
            "tool_calls": [_decode_arguments(call) for call in message.get("tool_calls") or []],
        }
        for message in messages
    ]
    return _load_template().render(
        messages=normalized_messages, tools=tools, add_generation_prompt=add_generation_prompt
    )


def _decode_arguments(call: Json) -> Json:
    return {"function": call["function"] | {"arguments": json.loads(call["function"]["arguments"])}}


def render_exchange(exchange: Exchange) -> tuple[str, str]:
    messages, tools = exchange.request["messages"], exchange.request.get("tools")
    prompt = render_messages(messages, tools, add_generation_prompt=True)
    full_text = render_messages([*messages, exchange.message], tools, add_generation_prompt=False)
    return prompt, full_text.removeprefix(prompt).removesuffix("\n")
