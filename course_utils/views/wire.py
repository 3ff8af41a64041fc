"""What a framework sent and received, call by call."""

import json
from dataclasses import dataclass
from itertools import pairwise, takewhile, zip_longest
from operator import eq

from .._internal.json_types import Json
from ..errors import CourseError
from ..runs.log import Exchange, text_of
from ..runs.run import Run
from ..runs.tokens import TokenSplit, split_tokens
from .timeline import describe_sources
from .view import View, format_count, format_tokens, render_view, truncate_text

MAX_CHARACTERS = 50_000  # of one request or reply, which is more than the embedded model's whole context
SPLIT_NOTE = "Totals are the model server's; their split is estimated from the length of each part."


@dataclass(frozen=True)
class CallDescription:
    tokens: TokenSplit
    summary: str
    new_parts: list[tuple[str, str]]  # what the last request did not have, as a label and a text
    reply: str
    request_json: str
    reply_json: str


def wire(*runs: Run) -> View:
    """Show each request and reply of a run, and where its tokens went. Pass two runs to see them side by side."""
    if not runs or not all(isinstance(run, Run) for run in runs):
        raise CourseError("wire() takes a run from ask() or `with watch() as run:`, or two: wire(first, second).")
    titles = [run.title or f"Run {number}" for number, run in enumerate(runs, start=1)]
    columns = [_describe_calls(run.exchanges) for run in runs]
    footer = f"{describe_sources(*runs)} {SPLIT_NOTE}"
    lines = []
    for title, calls in zip(titles, columns, strict=True):
        lines += [title, *(f"  Call {number}: {call.summary}" for number, call in enumerate(calls, start=1))]
    html = render_view(
        "wire.html",
        titles=titles,
        totals=[
            f"{format_count(run.model_calls, 'call')}, {format_tokens(run.prompt_tokens)} tokens in" for run in runs
        ],
        rows=list(zip_longest(*columns)),
        max_tokens=max((sum(call.tokens) for calls in columns for call in calls), default=0),
        footer=footer,
    )
    return View("\n".join([*lines, footer]), html)


def _describe_calls(exchanges: list[Exchange]) -> list[CallDescription]:
    requests = pairwise([{"messages": []}, *(exchange.request for exchange in exchanges)])
    return [
        CallDescription(
            tokens,
            _summarize_call(exchange, tokens) + _describe_translations(exchange),
            _list_new_parts(*pair),
            _format_message(exchange.message),
            _format_json(exchange.request),
            _format_json(exchange.reply),
        )
        for exchange, tokens, pair in zip(exchanges, split_tokens(exchanges), requests, strict=True)
    ]


def _summarize_call(exchange: Exchange, tokens: TokenSplit) -> str:
    messages = format_count(len(exchange.request["messages"]), "message")
    if not exchange.prompt_tokens:
        return f"{messages}, tokens not counted"
    parts = f"instructions {tokens.instructions:,}, tool schemas {tokens.tool_schemas:,}, history {tokens.history:,}"
    return (
        f"{messages}, {exchange.prompt_tokens:,} tokens in ({parts}), {format_tokens(exchange.completion_tokens)} out"
    )


def _describe_translations(exchange: Exchange) -> str:
    return f". Translated for the provider: {'; '.join(exchange.translations)}" if exchange.translations else ""


def _list_new_parts(previous_request: Json, request: Json) -> list[tuple[str, str]]:
    repeated_count = sum(takewhile(bool, map(eq, previous_request["messages"], request["messages"], strict=False)))
    parts = [("again", format_count(repeated_count, "earlier message"))] if repeated_count else []
    if request.get("tools") != previous_request.get("tools"):
        parts.append(("tools", ", ".join(tool["function"]["name"] for tool in request.get("tools") or []) or "none"))
    return parts + [
        (message.get("role", ""), _format_message(message)) for message in request["messages"][repeated_count:]
    ]


def _format_message(message: Json) -> str:
    calls = [
        f"{call['function']['name']}({call['function'].get('arguments')})" for call in message.get("tool_calls") or []
    ]
    return truncate_text("\n".join([text_of(message), *calls]).strip(), MAX_CHARACTERS)


def _format_json(body: Json) -> str:
    return truncate_text(json.dumps(body, indent=1, ensure_ascii=False), MAX_CHARACTERS)
