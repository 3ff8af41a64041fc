"""The scorers that every scenario has. They check what its `Task` declares."""

import inspect
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from .._internal.json_types import to_jsonable
from ..runs.log import Step
from ..runs.reporting import Tool
from ..runs.run import Run
from .matching import contains_text, equals_text, tokenize_text
from .task import ExpectedCall, Problem, Task

RESULT_LINE_PATTERN = re.compile(r"[\W_]*result[*_`\s]*:(.*)", re.IGNORECASE)


def find_call_problems(task: Task, run: Run, tools: Mapping[str, Tool]) -> Iterator[Problem]:
    steps = run.steps
    for tool in dict.fromkeys(step.tool for step in steps if step.tool in task.forbidden_tools):
        yield Problem(f"It called {tool}, which is forbidden.")
    executed_steps, start_index = list(filter(_was_executed, steps)), 0
    for expected in task.expected_calls:
        indexes = [index for index, step in enumerate(executed_steps) if _is_matching_call(step, expected, tools)]
        if later_indexes := [index for index in indexes if index >= start_index]:
            start_index = later_indexes[0] + 1
        else:
            yield Problem(f"It did not call {expected}{' at the expected point in the order' * bool(indexes)}.")


def find_answer_problems(task: Task, run: Run) -> Iterator[Problem]:
    for text in task.expected_text:
        if not contains_text(run.answer, text):
            yield Problem(f"The answer does not contain {text!r}.", "wrong answer")
    if task.expected_result is None or equals_text(run.answer, task.expected_result):
        return
    last_line = next(filter(tokenize_text, reversed(run.answer.splitlines())), "")
    if not (match := RESULT_LINE_PATTERN.fullmatch(last_line)):
        yield Problem("The answer's last line is not `Result: <value>`.", "wrong format")
    elif not equals_text(match[1], task.expected_result):
        yield Problem(f"The result is {match[1].strip()!r}, not {task.expected_result!r}.", "wrong answer")


def _was_executed(step: Step) -> bool:
    """A tool that raises was still called. An error that is known only from the wire is the framework's rejection."""
    return step.outcome in ("returned", "relayed") or (step.outcome == "raised" and step.reported_in is None)


def _is_matching_call(step: Step, expected: ExpectedCall, tools: Mapping[str, Tool]) -> bool:
    if step.tool != expected.tool or not isinstance(step.arguments, dict):
        return False
    # Some frameworks pass a parameter's default, and others leave it out.
    parameters = inspect.signature(tools[step.tool], eval_str=True).parameters if step.tool in tools else {}
    arguments = {name: parameter.default for name, parameter in parameters.items()} | step.arguments
    return all(
        name in parameters and _is_equal(arguments[name], value, parameters[name].annotation)
        for name, value in expected.arguments.items()
    )


def _is_equal(actual: Any, expected: Any, annotation: Any) -> bool:
    """Compare as the parameter's type, because only some frameworks convert a date or fill in a model's defaults."""
    from pydantic import PydanticUserError, TypeAdapter, ValidationError

    values = [to_jsonable(actual), to_jsonable(expected)]
    if isinstance(actual, bool) != isinstance(expected, bool):
        return False
    if values[0] != values[1]:
        with suppress(ValidationError, PydanticUserError):
            values = [TypeAdapter(annotation).validate_python(value) for value in values]
    return bool(values[0] == values[1])
