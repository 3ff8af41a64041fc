"""A run's timeline. It is rendered from the run's log only, so it is the same for every framework."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from textwrap import indent
from typing import Any, Literal

from ..errors import CourseError
from ..runs.log import Exchange, Step, text_of
from ..runs.reading import Turn, read_answer
from ..runs.record import RunRecord
from ..runs.run import Run
from .view import View, format_count, render_view, truncate_text

LABEL_WIDTH = 10


@dataclass(frozen=True)
class CallText:
    tool: str
    arguments: str


@dataclass(frozen=True)
class TimelineRow:
    kind: Literal["model", "tool", "message"]
    colour: str
    label: str
    text: str
    calls: list[CallText] = field(default_factory=list)
    note: str = ""  # for a model call that has neither text nor tool calls to show
    cost: str = ""
    prompt_tokens: int = 0
    agent: str = ""
    reasoning: str = ""


def timeline(run: Run, *other_runs: Run) -> View:
    """Show a run: the question, each model call, each tool call with its result, the answer and the tokens.

    Several runs are shown in columns if the width allows.
    """
    views = [_render_run(item, is_narrow=bool(other_runs)) for item in (run, *other_runs)]
    return (
        View("\n\n".join(view.text for view in views), render_view("columns.html", views=views))
        if other_runs
        else views[0]
    )


def _render_run(run: Run, is_narrow: bool) -> View:
    if not isinstance(run, Run):
        raise CourseError(f"timeline() takes a run from ask() or `with watch() as run:`, not a {type(run).__name__}.")
    return render_timeline(
        run.title or "Timeline", run.question, run.to_record(), run.turns, run.end_time is None, is_narrow
    )


def render_timeline(
    title: str, question: str, record: RunRecord, turns: list[Turn], is_running: bool = False, is_narrow: bool = False
) -> View:
    rows, source_note = list(_create_rows(question, record, turns, is_running)), _describe_turn_sources(turns)
    totals = f"{format_count(record['model_calls'], 'model call')}, {format_count(len(record['steps']), 'tool call')}"
    if record["prompt_tokens"]:
        totals += f", {record['prompt_tokens']:,} tokens in, {record['completion_tokens'] or 0:,} out"
    elif record["prompt_tokens"] is None:
        totals += ", tokens unknown"
    max_tokens = max((row.prompt_tokens for row in rows), default=0)
    return View(
        text="\n".join([f"{title}: {totals}", *map(_format_row, rows), source_note]).rstrip(),
        html=render_view(
            "timeline.html",
            title=title,
            totals=totals,
            rows=rows,
            max_tokens=max_tokens,
            source_note=source_note,
            is_narrow=is_narrow,
        ),
    )


def describe_sources(*runs: Run) -> str:
    """Return where the replies and the tools' data came from."""
    return _describe_turn_sources([turn for run in runs for turn in run.turns])


def _describe_turn_sources(turns: list[Turn]) -> str:
    templates_by_source = {
        "recorded": "Recorded replies of the {} model.",
        "live": "Live replies of the {} model.",
        "stored": "Stored replies, from a live run of the {} model.",
        "scripted": "Scripted replies: no model wrote them.",
    }
    exchanges = [turn.exchange for turn in turns if turn.exchange]
    labels = dict.fromkeys(templates_by_source[exchange.source].format(exchange.model) for exchange in exchanges)
    is_mock = any(step.is_mock for turn in turns for step in turn.steps)
    return " ".join([*labels, *(["Mock tools: their data is fictional."] if is_mock else [])])


