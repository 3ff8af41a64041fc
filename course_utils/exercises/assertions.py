"""Assertions for exercise checks. A failure reports the test `case`, the expected value and the actual value."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .._internal.concurrency import resolve_awaitable
from .._internal.json_types import Json
from ..llm.scripts import call
from ..runs.log import Exchange
from ..runs.registry import watch
from ..runs.reporting import reported
from ..runs.run import Run
from .exercise import CheckFailedError, NotAttemptedError


def try_call(case: str, expected: str, function: Callable[..., Any], *args: Any) -> Any:
    try:
        return resolve_awaitable(function(*args))
    except Exception as error:
        advice = ". Make your function an `async def`, and await the run." * ("no running event loop" in str(error))
        raise CheckFailedError(case, expected, f"{type(error).__name__}: {error}{advice}") from None


def reject_stub(function: Callable[..., Any], *args: Any) -> None:
    """Raise NotAttemptedError if `function` returns None, as a starter does. Later assertions report exceptions."""
    try:
        is_stub = resolve_awaitable(function(*args)) is None
    except Exception:
        return
    if is_stub:
        raise NotAttemptedError


def assert_returns(case: str, expected: Any, function: Callable[..., Any], *args: Any) -> None:
    actual = try_call(case, repr(expected), function, *args)
    is_equal = actual == expected  # comparing a DataFrame or an array is elementwise and gives no bool
    assert_true(not hasattr(is_equal, "__len__") and is_equal, case, repr(expected), actual)


def assert_raises(case: str, function: Callable[..., Any], *args: Any, match: str = "") -> None:
    """Assert a ValueError whose lowercased message contains `match`."""
    expected = "a ValueError" + (f" whose message names {match}" if match else "")
    try:
        actual = resolve_awaitable(function(*args))
    except Exception as error:
        assert_true(isinstance(error, ValueError) and match in str(error).lower(), case, expected, error)
    else:
        raise CheckFailedError(case, expected, repr(actual))


def assert_true(condition: object, case: str, expected: str, actual: Any) -> None:
    if not condition:
        raise CheckFailedError(case, expected, repr(actual))


def assert_documented(tool: Callable[..., Any]) -> None:
    """Validate the type hints and docstring of `tool` with smolagents, which has the strictest parser."""
    from smolagents import tool as smolagents_tool

    case = "making a smolagents tool of your function"
    try_call(case, "type hints, also for the result, and each parameter under Args:", smolagents_tool, reported(tool))


def get_tool_schemas(*exchanges: Exchange) -> dict[str, Json]:
    """Return the tool schemas in the requests of `exchanges`, by tool name."""
    tools = (tool["function"] for exchange in exchanges for tool in exchange.request.get("tools") or [])
    return {tool["name"]: tool for tool in tools}


def get_tool_names(exchange: Exchange) -> list[str]:
    return sorted(get_tool_schemas(exchange))


@contextmanager
def play_script(*calls: Json, answer: str) -> Iterator[Run]:
    """Reply with `calls`, then with `answer`: as a final_answer call if a request has that tool, else as text."""

    def generate_replies() -> Iterator[str | Json]:
        yield from calls
        if final_tool := get_tool_schemas(*run.exchanges).get("final_answer"):
            yield call("final_answer", dict.fromkeys(final_tool["parameters"]["properties"], answer))
        else:
            yield answer

    with watch(script=generate_replies()) as run:
        yield run
