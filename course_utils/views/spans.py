"""An MLflow trace as a tree, for reading without leaving the notebook."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import mlflow
from mlflow.entities import Span, Trace

from ..errors import CourseError
from .view import View, format_count, render_view, truncate_text

MAX_CHARACTERS = 300  # of a span's input or output; MLflow's own pages show all of it
# Frameworks wrap a tool's arguments and result under these names.
INPUT_WRAPPERS, OUTPUT_WRAPPERS = ("kwargs", "input"), ("raw_output", "content", "_value")


@dataclass(frozen=True)
class SpanRow:
    depth: int
    name: str
    kind: str
    colour: str
    milliseconds: int
    details: list[str]


def spans(trace: Trace | None = None, *, everything: bool = False) -> View:
    """Show a trace, by default the latest: its model calls, its tools and whatever ran inside them.

    With `everything`, the framework's own steps are shown too.
    """
    if trace is None and (latest_trace_id := mlflow.get_last_active_trace_id()):
        trace = mlflow.get_trace(latest_trace_id)
    if not isinstance(trace, Trace):
        raise CourseError("spans() needs an MLflow trace. Call start_tracing(), run an agent, and then call spans().")
    rows = list(_create_rows(trace.data.spans, everything))
    total = format_count(len(trace.data.spans), "span")
    title = total if len(rows) == len(trace.data.spans) else f"{len(rows)} of {total}"
    lines = [
        "  " * row.depth + line
        for row in rows
        for line in (f"{row.name} ({row.kind}, {row.milliseconds} ms)", *(f"  | {detail}" for detail in row.details))
    ]
    return View("\n".join([title, *lines]), render_view("spans.html", title=title, rows=rows))


def _create_rows(all_spans: list[Span], everything: bool) -> Iterator[SpanRow]:
    children = defaultdict[str | None, list[Span]](list)
    for span in sorted(all_spans, key=lambda span: span.start_time_ns):
        children[span.parent_id].append(span)
    # LlamaIndex wraps each CHAT_MODEL span in LLM ones. BeeAI, Pydantic AI and ADK have only LLM ones.
    model_type = "CHAT_MODEL" if any(span.span_type == "CHAT_MODEL" for span in all_spans) else "LLM"

    def iterate_descendants(parent: str | None, depth: int, is_in_tool: bool) -> Iterator[SpanRow]:
        for span in children[parent]:
            is_model = span.span_type == model_type
            is_tool = is_in_tool or span.span_type == "TOOL" or (parent is None and span.span_type == "UNKNOWN")
            has_failed = span.status.status_code == "ERROR"
            is_shown = everything or parent is None or is_model or is_tool or has_failed
            if is_shown:
                colour = "bad" if has_failed else "model" if is_model else "tool" if is_tool else "question"
                yield _create_row(span, depth, colour, with_values=is_tool and not is_model)
            yield from iterate_descendants(span.span_id, depth + is_shown, is_tool)

    return iterate_descendants(None, 0, False)


def _create_row(span: Span, depth: int, colour: str, with_values: bool) -> SpanRow:
    details = [f"in: {_format_value(span.inputs, INPUT_WRAPPERS)}"] if with_values else []
    if span.status.status_code == "ERROR":
        details.append(f"failed: {truncate_text(span.status.description, MAX_CHARACTERS)}")
    elif with_values:
        details.append(f"out: {_format_value(span.outputs, OUTPUT_WRAPPERS)}")
    # Most frameworks name a tool's span after its class or operation, and keep the tool's own name in an attribute.
    tool_name = span.span_type == "TOOL" and (span.get_attribute("name") or span.get_attribute("gen_ai.tool.name"))
    kind = "function" if span.span_type == "UNKNOWN" else str(span.span_type or "CHAIN")
    milliseconds = ((span.end_time_ns or span.start_time_ns) - span.start_time_ns) // 1_000_000
    return SpanRow(depth, tool_name or span.name, kind, colour, milliseconds, details)


def _format_value(value: Any, wrappers: tuple[str, ...]) -> str:
    if isinstance(value, dict) and (value.keys() & {"options", "tool_call_id", "tool_name", "kwargs", "_value"}):
        value = next((value[name] for name in wrappers if name in value), value)
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict) and value[0].keys() == {"text"}:
        value = value[0]["text"]  # Strands wraps a result in a content block
    return truncate_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), MAX_CHARACTERS)
