"""The open runs, and the rules that assign each model call and tool call to one of them."""

import secrets
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os import PathLike
from threading import current_thread, main_thread
from typing import TYPE_CHECKING

from .._internal.json_types import Json
from ..errors import CourseError
from .run import DEFAULT_BUDGET, Run

if TYPE_CHECKING:
    from ..settings import Settings

CELL_BUDGET = 40  # one cell may run several agents
BUDGET_RESET_SECONDS = 60  # outside a notebook, this much idle time resets the budget; a looping agent is never idle

PROCESS_TOKEN = secrets.token_urlsafe()
PRIVATE_SUFFIX = ".private"
current_run: ContextVar[Run | None] = ContextVar("current_run", default=None)
is_detached: ContextVar[bool] = ContextVar("is_detached", default=False)  # true in a widget's worker thread
_runs_by_token: dict[str, Run] = {}
_shared_runs: list[Run] = []  # those that are not private


@contextmanager
def watch(
    title: str = "",
    *,
    budget: int = DEFAULT_BUDGET,
    script: Iterable[str | Json] | None = None,
    private: bool = False,
    cassette: str | PathLike[str] | None = None,
    settings: "Settings | None" = None,  # noqa: UP037  # quoted, or Jupyter could not show the signature
) -> Iterator[Run]:
    """Collect the model calls and tool calls made in a `with` block into one run.

    Args:
        title: The heading of the run's timeline.
        budget: The maximum number of model calls in the block.
        script: Replies to play in place of the model. They are labelled as scripted.
        private: Collect only from clients whose `endpoint()` was called inside the block, for concurrent runs.
        cassette: A file that records the block's model calls the first time, and replays them from then on.
        settings: Used in place of the environment's, such as `load_settings(model="ollama:qwen3")`.
    """
    if budget < 1:
        raise CourseError(f"budget must be at least 1, got {budget}.")
    if isinstance(script, str | dict):
        raise CourseError(f"script must be a list of replies, got one {type(script).__name__}. Write script=[...].")
    parent_run = _find_parent_run(private, has_own_replies=script is not None or cassette is not None)
    run = Run(title, budget, None if script is None else iter(script), parent_run, settings)
    run.is_detached = is_detached.get()
    if cassette is not None:
        _attach_cassette(run, cassette)
    if private:
        run.token += PRIVATE_SUFFIX
    else:
        _shared_runs.append(run)
    _runs_by_token[run.token] = run
    try:
        with current_run.set(run):
            yield run
        if run.cassette:
            run.cassette.close(has_succeeded=not run.has_failed)
        run.finish()
    except BaseException as error:
        run.finish(error)
        if run.failure and run.failure is not error:
            raise run.failure from None  # the relay's own error, without the framework's wrapper
        raise
    finally:
        del _runs_by_token[run.token]
        if not private:
            _shared_runs.remove(run)


def _attach_cassette(run: Run, path: str | PathLike[str]) -> None:
    from ..llm.cassette import Cassette
    from ..settings import load_settings

    run.cassette = Cassette(path)
    if run.cassette.is_replaying:  # some clients choose their request options by the model's name
        run.explicit_settings = load_settings(model=run.cassette.content.model, model_options={})
    else:
        run.cassette.begin_recording(run.settings.model, run.settings.replay)


def get_current_run() -> Run | None:
    run = current_run.get()
    return run if run and run.end_time is None else None


def get_current_settings() -> Settings:
    from ..settings import load_settings

    run = get_current_run() if is_detached.get() else get_tool_call_run()
    return run.settings if run else load_settings()


def get_current_token() -> str:
    """A run's token extends the process's token, so a client that was built in one run still works after it."""
    run = get_current_run()
    return f"{PROCESS_TOKEN}.{run.token}" if run else PROCESS_TOKEN


def is_valid_token(token: str) -> bool:
    return secrets.compare_digest(token.partition(".")[0].encode(), PROCESS_TOKEN.encode())


def get_model_call_run(token: str) -> Run:
    owner_run = _runs_by_token.get(token.partition(".")[2])
    if owner_run is None and token.endswith(PRIVATE_SUFFIX):  # an interrupted agent must not use another run's budget
        raise CourseError("The private run that this client belongs to has ended. Call endpoint() again.")
    candidates = [run for run in _filter_innermost_runs(_shared_runs) if owner_run is None or owner_run in run.lineage]
    if len(candidates) == 1:
        return candidates[0]
    if candidates and not owner_run:
        raise CourseError("Several runs are open at once. Call endpoint() inside each `with watch():` block.")
    return owner_run or implicit_runs.get_run()


def get_tool_call_run() -> Run | None:
    """Some frameworks call tools on a thread without the context, so a single open run is the fallback."""
    candidates = _filter_innermost_runs(_shared_runs)
    return get_current_run() or (candidates[0] if len(candidates) == 1 else None)


def _find_parent_run(is_private: bool, has_own_replies: bool) -> Run | None:
    """A worker thread has no context, but the script and the budget of the block that started it must still hold."""
    if get_current_run() or is_detached.get():
        return get_current_run()
    # Shared runs on two worker threads are siblings, so a shared run can only join the main thread's.
    candidates = [run for run in list(_shared_runs) if is_private or run.is_on_main_thread]
    if not (candidates or has_own_replies):  # private runs are independent, except that none may bypass a script
        main_thread_runs = [run for run in list(_runs_by_token.values()) if run.is_on_main_thread]
        candidates = [run for run in main_thread_runs if run.script is not None or run.cassette]
    candidates = _filter_innermost_runs(candidates)
    if current_thread() is main_thread() or not candidates:
        return None
    if len(candidates) > 1:
        raise CourseError(
            "Several runs are open at once. Open each with watch(private=True), on the thread that uses it."
        )
    return candidates[0]


def _filter_innermost_runs(runs: Iterable[Run]) -> list[Run]:
    runs = list(runs)
    ancestors = [ancestor for run in runs for ancestor in run.lineage[1:]]
    return [run for run in runs if run not in ancestors]


class ImplicitRuns:
    """Calls outside any `watch()` share one budget for each notebook cell, or for each burst of calls in a program."""

    def __init__(self) -> None:
        self.budget = CELL_BUDGET
        self._run: Run | None = None
        self._cell_number: int | None = None
        self._last_activity_time = 0.0

    def get_run(self) -> Run:
        from ..settings import load_settings

        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        cell_number = shell.execution_count if shell else None
        is_idle = cell_number is None and time.monotonic() - self._last_activity_time > BUDGET_RESET_SECONDS
        previous_run = None if is_idle or cell_number != self._cell_number else self._run
        settings = load_settings()  # nothing marks the start of such a run, so an edit applies to the next call
        if previous_run and previous_run.settings == settings:
            run = previous_run
        else:
            run = Run(budget=self.budget, explicit_settings=settings, is_long_lived=cell_number is None)
            run.calls_started = previous_run.calls_started if previous_run else 0
        self._run, self._cell_number = run, cell_number
        self.record_activity()
        return run

    def record_activity(self) -> None:
        self._last_activity_time = time.monotonic()


implicit_runs = ImplicitRuns()
