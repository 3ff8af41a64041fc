"""A run's log, status and token usage."""

import secrets
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from threading import Event, current_thread, main_thread
from typing import TYPE_CHECKING

from .._internal.json_types import Json
from ..errors import BudgetSpent, CourseError, NonRetryableModelError, RunStopped
from .defects import describe_malformed_call, describe_refusal, describe_token_limit
from .log import Exchange, Step
from .reading import Turn, read_answer, read_question, read_turns
from .record import RunRecord, Status, serialize_step

if TYPE_CHECKING:
    from ..llm.backends import ModelBackend
    from ..llm.cassette import Cassette
    from ..settings import Settings

DEFAULT_BUDGET = 15  # three times what the longest scenario needs, and under every framework's own limit


@dataclass(eq=False, repr=False)
class Run:
    title: str = ""
    budget: int = DEFAULT_BUDGET
    script: Iterator[str | Json] | None = None
    parent: Run | None = None
    explicit_settings: Settings | None = None
    cassette: Cassette | None = None
    is_long_lived: bool = False  # it holds the unrelated calls of a program or of `course serve`
    is_detached: bool = False  # a widget started it, so it belongs to no cell
    is_on_main_thread: bool = field(default_factory=lambda: current_thread() is main_thread())
    log: list[Exchange | Step] = field(default_factory=list)
    token: str = field(default_factory=secrets.token_urlsafe)
    calls_started: int = 0
    stop_signal: Event = field(default_factory=Event)
    wait_seconds: float = 0  # for a provider's rate limit, or for the local model to load
    start_time: float = field(default_factory=time.perf_counter)
    end_time: float | None = None
    _question: str | None = None
    _answer: str | None = None
    _model_error: CourseError | None = None  # of the latest model call
    _exception: BaseException | None = None  # that ended the `with` block

    @cached_property
    def settings(self) -> Settings:
        """Read once, so that a later change of a setting cannot affect a run in progress."""
        from ..settings import load_settings  # pydantic is too slow to import for `course --help`

        return self.explicit_settings or (self.parent.settings if self.parent else load_settings())

    @cached_property
    def backend(self) -> ModelBackend:
        from ..llm.backends import create_backend

        return create_backend(self.settings)

    @property
    def lineage(self) -> list[Run]:
        """This run and its ancestors. A call made here is logged in, and counted against, each of them."""
        return [self, *(self.parent.lineage if self.parent else [])]

    @property
    def active_script(self) -> Iterator[str | Json] | None:
        return next((run.script for run in self.lineage if run.script is not None), None)

    @property
    def active_cassette(self) -> Cassette | None:
        return next((run.cassette for run in self.lineage if run.cassette), None)

    def begin_model_call(self) -> None:
        """Count a call against the budget, or raise the reason why none may be made."""
        if isinstance(self._model_error, NonRetryableModelError) and not self.is_long_lived:
            raise self._model_error  # some clients retry after any error
        self.raise_if_stopped()
        for run in self.lineage:
            if run.calls_started >= run.budget:
                run._model_error = BudgetSpent(
                    f"The budget of {run.budget} model calls is spent. If the agent is not stuck in a loop, allow "
                    "more with budget= in watch() or ask(), or with --budget on the command line."
                )
                raise run._model_error
        for run in self.lineage:
            run.calls_started += 1

    def end_model_call(self, error: CourseError | None) -> None:
        """Keep the relay's error, which frameworks wrap or suppress. A successful retry clears it."""
        if error or not isinstance(self._model_error, RunStopped):
            self._model_error = error
        if error and (cassette := self.active_cassette):
            cassette.model_error = cassette.model_error or error

    def finish(self, exception: BaseException | None = None) -> None:
        is_wrapper = isinstance(exception, Exception) and not isinstance(exception, CourseError)
        self._exception = self._model_error if is_wrapper and self._model_error else exception
        self.end_time = time.perf_counter()

    def stop(self) -> None:
        """Cancel the model call in progress and reject any more. It may be called from any thread."""
        self.stop_signal.set()

    @property
    def is_stopping(self) -> bool:
        return any(run.stop_signal.is_set() for run in self.lineage)

    def raise_if_stopped(self) -> None:
        if self.is_stopping:
            raise RunStopped("You stopped the run.")

    def add_entry(self, entry: Exchange | Step) -> None:
        for run in self.lineage:
            run.log.append(entry)

    @property
    def exchanges(self) -> list[Exchange]:
        return [entry for entry in self.log if isinstance(entry, Exchange)]

    @property
    def turns(self) -> list[Turn]:
        return read_turns(self.log)

    @property
    def steps(self) -> list[Step]:
        return [step for turn in self.turns for step in turn.steps]

    @property
    def question(self) -> str:
        if self._question is not None:
            return self._question
        return read_question(self.exchanges[0]) if self.exchanges else ""

    @question.setter
    def question(self, text: str) -> None:
        self._question = text

    @property
    def answer(self) -> str:
        """Read from the last reply, unless it was set to what the agent returned."""
        if self.failure or self._reply_defect:
            return ""
        if self._answer is not None:
            return self._answer
        return read_answer(self.exchanges[-1]).strip() if self.exchanges else ""

    @answer.setter
    def answer(self, value: object) -> None:
        self._answer = "" if value is None else str(value).strip()

    @property
    def failure(self) -> BaseException | None:
        return self._exception or self._model_error

    @property
    def has_failed(self) -> bool:
        """Unlike `error`, it accepts a block that ends on a tool call and sets no answer."""
        if self._answer is not None:
            return bool(self.error)
        return bool(self.failure) or any(map(describe_refusal, self.exchanges[-1:]))

    @property
    def status(self) -> Status:
        if isinstance(self.failure, RunStopped) or self._token_limit_message:
            return "stopped"
        return "answered" if self.answer else "failed"

    @property
    def error(self) -> str | None:
        if isinstance(self.failure, BudgetSpent):
            return f"{self._token_limit_message} {self.failure}".strip()
        if isinstance(self.failure, CourseError):
            return str(self.failure)
        if self._token_limit_message or self.answer:
            return self._token_limit_message or None
        if self.failure:
            return f"{self._reply_defect} {type(self.failure).__name__}: {self.failure}".strip()
        return self._reply_defect or "The agent ended without an answer."

    @property
    def _reply_defect(self) -> str:
        exchanges = self.exchanges
        return describe_refusal(exchanges[-1]) or describe_malformed_call(exchanges[-1]) if exchanges else ""

    @property
    def _token_limit_message(self) -> str:
        return describe_token_limit(self.exchanges[-1]) if self.exchanges else ""

    @property
    def model_calls(self) -> int:
        return len(self.exchanges)

    @property
    def prompt_tokens(self) -> int | None:
        return _sum_known_counts(exchange.prompt_tokens for exchange in self.exchanges)

    @property
    def completion_tokens(self) -> int | None:
        return _sum_known_counts(exchange.completion_tokens for exchange in self.exchanges)

    @property
    def seconds(self) -> float:
        return (self.end_time or time.perf_counter()) - self.start_time

    @property
    def source(self) -> str | None:
        """recorded, live, scripted or mixed; None if there was no reply."""
        sources = {exchange.source for exchange in self.exchanges}
        return "mixed" if len(sources) > 1 else next(iter(sources), None)

    def to_record(self) -> RunRecord:
        return RunRecord(
            status=self.status,
            answer=self.answer,
            error=self.error,
            steps=[serialize_step(step) for step in self.steps],
            model_calls=self.model_calls,
            prompt_tokens=self.prompt_tokens,
            completion_tokens=self.completion_tokens,
            seconds=round(self.seconds, 3),
            source=self.source,
        )

    def __repr__(self) -> str:
        return f"<Run {self.status}: {self.answer or self.error}>"


def _sum_known_counts(counts: Iterable[int | None]) -> int | None:
    counts = list(counts)
    return None if None in counts else sum(filter(None, counts))
