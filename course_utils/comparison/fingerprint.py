"""Describes a scenario's code, so that a comparison never resumes with the trials of an earlier version."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from .._internal.user_errors import LIBRARY_PATHS
from ..scenarios.scenario import Scenario


def describe_scenario_code(scenario: Scenario) -> list[object]:
    """Return the instructions, and the tools, the setup and the scorers with the code and data that they refer to."""
    # Data that both the setup and a tool refer to is state, which differs after an interrupted trial.
    setup_ids = {id(value) for value in _get_referenced_globals(scenario.setup) if isinstance(value, dict | list | set)}
    state_ids = {id(value) for tool in scenario.tools for value in _get_referenced_globals(tool)} & setup_ids
    return [scenario.instructions, *_describe_value((*scenario.tools, scenario.setup, *scenario.scorers), state_ids)]


def _describe_value(value: Any, visited_ids: set[int]) -> Iterator[object]:
    if isinstance(value, str | bytes | int | float | None):
        yield value
        return
    if isinstance(value, dict | list | set | type | FunctionType | ModuleType):
        if id(value) in visited_ids:
            return
        visited_ids.add(id(value))
    for part in _list_parts(value):
        yield from _describe_value(part, visited_ids)


def _list_parts(value: Any) -> list[Any]:
    match value:
        case tuple() | list():
            return list(value)
        case set() | frozenset():
            return sorted(value, key=repr)
        case dict():
            return list(value.items())
        case partial():
            return [value.func, value.args, value.keywords]
        case CodeType():
            return [value.co_code, value.co_names, value.co_varnames, value.co_consts]
        case ModuleType():
            return [_read_source(vars(value))]
        case FunctionType():
            closure = [cell.cell_contents for cell in value.__closure__ or ()]
            references = _get_referenced_globals(value)
            if source := _read_source(value.__globals__):  # it has the constants; a start time differs in each process
                references = [item for item in references if not isinstance(item, str | int | float)]
            return [value.__name__, value.__doc__, value.__code__, value.__defaults__, source, *closure, *references]
        case MethodType():
            return [value.__func__, value.__self__]
        case type():
            module_globals = getattr(sys.modules.get(value.__module__), "__dict__", {})
            if value.__module__ in sys.stdlib_module_names or _is_library(module_globals.get("__file__")):
                return []
            methods = [item for item in vars(value).values() if isinstance(item, FunctionType)]
            return [_read_source(module_globals), *value.__bases__, *methods]
    return [type(value)]  # an instance's attributes are state


def _get_referenced_globals(function: Any) -> list[Any]:
    if not isinstance(function, FunctionType) or _is_library(function.__code__.co_filename):
        return []
    return [function.__globals__.get(name) for name in _list_names(function.__code__)]


def _list_names(code: CodeType) -> list[str]:
    nested_names = [name for item in code.co_consts if isinstance(item, CodeType) for name in _list_names(item)]
    return [*code.co_names, *nested_names]


def _is_library(path: str | None) -> bool:
    return (path or "").startswith(LIBRARY_PATHS)


def _read_source(module_globals: dict[str, Any]) -> bytes:
    """A library's version is part of the setup, and a notebook has no file."""
    path = module_globals.get("__file__")
    if path and not _is_library(path):
        with suppress(OSError):
            return Path(path).read_bytes()
    return b""
