"""Fixed replies that a lesson, a check or a test plays in place of the model: `watch(script=[...])`."""

import json
import secrets
from collections.abc import Iterator
from http import HTTPStatus

from .._internal.json_types import Json
from ..errors import ModelError


def call(tool: str, arguments: Json | str | None = None, *, text: str = "") -> Json:
    """A scripted reply that calls `tool`. If `arguments` is a string it is sent unchanged, even if malformed."""
    encoded_arguments = arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)
    return {
        "content": text,
        "tool_calls": [{"type": "function", "function": {"name": tool, "arguments": encoded_arguments}}],
    }


def refusal(status: int) -> Json:
    """A scripted HTTP error, such as 429. The relay sends it to the client without retrying."""
    return {"http_status": status}


def create_scripted_reply(script: Iterator[str | Json]) -> Json:
    entry = next(script, None)
    if entry is None:
        raise ModelError("The script has no more replies, but the agent asked for another.")
    if not isinstance(entry, str | dict):
        raise ModelError(f"A scripted reply must be text or the result of call() or refusal(), got {entry!r}.")
    if isinstance(entry, dict) and "http_status" in entry:
        raise ModelError(f"A scripted refusal: {HTTPStatus(entry['http_status']).phrase}.", entry["http_status"])
    message: Json = {"role": "assistant", **({"content": entry} if isinstance(entry, str) else entry)}
    if tool_calls := message.get("tool_calls"):
        message["tool_calls"] = [{"id": f"call_{secrets.token_hex(6)}", **tool_call} for tool_call in tool_calls]
    return {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if tool_calls else "stop"}],
        "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
    }
