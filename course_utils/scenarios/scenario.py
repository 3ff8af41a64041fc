"""The `Scenario` class, which the built-in scenarios and a user's own share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import cycle, islice
from random import Random
from typing import Any, get_args

from .._internal.concurrency import resolve_awaitable
from .._internal.user_errors import locate_user_errors
from ..errors import CourseError
from ..frameworks.base import AgentConfig
from ..runs.reporting import Tool, get_tool_name
from ..runs.run import Run
from .scorers import find_answer_problems, find_call_problems
from .task import FailureKind, Grade, Problem, Task
from .validation import validate_call, validate_task, validate_tools

MAX_TASK_COUNT = 1000
MAX_DRAWS_PER_TASK = 20
Scorer = Callable[[Task, Run], Iterable[str | Problem] | None]


@dataclass(frozen=True, eq=False)
class Scenario:
    """An agent's instructions and tools, and the tasks that test it.

    Args:
        name: The scenario's name in reports.
        instructions: The system prompt.
        tools: Plain functions, sync or async, with type hints and a docstring.
        dataset: A list of tasks, or a function that generates one from a `random.Random`.
        setup: Resets the tools' state before each run. Such runs are made one at a time.
        scorers: Functions of `(task, run)` that yield a description of each problem that they find.
        default_task: What `ask` runs with no question, in place of the dataset's first task.
    """

    name: str
    instructions: str
    tools: Sequence[Tool]
    dataset: Sequence[Task] | Callable[[Random], Task] = ()
    _: KW_ONLY
    setup: Callable[[], object] | None = None
    scorers: Sequence[Scorer] = ()
    default_task: Task | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.strip() and isinstance(self.instructions, str)):
            raise CourseError(f"name and instructions must be text, got {self.name!r} and {self.instructions!r:.80}.")
        validate_tools(self.tools)
        if not (isinstance(self.scorers, list | tuple) and all(map(callable, self.scorers))):
            raise CourseError(f"scorers must be a list of functions, got {self.scorers!r}.")
        for scorer in self.scorers:
            validate_call(scorer, "A scorer", "task", "run")
        if self.setup is not None:
            validate_call(self.setup, "setup")
        if callable(self.dataset):
            validate_call(self.dataset, "dataset", "rng")
        elif not isinstance(self.dataset, list | tuple):
            raise CourseError(
                f"dataset must be a list of tasks, or a function that returns one, got {self.dataset!r:.80}."
            )
        for task in [self.dataset(Random(0))] if callable(self.dataset) else self.dataset:
            validate_task(task, self._tools_by_name)
        if self.default_task is not None:
            validate_task(self.default_task, self._tools_by_name)

    @property
    def _tools_by_name(self) -> dict[str, Tool]:
        return {get_tool_name(tool): tool for tool in self.tools}

    @property
    def brief(self) -> AgentConfig:
        return AgentConfig(self.instructions, tuple(self.tools))

    @property
    def lesson_task(self) -> Task:
        return self.default_task or self.tasks(1)[0]

    def tasks(self, count: int | None = None, seed: int = 0) -> list[Task]:
        """Return the first `count` tasks of a list, by default all; or generate `count`, by default one.

        A generated question is repeated only when the generator has no new ones.
        """
        if count is not None and not 1 <= count <= MAX_TASK_COUNT:
            raise CourseError(f"tasks must be from 1 to {MAX_TASK_COUNT:,}, got {count:,}.")
        if not self.dataset:
            raise CourseError(f"The scenario {self.name!r} has no tasks. Add one to its dataset.")
        if not callable(self.dataset):
            return list(self.dataset[:count])
        count, rng, distinct_tasks = count or 1, Random(seed), dict[str, Task]()
        for _ in range(MAX_DRAWS_PER_TASK * count):
            with locate_user_errors("generate a task"):
                task = validate_task(self.dataset(rng), self._tools_by_name)
            distinct_tasks.setdefault(repr(task.questions), task)
            if len(distinct_tasks) == count:
                break
        return list(islice(cycle(distinct_tasks.values()), count))

    def run_setup(self) -> None:
        if self.setup:
            with locate_user_errors("run the scenario's setup"):
                resolve_awaitable(self.setup())

    def grade(self, run: Run, task: Task | None = None) -> Grade:
        """Grade a run's tool calls and answer against `task`, by default `lesson_task`."""
        if run.error:
            return Grade((run.error,), "hit a limit" if run.status == "stopped" else "error")
        task = task or self.lesson_task
        problems = [*find_call_problems(task, run, self._tools_by_name), *find_answer_problems(task, run)]
        for scorer in self.scorers:
            with locate_user_errors("run a scorer"):
                problems += _collect_problems(resolve_awaitable(scorer(task, run)))
        if not problems:
            return Grade()
        first_kind = min((problem.kind for problem in problems), key=get_args(FailureKind).index)
        return Grade(tuple(problem.message for problem in problems), first_kind)


def _collect_problems(result: Any) -> list[Problem]:
    """A scorer may yield its problems, or return a list, one problem or None."""
    items = (
        [] if result is None else [result] if isinstance(result, str) or not isinstance(result, Iterable) else result
    )
    problems = [Problem(item, "wrong answer") if isinstance(item, str) else item for item in items if item != ""]
    for problem in problems:
        if not isinstance(problem, Problem):  # True could mean either "passed" or "found a problem"
            raise CourseError(f"A scorer must yield a text for each problem, and nothing for a pass, got {problem!r}.")
    return problems
