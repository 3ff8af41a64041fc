"""The one evaluation runner: it runs and grades tasks, for comparisons, report cards and the model's evaluation."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from threading import Event
from typing import NamedTuple

from .._internal.concurrency import run_in_thread
from ..errors import BlockedRequestError, BudgetSpent, CourseError, ModelServerError, RequestRejectedError
from ..frameworks.runner import run_agent
from ..runs.record import serialize_turn
from ..runs.registry import watch
from ..runs.run import DEFAULT_BUDGET, Run
from ..scenarios.scenario import Scenario
from ..scenarios.task import Grade, Task
from ..settings import Settings
from .pricing import compute_cost_usd
from .results import Trial

SCORER_BUDGET = 50
AMBIGUOUS_ERRORS = ModelServerError | BlockedRequestError  # caused by the provider, or by one request
AGENT_ERRORS = BudgetSpent | RequestRejectedError | AMBIGUOUS_ERRORS  # any other CourseError is not a score
PROBE_TOOL = {"name": "get_time", "description": "Get the time.", "parameters": {"type": "object", "properties": {}}}


@dataclass(frozen=True)
class TrialSpec:
    scenario: Scenario
    framework: str
    number: int
    task: Task
    settings: Settings
    lean: bool = False
    budget: int = DEFAULT_BUDGET  # for each turn
    repeat: int = 0
    model: str = ""  # its label, if the comparison has several
    judge_settings: Settings | None = None


class Evaluation(NamedTuple):
    run: Run
    grade: Grade
    scorer_run: Run  # the model calls that the scorers made


def evaluate_task(
    scenario: Scenario, task: Task, run_task: Callable[[], Run], judge_settings: Settings | None = None
) -> Evaluation:
    """Run and grade one task. An infrastructure error, such as an invalid key, is raised and not scored."""
    for _ in range(2):  # a server error that happens twice on a healthy server is caused by this agent's request
        scenario.run_setup()
        run = run_task()
        if not _has_server_error(run):
            break
        _raise_if_probe_fails(run)
    if isinstance(run.failure, RequestRejectedError) and run.failure.body:  # a spending cap rejects every request
        _raise_if_probe_fails(
            run, **({"tools": [{"type": "function", "function": PROBE_TOOL}]} if scenario.tools else {})
        )
    if isinstance(run.failure, CourseError) and not isinstance(run.failure, AGENT_ERRORS):
        raise run.failure
    with watch(private=True, budget=SCORER_BUDGET, settings=judge_settings) as scorer_run:
        return Evaluation(run, scenario.grade(run, task), scorer_run)


def _has_server_error(run: Run) -> bool:
    return isinstance(run.failure, AMBIGUOUS_ERRORS) or any(
        item.finish_reason == "error" for item in run.exchanges[-1:]
    )


def _raise_if_probe_fails(failed_run: Run, **options: object) -> None:
    from ..llm.client import request_completion

    with watch(private=True, settings=failed_run.settings) as probe_run:
        request_completion([{"role": "user", "content": "Reply with the word OK."}], **options)
    if _has_server_error(probe_run):
        raise ModelServerError(f"{probe_run.settings.model} is unavailable. {probe_run.error}")


def run_trials(specs: Iterable[TrialSpec], jobs: int) -> Generator[Trial]:
    """Yield trials as they finish. When the generator is closed or raises, the runs in progress are stopped."""
    pending_specs, running_futures, stop_signal = iter(specs), set[Future[Trial]](), Event()
    try:
        while True:
            for spec in islice(pending_specs, jobs - len(running_futures)):
                running_futures.add(run_in_thread(partial(_run_trial, spec, stop_signal)))
            if not running_futures:
                return
            # The timeout lets Ctrl+C end the wait. Results are yielded before an error is raised.
            completed_futures, running_futures = wait(running_futures, timeout=1, return_when=FIRST_COMPLETED)
            for future in sorted(completed_futures, key=lambda future: future.exception() is not None):
                yield future.result()
    finally:
        stop_signal.set()


def _run_trial(spec: TrialSpec, stop_signal: Event) -> Trial:
    def run_task() -> Run:
        return run_agent(
            replace(spec.scenario.brief, lean=spec.lean),
            spec.task.question,
            spec.framework,
            on_start=lambda run: setattr(run, "stop_signal", stop_signal),
            budget=spec.budget * len(spec.task.questions),
            settings=spec.settings,
        )

    run, grade, scorer_run = evaluate_task(spec.scenario, spec.task, run_task, spec.judge_settings or spec.settings)
    is_timed = run.source == "live" and not spec.settings.class_relay  # the class relay's waits are not known here
    return Trial(
        scenario=spec.scenario.name,
        framework=spec.framework,
        number=spec.number,
        question=run.question,
        failure=grade.kind,
        problems=list(grade.problems),
        run=run.to_record(),
        live_seconds=round(run.seconds - run.wait_seconds, 3) if is_timed else None,
        turns=[] if grade else [serialize_turn(turn) for turn in run.turns],
        repeat=spec.repeat,
        model=spec.model,
        cost_usd=compute_cost_usd(run),
        judge_calls=scorer_run.model_calls,
        judge_cost_usd=compute_cost_usd(scorer_run),
        translations=list(dict.fromkeys(text for exchange in run.exchanges for text in exchange.translations)),
    )
