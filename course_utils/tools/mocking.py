"""Helpers for the mock tools, which are pure functions of their input, and all of their data is fictional."""

import warnings
from importlib import import_module
from random import Random
from traceback import walk_stack
from typing import Any

from .._internal.text import normalize_text
from ..runs.registry import get_current_settings, get_tool_call_run
from ..runs.reporting import Tool, copy_tool_metadata, reported

_mocks: dict[Tool, Tool] = {}


def mock_tool[ToolT: Tool](tool: ToolT) -> ToolT:
    """The tool reports its calls, and timelines label its results as fictional."""
    return reported(tool, is_mock=True)


def mock_or_live_tool[ToolT: Tool](tool: ToolT) -> ToolT:
    """A mock tool that, under COURSE_TOOLS=live, delegates to the function of the same name in live/."""
    mock = mock_tool(tool)

    def dispatch_call(*args: Any, **kwargs: Any) -> Any:
        if not _should_use_live_tools():
            return mock(*args, **kwargs)
        module = import_module(f".live.{tool.__module__.rpartition('.')[2]}", __package__)
        return reported(getattr(module, tool.__name__))(*args, **kwargs)

    _mocks[dispatch_call] = mock
    return copy_tool_metadata(mock, dispatch_call)


def get_mock(tool: Tool) -> Tool:
    """Return the mock of a `mock_or_live_tool`, regardless of the settings."""
    return _mocks[tool]


def _should_use_live_tools() -> bool:
    """Scripted replies were written for the mock data, so a scripted run uses the mocks."""
    run = get_tool_call_run()
    if (run and run.active_script) or get_current_settings().tools != "live":
        return False
    if _is_called_by_unsandboxed_code():
        warnings.warn("Unsandboxed code gets mock tools. For live ones, pass executor=SandboxExecutor().", stacklevel=1)
        return False
    return True


def _is_called_by_unsandboxed_code() -> bool:
    """Inspect the stack, so that this also holds for an agent that a learner has built."""
    from ..frameworks.registry import FRAMEWORKS, get_adapter

    modules = {module for name in FRAMEWORKS for module in get_adapter(name).unsandboxed_modules}
    return any(frame.f_globals.get("__name__") in modules for frame, _ in walk_stack(None))


def require_text(name: str, value: object, example: str) -> str:
    """Return the normalized `value`, or raise an error that tells the model what to send."""
    if not isinstance(value, str) or not normalize_text(value):
        raise ValueError(f"{name} must be text such as {example!r}, not {value!r}.")
    return normalize_text(value)


def create_seeded_rng(*inputs: str) -> Random:
    """Return a generator that is seeded by `inputs`, identically on any machine."""
    return Random("/".join(inputs))
