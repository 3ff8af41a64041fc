"""Estimates the token count of each part of a request. A server reports only the total."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .._internal.json_types import Json
from .log import Exchange, text_of

TOKEN_PATTERN = re.compile(r"[^\W\d_]{1,8}|\d|[^\w\s]{1,2}|[_\n]")  # approximates token boundaries
MESSAGE_OVERHEAD_TOKENS = 5
SYSTEM_ROLES = ("system", "developer")


class TokenSplit(NamedTuple):
    instructions: int
    tool_schemas: int
    history: int


def split_tokens(exchanges: list[Exchange]) -> list[TokenSplit]:
    """Divide each total by the length of its parts. Parts that are sent again unchanged keep their first count."""
    counts_by_estimate: dict[tuple[int, int], tuple[int, int]] = {}
    splits = []
    for exchange in exchanges:
        estimate, total_tokens = _estimate_tokens(exchange.request), exchange.prompt_tokens or 0
        scale = total_tokens / sum(estimate)
        scaled_counts = round(estimate.instructions * scale), round(estimate.tool_schemas * scale)
        initial_counts = counts_by_estimate.setdefault((estimate.instructions, estimate.tool_schemas), scaled_counts)
        instructions, schemas = initial_counts if 0 < sum(initial_counts) <= total_tokens else scaled_counts
        splits.append(TokenSplit(instructions, schemas, total_tokens - instructions - schemas))
    return splits


def _estimate_tokens(request: Json) -> TokenSplit:
    instructions = history = 0
    for message in request["messages"]:
        calls = [str(call["function"]) for call in message.get("tool_calls") or []]
        token_count = len(TOKEN_PATTERN.findall(" ".join([text_of(message), *calls]))) + MESSAGE_OVERHEAD_TOKENS
        if message.get("role") in SYSTEM_ROLES:
            instructions += token_count
        else:
            history += token_count
    schemas = ": ".join(_iterate_schema_text([tool["function"] for tool in request.get("tools") or []]))
    return TokenSplit(instructions, len(TOKEN_PATTERN.findall(schemas)), history)


def _iterate_schema_text(schema: Any) -> Iterator[str]:
    """Yield a schema's names and descriptions, without JSON's own keys and brackets."""
    if isinstance(schema, dict):
        yield from schema.get("properties") or []
        schema = [value for name, value in schema.items() if name not in ("title", "required")]
    if isinstance(schema, list):
        for part in schema:
            yield from _iterate_schema_text(part)
    elif isinstance(schema, str) and schema != "object":
        yield schema
