"""Several runs in one table: what each answered, and what it cost."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..runs.run import Run
from .timeline import describe_sources
from .view import View, format_count, format_tokens, render_view, truncate_text


@dataclass(frozen=True)
class RunRow:
    new_question: str  # empty if the row above has the same one
    title: str
    outcome: str
    run: Run


def side_by_side(runs: Iterable[Run]) -> View:
    """Show a list of runs, a row each."""
    runs = list(runs)
    rows: list[RunRow] = []
    for number, run in enumerate(runs, start=1):
        question = "" if rows and rows[-1].run.question == run.question else truncate_text(run.question)
        outcome = f"{run.status.title()}: {run.error}" if run.error else run.answer
        rows.append(RunRow(question, run.title or f"Run {number}", truncate_text(outcome), run))
    max_tokens = max((run.prompt_tokens or 0 for run in runs), default=0)
    return View(
        text="\n".join([*map(_format_row, rows), describe_sources(*runs)]),
        html=render_view("side_by_side.html", rows=rows, max_tokens=max_tokens, source_note=describe_sources(*runs)),
    )


def _format_row(row: RunRow) -> str:
    calls = f"{format_count(row.run.model_calls, 'model call')}, {format_count(len(row.run.steps), 'tool call')}"
    cost = f"{calls}, {format_tokens(row.run.prompt_tokens)} tokens in, {row.run.source or 'no reply'}"
    return f"{row.new_question}\n  {row.title}: {cost}\n    {row.outcome}".removeprefix("\n")
