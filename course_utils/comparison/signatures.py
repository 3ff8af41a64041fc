"""Measures which tool signatures a framework accepts, by calling one tool of each kind through a scripted reply."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from enum import Enum
from typing import Any

from pydantic import BaseModel

from ..frameworks.base import AgentConfig, FrameworkAdapter
from ..llm.endpoint import endpoint
from ..runs.registry import watch
from ..runs.reporting import reported


class Address(BaseModel):
    city: str


class Size(Enum):
    SMALL = "small"


# The parameter's type, the JSON that the model sends, and the value that the function must receive.
SIGNATURE_CASES: dict[str, tuple[Any, Any, Any]] = {
    "Async": (int, 1, 1),
    "Pydantic model": (Address, {"city": "Oslo"}, Address(city="Oslo")),
    "Date": (date, "2027-01-31", date(2027, 1, 31)),
    "Enum": (Size, "small", Size.SMALL),
    "Optional": (int | None, None, None),
    "List": (list[str], ["a", "b"], ["a", "b"]),
}


def measure_signatures(adapter: FrameworkAdapter) -> dict[str, str]:
    """`yes`: the function received the typed value. `raw JSON`: it received what the model sent. `no`: neither."""
    return {name: _measure_signature(adapter, name == "Async", *case) for name, case in SIGNATURE_CASES.items()}


def _measure_signature(
    adapter: FrameworkAdapter, is_async: bool, type_hint: Any, sent_value: Any, expected_value: Any
) -> str:
    received_values: list[Any] = []
    tool = _create_tool(type_hint, is_async, received_values.append)
    script = [adapter.format_tool_call(tool.__name__, {"value": sent_value}), adapter.format_final_answer("Done.")]
    with suppress(Exception), watch(script=script):
        adapter.run_turn(adapter.create_agent(AgentConfig("Store the value.", [tool]), endpoint()), "Go.")
    if expected_value in received_values:
        return "yes"
    return "raw JSON" if sent_value in received_values else "no"


def _create_tool(type_hint: Any, is_async: bool, store_callback: Callable[[Any], None]) -> Callable[..., Any]:
    def store_value(value: Any) -> str:
        """Store a value.

        Args:
            value: The value to store.
        """
        store_callback(value)
        return "Stored."

    async def store_value_async(value: Any) -> str:
        return store_value(value)

    tool: Any = store_value_async if is_async else store_value
    tool.__doc__, tool.__annotations__ = inspect.getdoc(store_value), {"value": type_hint, "return": str}
    tool.__defaults__ = (None,) if type_hint == int | None else None
    return reported(tool)  # type: ignore[no-any-return]
