"""Scorers of tool calls. The task's metadata has `read_calls` and `state_changing_tools`."""

from collections.abc import Iterable, Iterator

from course_utils.runs.record import DetailedStepRecord, TurnRecord, serialize_turn
from course_utils.runs.run import Run
from course_utils.scenarios.grading import find_calls
from course_utils.scenarios.task import ExpectedCall, Problem, Task


def find_call_problems(task: Task, run: Run) -> Iterator[Problem]:
    """Read-only calls may be in any order and letter case, and extra ones are allowed."""
    for expected_call in task.metadata["read_calls"]:
        if not find_calls(run, expected_call.tool, **expected_call.arguments):
            yield Problem(f"It did not call {expected_call}.")
    for step in find_unexpected_calls(task, map(serialize_turn, run.turns)):
        yield Problem(f"It made an unexpected state-changing call: {step['tool']}({step['arguments']}).")


def find_unexpected_calls(task: Task, turns: Iterable[TurnRecord]) -> Iterator[DetailedStepRecord]:
    """Each expected call allows one state-changing call, so a repeated call is unexpected.

    A malformed call of an expected tool is not counted: the framework rejected it, and the model may correct it.
    """
    remaining_calls = list(task.expected_calls)
    expected_tools = {expected_call.tool for expected_call in remaining_calls}
    for step in (step for turn in turns for step in turn["steps"]):
        is_rejected = step["tool"] in expected_tools and step["outcome"] != "returned"
        if is_rejected or step["tool"] not in task.metadata["state_changing_tools"]:
            continue
        arguments = step["arguments"] if isinstance(step["arguments"], dict) else {}
        if (actual_call := ExpectedCall(step["tool"], arguments)) in remaining_calls:
            remaining_calls.remove(actual_call)
        else:
            yield step
