"""Converts a provider's reply to the one form that every framework's client can read."""

import json
import re
import secrets
from collections.abc import Sequence
from typing import Any

from ..._internal.json_types import Json
from ...runs.log import REASONING_FIELDS

REASONING_TAGS = ("think", "thinking", "thought", "reasoning")
LEADING_REASONING = re.compile(rf"\s*<({'|'.join(REASONING_TAGS)})>(.*?)(?:</\1>\s*|\Z)", re.DOTALL)
# The chat template wrote the opening tag. A tag after a space, or in quotes, is one that the answer talks about.
UNOPENED_REASONING = re.compile(r"""((?:(?!<think>).)*?)(?<! )</think>(?![`"'])\s*""", re.DOTALL)
FINISH_REASON_PATTERNS = {
    "error": "error|abort|cancel|time_?(limit|out)|malformed|insufficient",
    "length": "length|max_?(output_)?tokens|context",
    "content_filter": "filter|safety|refus|recitation|prohibited|guardrail|blocklist|sensitive|spii",
}


def normalize_reply(reply: Json, stop_sequences: Sequence[str], translations: list[str]) -> Json:
    """Return the normalized reply, and append each change to `translations`.

    `stop_sequences` are those that the provider was not sent, and so did not apply.
    """
    choices = [
        _normalize_choice(choice, index, stop_sequences, translations) for index, choice in enumerate(reply["choices"])
    ]
    defaults = {"id": "unknown", "created": 0, "model": "unknown"}
    header = {name: reply.get(name) or default for name, default in defaults.items()}
    return reply | header | {"object": "chat.completion", "choices": choices}


def split_reasoning(content: Any) -> tuple[str, str]:
    """Return the reasoning and the answer text in a message's content, which is a string or a list of parts."""
    parts = content if isinstance(content, list) else [{"type": "text", "text": content or ""}]
    reasoning = "".join(_extract_text(part) for part in parts if _is_reasoning_part(part))
    text = "".join(_extract_text(part) for part in parts if not _is_reasoning_part(part))
    while match := LEADING_REASONING.match(text):
        reasoning, text = reasoning + match[2], text[match.end() :]
    if not reasoning and (match := UNOPENED_REASONING.match(text)):
        reasoning, text = match[1], text[match.end() :]
    return reasoning.strip(), text


class AnswerTextFilter:
    """Incrementally extracts the answer text from streamed content, without the leading reasoning."""

    def __init__(self) -> None:
        self.text = ""  # the answer text returned so far
        self._start_index: int | None = None
        self._searched_length = 0  # of an open reasoning block, which only a later ">" can close

    def extract_new_text(self, content: Any) -> str:
        """Return the part of the answer that is new since the last call."""
        if not isinstance(content, str):
            return ""
        if self._start_index is None:
            if self._searched_length and ">" not in content[self._searched_length :]:
                self._searched_length = len(content)
                return ""
            reasoning, text = split_reasoning(content)
            is_open = reasoning and not text and not content.rstrip().endswith(">")
            self._searched_length = len(content) if is_open else 0
            if any(f"<{tag}>".startswith(text.lstrip()) for tag in REASONING_TAGS):
                return ""
            self._start_index = len(content) - len(text)
        new_text = content[self._start_index + len(self.text) :]
        self.text += new_text
        return new_text


def _normalize_choice(choice: Json, index: int, stop_sequences: Sequence[str], translations: list[str]) -> Json:
    message = choice["message"] | {"role": "assistant"}
    reasoning, text = split_reasoning(content := message.get("content"))
    if content is not None and text != content:
        message["content"] = text
        translations.append(
            "moved reasoning out of the reply's text" if reasoning else "read the reply's text as one string"
        )
    if reasoning and not any(map(message.get, REASONING_FIELDS)):
        message["reasoning_content"] = reasoning
    if stop_indexes := [text.index(sequence) for sequence in stop_sequences if sequence in text]:
        message["content"] = text[: min(stop_indexes)]
        translations.append("cut the reply at a stop sequence")
    if calls := message.get("tool_calls"):
        message["tool_calls"] = _normalize_calls(calls, translations)

    reported_reason = str(choice.get("finish_reason")).lower()
    matching_reasons = (name for name, pattern in FINISH_REASON_PATTERNS.items() if re.search(pattern, reported_reason))
    finish_reason = next(matching_reasons, "tool_calls" if calls else "stop")
    if finish_reason in FINISH_REASON_PATTERNS and finish_reason != reported_reason:
        translations.append(f"read finish_reason={reported_reason} as {finish_reason}")
    if stop_indexes and finish_reason == "length":  # the limit was reached in the text that was cut
        finish_reason = "stop"
    return choice | {"index": index, "message": message, "finish_reason": finish_reason}


def _normalize_calls(calls: list[Json], translations: list[str]) -> list[Json]:
    normalized_calls: dict[str, Json] = {}
    for call in calls:
        call_id, arguments = call.get("id"), call["function"].get("arguments")
        if not call_id or call_id in normalized_calls:
            call_id = f"call_{secrets.token_hex(6)}"
            translations.append("gave a tool call a unique id")
        if not isinstance(arguments, str) or not arguments.strip():
            arguments = json.dumps(
                arguments if arguments and not isinstance(arguments, str) else {}, ensure_ascii=False
            )
            translations.append("encoded a call's arguments as a JSON string")
        function = {"name": call["function"].get("name") or "", "arguments": arguments}
        normalized_calls[call_id] = call | {"id": call_id, "type": "function", "function": function}
    return list(normalized_calls.values())


def _is_reasoning_part(part: Any) -> bool:
    return isinstance(part, dict) and bool(re.search("think|reason|thought", str(part.get("type"))))


def _extract_text(value: Any) -> str:
    """Providers nest a part's text under different keys, and in lists."""
    if isinstance(value, dict):
        value = [value.get(name) for name in ("text", "thinking", "reasoning", "summary", "refusal")]
    return "".join(map(_extract_text, value)) if isinstance(value, list) else value or ""
