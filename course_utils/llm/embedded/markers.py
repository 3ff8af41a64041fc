"""Escapes a chat template's special tokens in request text, so that the text cannot inject a turn."""

import json
import re
from contextlib import suppress
from typing import Any

# The first character of <|im_end|> and its equivalents in ChatML, Llama, DeepSeek, Gemma and Mistral templates.
MARKER_START = re.compile(r"<(?=[|\uff5c]|\w+\|>|(?:start|end)_of_turn>|/?s>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])")


def escape_template_markers(request: dict[str, Any]) -> dict[str, Any]:
    return request | {key: _escape_value(request[key]) for key in ("messages", "tools") if key in request}


def _escape_value(value: Any, parent_key: str = "") -> Any:
    if isinstance(value, dict):
        return {_escape_value(key): _escape_value(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_escape_value(item) for item in value]
    if not isinstance(value, str):
        return value
    if parent_key == "arguments":  # the server decodes this JSON, and an escape such as \u003c could hide a marker
        with suppress(ValueError):
            value = json.dumps(json.loads(value), ensure_ascii=False)
    return MARKER_START.sub("\\g<0>\N{ZERO WIDTH SPACE}", value)
