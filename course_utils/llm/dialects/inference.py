"""Infers from the body of a provider's HTTP 400 which rules might make it accept the request."""

import json
import re
from collections.abc import Collection, Iterator

from ..._internal.json_types import Json
from .rules import (
    DropMessageField,
    DropOption,
    FlattenContent,
    QuoteMalformedArguments,
    RenameOption,
    RequireMessageField,
    Rule,
    SetEmptyContent,
)

CONTENT_OPTIONS = {"model", "messages", "tools", "response_format"}  # they define the prompt, so are never dropped
CONTENT_FIELDS = {"role", "content", "tool_calls", "tool_call_id"}
OPTION_SYNONYMS = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


def infer_rules(error_text: str, request: Json, user_options: Collection[str], reply_fields: set[str]) -> list[Rule]:
    """Return the rules that would change `request`, the most likely first.

    Args:
        error_text: The provider's response, without any text that it repeats from the request.
        request: The request as the provider received it.
        user_options: The options that COURSE_MODEL_OPTIONS sets, which are never dropped.
        reply_fields: The non-standard fields that the provider has put on its replies.
    """
    options = request.keys() - CONTENT_OPTIONS - set(user_options)
    rules = [
        *_infer_option_rules(error_text, request, options),
        *_infer_message_rules(error_text, request, reply_fields),
    ]
    return [rule for rule in rules if rule.apply(request) != request]


def _infer_option_rules(error_text: str, request: Json, options: set[str]) -> Iterator[Rule]:
    for name in _find_names(error_text, options):
        synonym, value = OPTION_SYNONYMS.get(name, ""), request[name]
        if synonym and synonym in error_text:
            yield RenameOption(name, synonym)
        is_value_named = isinstance(value, str | int | float) and _find_names(error_text, [str(value)])
        yield DropOption(name, json.dumps(value) if is_value_named else None)


def _infer_message_rules(error_text: str, request: Json, reply_fields: set[str]) -> Iterator[Rule]:
    fields = {name for message in request["messages"] for name in message} - CONTENT_FIELDS
    for name in _find_names(error_text, fields | reply_fields):
        if name in reply_fields:
            yield RequireMessageField(name)
        yield DropMessageField(name)
    if _find_names(error_text, ["content"]):
        yield from (FlattenContent(), SetEmptyContent(None), SetEmptyContent(""))
    yield QuoteMalformedArguments()


def _find_names(text: str, names: Collection[str]) -> list[str]:
    """Return the names that `text` has as whole words, in any spelling (topP for top_p), in order of position."""
    patterns = {name: rf"(?<![\w\\.-]){re.escape(name).replace('_', '[_ ]?')}(?!\w|\.\d)" for name in names}
    text = re.sub(r"(?<=[a-z\]])\.|(?<=\.\d)\.", " ", text)  # the parts of a path such as messages.2.reasoning
    matches = {name: re.search(pattern, text, re.IGNORECASE) for name, pattern in patterns.items()}
    return [name for _, name in sorted((match.start(), name) for name, match in matches.items() if match)]
