"""Converts between a whole chat completion and streamed chunks. Logs and recordings hold whole ones."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .._internal.json_types import Json
from .dialects.rules import is_json_object

HEADER_FIELDS = ("id", "created", "model")


def create_chunk(reply: Json, delta: Json, finish_reason: str | None = None) -> Json:
    """`reply` is a whole reply or one of its chunks, and supplies the header."""
    header = {
        "id": reply.get("id") or "unknown",
        "created": reply.get("created") or 0,
        "model": reply.get("model") or "",
    }
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return header | {"object": "chat.completion.chunk", "choices": [choice]}


def split_into_chunks(reply: Json, sent_length: int = 0) -> Iterator[Json]:
    """Yield a reply as a conventional stream, without the first `sent_length` characters of its text."""
    choice = reply["choices"][0]
    fields = {name: value for name, value in choice["message"].items() if value and name != "role"}
    text, calls = fields.pop("content", ""), fields.pop("tool_calls", [])
    deltas: list[Json] = [] if sent_length else [{"role": "assistant", "content": ""}]
    deltas += [{name: value} for name, value in fields.items()]
    deltas += [{"content": word} for word in re.findall(r"\s*\S+|\s+", text[sent_length:])]
    deltas += [{"tool_calls": [{**call, "index": index}]} for index, call in enumerate(calls)]
    yield from (create_chunk(reply, delta) for delta in deltas)
    yield create_chunk(reply, {}, choice.get("finish_reason"))
    yield create_chunk(reply, {}) | {"choices": [], "usage": reply.get("usage")}


class StreamAccumulator:
    """Merges chunks. OpenAI's own accumulator requires its conventions for indexes and ids, which providers break."""

    def __init__(self) -> None:
        self.message: Json = {"role": "assistant", "content": ""}
        self._reply: Json = {"usage": None}
        self._choice: Json = {"index": 0, "finish_reason": None}
        self._calls: list[Json] = []

    def add_chunk(self, chunk: Json) -> None:
        self._reply |= {name: chunk[name] for name in (*HEADER_FIELDS, "usage") if chunk.get(name) is not None}
        for choice in chunk["choices"]:
            if choice.get("index"):
                continue
            self._choice |= {name: choice[name] for name in ("finish_reason", "error") if choice.get(name)}
            for name, value in (choice.get("delta") or {}).items():
                if name == "tool_calls":
                    for fragment in value or []:
                        self._add_call_fragment(fragment)
                elif name != "role" and value is not None:
                    self.message[name] = _merge_values(self.message.get(name), value)

    def to_reply(self) -> Json:
        calls = [{name: value for name, value in call.items() if name != "index"} for call in self._calls]
        message = self.message | ({"tool_calls": calls} if calls else {})
        return self._reply | {"object": "chat.completion", "choices": [self._choice | {"message": message}]}

    def _add_call_fragment(self, fragment: Json) -> None:
        function = fragment.get("function") or {}
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        call = self._find_call(fragment.get("index"), fragment.get("id"), name, has_arguments=bool(arguments))
        if call is None:
            call = {
                "index": fragment.get("index"),
                "id": "",
                "type": "function",
                "function": {"name": "", "arguments": ""},
            }
            self._calls.append(call)
        call["id"] = call["id"] or fragment.get("id") or ""
        call["function"]["name"] = call["function"]["name"] or name
        call["function"]["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
        call |= {key: value for key, value in fragment.items() if key not in call and value is not None}

    def _find_call(self, index: int | None, call_id: str | None, name: str, has_arguments: bool) -> Json | None:
        """Return the call that a fragment continues, or None if it starts one."""
        calls_with_index = [call for call in self._calls if index in (None, call["index"])]
        calls_with_id = [
            call
            for call in (calls_with_index if name else calls_with_index or self._calls)
            if call["id"] == call_id != ""
        ]
        if not name:  # a continuation, unless both its index and its id are new
            candidates = calls_with_id or calls_with_index or ([] if call_id else self._calls)
            return candidates[-1] if candidates else None
        candidates = calls_with_id or [call for call in calls_with_index if not (call_id and call["id"])]
        if not candidates or candidates[-1]["function"]["name"] not in ("", name):
            return None
        # Some providers repeat the name in every fragment, so it starts a call only after complete arguments.
        is_complete = is_json_object(candidates[-1]["function"]["arguments"])
        return None if is_complete and (has_arguments or not calls_with_id) else candidates[-1]


def _merge_values(merged_value: Any, value: Any) -> Any:
    if isinstance(merged_value, dict) and isinstance(value, dict):
        return merged_value | value
    if not merged_value or not isinstance(merged_value, str | list):
        return value
    if (
        isinstance(merged_value, list)
        and isinstance(value, list)
        and value
        and _is_same_block(merged_value[-1], value[0])
    ):
        texts = {
            name: (merged_value[-1].get(name) or "") + value[0][name]
            for name in ("text", "summary")
            if value[0].get(name)
        }
        fields = {name: item for name, item in value[0].items() if item}
        return [*merged_value[:-1], merged_value[-1] | fields | texts, *value[1:]]
    if type(merged_value) is not type(value):  # content that changes between a list of parts and a string
        merged_value, value = (
            item if isinstance(item, list) else [{"type": "text", "text": item}] for item in (merged_value, value)
        )
    return merged_value + value


def _is_same_block(first_block: Any, second_block: Any) -> bool:
    """OpenRouter streams each block of `reasoning_details` in fragments, and verifies the whole block's signature."""
    if (
        not (isinstance(first_block, dict) and isinstance(second_block, dict) and "index" in second_block)
        or "data" in second_block
    ):
        return False
    return all(first_block.get(name) == second_block.get(name) for name in ("type", "index"))
