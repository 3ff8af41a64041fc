"""Rejects a scenario that could not run, or whose tasks could never pass, before any model is called."""

import inspect
import re
from annotationlib import Format
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import CourseError
from ..runs.reading import FINAL_ANSWER
from ..runs.reporting import Tool, get_tool_name, reported
from .task import Task

TOOL_NAME_PATTERN = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")  # what providers and a code agent both accept


def validate_tools(tools: Sequence[Tool]) -> None:
    if not isinstance(tools, list | tuple):
        raise CourseError(f"tools must be a list of functions, got {tools!r}.")
    for tool in tools:
        if not callable(tool) or inspect.isclass(tool) or (hasattr(tool, "name") and not inspect.isroutine(tool)):
            raise CourseError(f"A tool must be a plain function, with no framework's decorator, got {tool!r:.80}.")
        _validate_tool(reported(tool))  # as a framework will see it
    for name, count in Counter(map(get_tool_name, tools)).items():
        if count > 1:
            raise CourseError(f"{count} tools are named {name}. Give each a name of its own.")


def validate_call(function: Any, label: str, *parameter_names: str) -> None:
    try:
        inspect.signature(function, annotation_format=Format.STRING).bind(*parameter_names)
    except TypeError:
        raise CourseError(f"{label} must be a function of ({', '.join(parameter_names)}), got {function!r}.") from None


def validate_task(task: object, tools: Mapping[str, Tool]) -> Task:
    if not isinstance(task, Task):
        raise CourseError(f"Each task in dataset or default_task must be a Task, got {task!r:.80}.")
    for name in [*(call.tool for call in task.expected_calls), *task.forbidden_tools]:
        if name not in tools:
            raise CourseError(f"The task {task.question!r} names the tool {name!r}. The tools are: {', '.join(tools)}.")
    for call in task.expected_calls:
        parameters = inspect.signature(tools[call.tool]).parameters
        if unknown_names := call.arguments.keys() - parameters.keys():
            raise CourseError(
                f"{call} has the argument {min(unknown_names)!r}. The parameters are: {', '.join(parameters)}."
            )
        if call.tool in task.forbidden_tools:
            raise CourseError(f"The task {task.question!r} both expects and forbids {call.tool}.")
    return task


def _validate_tool(tool: Tool) -> None:
    name = tool.__name__
    if not TOOL_NAME_PATTERN.fullmatch(name) or name == FINAL_ANSWER:
        raise CourseError(f"A tool cannot be named {name!r}. Define it with def, and use ASCII letters, digits and _.")
    if not (tool.__doc__ or "").strip():
        raise CourseError(f"The tool {name} has no docstring. The model reads it to decide when to call the tool.")
    for parameter in inspect.signature(tool).parameters.values():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise CourseError(
                f"The tool {name} has the parameter {parameter}, but a model passes arguments only by name."
            )
        if parameter.annotation is parameter.empty:
            raise CourseError(
                f"The parameter {parameter.name} of the tool {name} has no type hint, which its schema needs."
            )