def _create_rows(question: str, record: RunRecord, turns: list[Turn], is_running: bool) -> Iterator[TimelineRow]:
    if question:
        yield TimelineRow("message", "question", "Question", truncate_text(question))
    call_number = 0
    delegated_steps: list[Step] = []
    for turn, next_turn in zip_longest(turns, turns[1:]):
        requested_steps = [step for step in turn.steps if step.requested_in]
        if turn.exchange:
            call_number += 1
            yield from (
                _create_tool_row(step, is_named=True) for step in delegated_steps if step.reported_in is turn.exchange
            )
            yield _create_model_row(
                call_number, turn.exchange, turn, is_final=turn is turns[-1] and record["status"] == "answered"
            )
        for step in turn.steps:
            if step.reported_in and step.reported_in is not next_turn.exchange:
                delegated_steps.append(step)  # the tool was another agent, whose own calls come first
                continue
            # A single call is shown directly above its result. Otherwise the result's row repeats the call.
            yield _create_tool_row(step, is_named=len(turn.steps) > 1 or not requested_steps)
    if is_running:
        yield TimelineRow("message", "question", "Working", "")
    elif record["status"] == "answered":
        yield TimelineRow("message", "model", "Answer", truncate_text(record["answer"]))
    else:
        yield TimelineRow("message", "bad", record["status"].title(), truncate_text(record["error"] or ""))


def _create_model_row(number: int, exchange: Exchange, turn: Turn, is_final: bool) -> TimelineRow:
    text = text_of(exchange.message).strip()
    if is_final and text == read_answer(exchange).strip() and "<code>" not in text:
        text = ""  # the answer has its own row
    return TimelineRow(
        "model",
        "model",
        f"Model {number}",
        truncate_text(text),
        [_format_call(step) for step in turn.steps if step.requested_in],
        note="writes the answer" if is_final or read_answer(exchange) else "sends an empty reply",
        cost=_format_tokens(exchange) + exchange.source,
        prompt_tokens=exchange.prompt_tokens or 0,
        agent=exchange.agent,
        reasoning=truncate_text(exchange.reasoning.strip()),
    )


def _format_tokens(exchange: Exchange) -> str:
    if not exchange.prompt_tokens:
        return ""
    is_cached = exchange.cached_tokens and exchange.source != "recorded"  # a replay uses no prompt cache
    cached_suffix = f" ({exchange.cached_tokens:,} cached)" if is_cached else ""
    reasoning = f" ({exchange.reasoning_tokens:,} reasoning)" if exchange.reasoning_tokens else ""
    return f"{exchange.prompt_tokens:,} in{cached_suffix}, {exchange.completion_tokens or 0:,} out{reasoning}, "


def _create_tool_row(step: Step, is_named: bool) -> TimelineRow:
    result = "(no result was seen)" if step.outcome == "unknown" else truncate_text(_format_result(step.result))
    colour, label = ("bad", "Error") if step.outcome == "raised" else ("tool", "Tool")
    return TimelineRow("tool", colour, label, result, [_format_call(step)] if is_named else [])


def _format_call(step: Step) -> CallText:
    if not isinstance(step.arguments, dict):
        return CallText(step.tool, truncate_text(str(step.arguments)))
    return CallText(
        step.tool, truncate_text(", ".join(f"{name}={_format_json(value)}" for name, value in step.arguments.items()))
    )


def _format_result(result: Any) -> str:
    """A record per line."""
    if isinstance(result, list) and result and all(isinstance(item, dict) for item in result):
        return "\n".join(map(_format_json, result))
    return result if isinstance(result, str) else _format_json(result)


def _format_json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False)
    except TypeError, ValueError:  # a learner's tool may return any object
        return repr(value)


def _format_row(row: TimelineRow) -> str:
    calls = [f"{call.tool}({call.arguments})" for call in row.calls]
    if row.kind == "model":
        lines = [*filter(None, [row.text]), *(f"asks for {call}" for call in calls)] or [row.note]
        lines[-1] += f"  [{row.cost}]"
        lines = [f"(reasoning) {row.reasoning}", *lines] if row.reasoning else lines
        lines[0] = f"{row.agent}: {lines[0]}" if row.agent else lines[0]
    else:
        lines = [*calls, row.text]
    label = f"  {row.label}" if row.kind == "tool" else row.label
    return label.ljust(LABEL_WIDTH) + indent("\n".join(lines), " " * LABEL_WIDTH).lstrip(" ")
