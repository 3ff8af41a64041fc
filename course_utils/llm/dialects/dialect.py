"""The translation rules and cached reply fields of one provider's model."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from cachetools import LRUCache

from ..._internal.json_types import Json
from ...runs.log import REASONING_FIELDS, text_of
from .rules import Rule

STANDARD_MESSAGE_FIELDS = {"role", "content", "tool_calls", "function_call", "refusal", "annotations", "audio"}
STANDARD_CALL_FIELDS = {"id", "type", "function", "index"}
MAX_CACHED_REPLIES = 10_000


class Dialect:
    def __init__(self, rules: Sequence[Rule] = ()) -> None:
        self.rules = list(rules)
        self.reply_fields: set[str] = set()
        self.needs_buffering = False  # its reasoning has no opening tag, so a stream's text cannot be forwarded early
        self._replies: LRUCache[str, Json] = LRUCache(MAX_CACHED_REPLIES)

    def translate_request(self, request: Json, candidate_rules: Sequence[Rule]) -> tuple[Json, list[str]]:
        """Return the request for the provider, and a description of each change."""
        translations: list[str] = []
        if self._replies:
            request = request | {"messages": [self._restore_fields(item, translations) for item in request["messages"]]}
        for rule in [*self.rules, *candidate_rules]:
            if (translated_request := rule.apply(request)) != request:
                request = translated_request
                translations.append(str(rule))
        return request, translations

    def cache_reply(self, original_message: Json, normalized_message: Json) -> None:
        """Cache the provider-specific fields, such as reasoning or a signature, which most frameworks drop."""
        fields = _get_extra_fields(original_message, STANDARD_MESSAGE_FIELDS)
        calls = {
            call["id"]: _get_extra_fields(call, STANDARD_CALL_FIELDS)
            for call in normalized_message.get("tool_calls") or []
        }
        if fields or any(calls.values()) or normalized_message.get("reasoning_content"):
            self.reply_fields.update(fields)
            for key in _iterate_keys(normalized_message):
                self._replies[key] = {"fields": fields, "calls": calls}

    def _restore_fields(self, message: Json, translations: list[str]) -> Json:
        keys = _iterate_keys(message) if message.get("role") == "assistant" else []
        if not (reply := next(filter(None, map(self._replies.get, keys)), None)):
            return message
        # A framework may echo reasoning that the relay moved, in a field that this provider does not have.
        restored_message = {name: value for name, value in message.items() if name not in REASONING_FIELDS} | reply[
            "fields"
        ]
        if calls := message.get("tool_calls"):
            restored_message["tool_calls"] = [call | reply["calls"].get(call.get("id"), {}) for call in calls]
        if restored_message != message:
            names = sorted({*reply["fields"], *(name for fields in reply["calls"].values() for name in fields)})
            translations.append(
                f"restored {', '.join(names)} in the history" if names else "left reasoning out of the history"
            )
        return dict(restored_message)


def _get_extra_fields(value: Json, standard_fields: set[str]) -> Json:
    return {name: item for name, item in value.items() if name not in standard_fields and item is not None}


def _iterate_keys(message: Json) -> Iterator[str]:
    """Yield the keys by which a reply is recognized in a later request, the most specific first."""
    for call in message.get("tool_calls") or []:
        with suppress(ValueError, TypeError):  # some providers use the same call id in every reply
            yield json.dumps(
                [call.get("id"), call["function"]["name"], json.loads(call["function"]["arguments"])], sort_keys=True
            )
        yield json.dumps([call.get("id")])
    if text := text_of(message).strip():
        yield text
