"""Grades a learner's own agent on a scenario's tasks, by default the capstone's."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from .._internal.concurrency import resolve_awaitable
from ..comparison.summary import interval
from ..comparison.trials import evaluate_task
from ..errors import CourseError
from ..runs.registry import watch
from ..runs.run import DEFAULT_BUDGET, Run
from ..scenarios import ScenarioSource, resolve_scenario
from ..scenarios.luggage import SCENARIO
from ..scenarios.task import Task
from .practice import render_notice
from .table import Table, render_tables
from .timeline import describe_sources
from .view import View, format_tokens

DEFAULT_TASK_COUNT = 6


@dataclass(frozen=True, repr=False)
class ReportCard(View):
    passed: int
    runs: list[Run]


def report_card(
    answer: Callable[[str], object], tasks: int | None = None, seed: int = 0, *, scenario: ScenarioSource = SCENARIO
) -> ReportCard:
    """Pass a scenario's tasks to `answer(question)`, which may be async, and grade each run.

    If `tasks` is None, it runs every task of a list, or generates DEFAULT_TASK_COUNT from `seed`.
    A conversation calls `answer` once for each turn.
    """
    if not callable(answer):
        raise CourseError(
            f"answer must be a function, got {answer!r:.80}. Write report_card(answer), with no question."
        )
    scenario = resolve_scenario(scenario)
    dataset = scenario.tasks(DEFAULT_TASK_COUNT if tasks is None and callable(scenario.dataset) else tasks, seed)
    runs, rows, passed_count = [], [], 0
    for task_index, task in enumerate(dataset):
        run, grade, _ = evaluate_task(scenario, task, partial(_run_task, answer, task, f"Task {task_index}"))
        runs.append(run)
        passed_count += grade.passed
        usage_columns = {"Calls": str(run.model_calls), "Tokens in": format_tokens(run.prompt_tokens)}
        rows.append({"Task": str(task_index), "Question": run.question, **usage_columns, "Grade": repr(grade)})
    if not any(run.log or run.answer or run.failure for run in runs):
        view = render_notice("Not attempted yet", "Your function asked no model and returned nothing.", "question")
    else:
        lower_bound, upper_bound = interval(passed_count * len(set(dataset)) / len(dataset), len(set(dataset)))
        interval_text = f"95% interval: {lower_bound:.0%} to {upper_bound:.0%}"
        title = f"Report card: {passed_count} of {len(dataset)} passed ({interval_text})"
        view = render_tables(Table(title, rows, describe_sources(*runs)))
    return ReportCard(view.text, view.html, passed_count, runs)


def _run_task(answer: Callable[[str], object], task: Task, title: str) -> Run:
    # The run stores any exception, and the grade reports it.
    with suppress(Exception), watch(title, budget=DEFAULT_BUDGET * len(task.questions)) as run:
        run.question = "\n".join(task.questions)
        for question in task.questions:
            run.answer = resolve_awaitable(answer(question))
    return run
