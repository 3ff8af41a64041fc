"""Logs a tool's calls in the current run. The HTTP exchanges omit those that a code agent makes from Python."""

import copy
import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import is_dataclass
from typing import Any, cast, get_type_hints

from ..errors import CourseError
from .log import Step
from .registry import current_run, get_tool_call_run
from .run import Run

Tool = Callable[..., Any]
ResultCallback = Callable[[Any], object]  # receives a tool's result


def reported[ToolT: Tool](tool: ToolT, *, is_mock: bool = False) -> ToolT:
    """Decorate a tool so that each call, with its arguments and result, appears in the current run."""
    if inspect.isgeneratorfunction(tool) or inspect.isasyncgenfunction(tool):
        raise CourseError(f"{get_tool_name(tool)} is a generator, which no framework iterates. Return a list instead.")

    @contextmanager
    def report_call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[ResultCallback]:
        arguments = _bind_argument_names(wrapper.__signature__, args, kwargs)
        step = Step(wrapper.__name__, _copy_containers(arguments), is_mock=is_mock)
        if run := get_tool_call_run():
            run.add_entry(step)
        try:
            yield lambda result: setattr(step, "result", _copy_containers(result))
            step.outcome = "returned"
        except Exception as error:
            step.result, step.outcome = f"{type(error).__name__}: {error}", "raised"
            raise

    wrapper: Any = _wrap_calls(tool, report_call)
    wrapper.is_reported, wrapper.is_mock = True, is_mock
    return cast(ToolT, wrapper)


def bind_to_run[ToolT: Tool](run: Run, tool: ToolT) -> ToolT:
    """Return the tool, reporting to `run` from whichever thread calls it."""

    @contextmanager
    def enter_run(*_call: Any) -> Iterator[ResultCallback]:
        with current_run.set(run):
            yield lambda result: None

    return _wrap_calls(tool if getattr(tool, "is_reported", False) else reported(tool), enter_run)


def clone_tool[ToolT: Tool](tool: ToolT) -> ToolT:
    """Return a new function that calls `tool`, so that its metadata can be changed."""
    return _wrap_calls(tool, lambda *_call: nullcontext(lambda result: None))


def copy_tool_metadata[ToolT: Tool](tool: ToolT, wrapper: Any) -> ToolT:
    """Give `wrapper` the name, signature and docstring that frameworks read from `tool`."""
    function = _unwrap_tool(tool)
    functools.update_wrapper(wrapper, function)
    del wrapper.__wrapped__  # a framework that follows it to the source would warn about the decorator
    wrapper.__name__ = get_tool_name(tool)
    signature = inspect.signature(tool, eval_str=True)
    bound_names = getattr(tool, "keywords", {})  # a partial's own arguments are not for the model to choose
    parameters = {name: parameter for name, parameter in signature.parameters.items() if name not in bound_names}
    wrapper.__signature__ = signature.replace(parameters=list(parameters.values()))
    hints = get_type_hints(function, include_extras=True)
    hints = {name: hint for name, hint in hints.items() if name in parameters or name == "return"}
    wrapper.__annotate__ = lambda _format: dict(hints)  # functools.wraps copies this, and not __annotations__
    wrapper.__doc__ = inspect.getdoc(function)
    return cast(ToolT, wrapper)


def get_tool_name(tool: Tool) -> str:
    return str(getattr(tool, "__name__", None) or _unwrap_tool(tool).__name__)


def _unwrap_tool(tool: Tool) -> Tool:
    if isinstance(tool, functools.partial):
        return _unwrap_tool(tool.func)
    if not hasattr(tool, "__name__"):
        raise CourseError(
            f"A tool must be a function or a method, got a {type(tool).__name__}. "
            "Put @reported directly above the function, under any framework's own decorator."
        )
    return tool


def _bind_argument_names(signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    try:
        return signature.bind_partial(*args).arguments | kwargs
    except TypeError:  # too many arguments: the tool raises that itself, and the step records it
        return {str(index): value for index, value in enumerate(args)} | kwargs


def _wrap_calls[ToolT: Tool](tool: ToolT, context: Callable[..., AbstractContextManager[ResultCallback]]) -> ToolT:
    def call_tool(*args: Any, **kwargs: Any) -> Any:
        with context(args, kwargs) as capture_result:
            capture_result(result := tool(*args, **kwargs))
        return result

    async def call_tool_async(*args: Any, **kwargs: Any) -> Any:
        with context(args, kwargs) as capture_result:
            capture_result(result := await tool(*args, **kwargs))
        return result

    return copy_tool_metadata(tool, call_tool_async if inspect.iscoroutinefunction(tool) else call_tool)


def _copy_containers(value: Any, ancestor_ids: tuple[int, ...] = ()) -> Any:
    """Copy the containers and records in `value`, because the caller may mutate them later."""
    if id(value) in ancestor_ids:
        return "[circular reference]"
    ancestor_ids = (*ancestor_ids, id(value))
    if type(value) in (list, tuple):
        return type(value)(_copy_containers(item, ancestor_ids) for item in value)
    if type(value) is dict:
        return {key: _copy_containers(item, ancestor_ids) for key, item in value.items()}
    if isinstance(value, dict | list | set) or is_dataclass(value) or hasattr(value, "model_dump"):
        with suppress(Exception):  # it may hold a connection or a lock
            return copy.deepcopy(value)
    return value
