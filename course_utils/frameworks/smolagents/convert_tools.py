"""Converts plain functions to smolagents tools, whose `tool` requires an `Args:` section and a return type."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any, get_type_hints

from smolagents import Tool, tool
from smolagents.tools import TypeHintParsingException


def convert_tools(functions: Iterable[Callable[..., Any]]) -> list[Tool]:
    return [_convert_tool(function) for function in functions]


def _convert_tool(function: Callable[..., Any]) -> Tool:
    try:
        return tool(_wrap_function(function, get_type_hints(function).get("return", Any)))
    except TypeHintParsingException:  # it cannot parse a return type such as set[str]
        return tool(_wrap_function(function, Any))


def _wrap_function(function: Callable[..., Any], return_type: Any) -> Any:
    """Return a new function, because a bound method's metadata is read-only."""

    def call_function(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    signature = inspect.signature(function)
    summary, _, parameter_docs = (inspect.getdoc(function) or function.__name__).partition("\nArgs:\n")
    # A parameter's name is its default description. The docstring's own entry comes later, and replaces it.
    default_parameter_docs = "".join(f"    {name}: {name}\n" for name in signature.parameters)
    hints = get_type_hints(function) | {"return": return_type}

    wrapper: Any = call_function
    wrapper.__name__, wrapper.__signature__ = function.__name__, signature
    wrapper.__doc__ = f"{summary}\nArgs:\n{default_parameter_docs}{parameter_docs}"
    wrapper.__annotate__ = lambda _format: hints
    return wrapper
