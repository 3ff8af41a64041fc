"""The exercise checks of lesson 01."""

import inspect
from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter

from ..assertions import assert_raises, assert_true, reject_stub, try_call


def check_compute_total(compute_total: Callable[..., Any]) -> str:
    reject_stub(compute_total, 3.5, 2)
    for arguments, total in (((3.5, 2), 7.0), ((3.5, 2, True), 6.0), ((4.25, 1, False), 4.25)):
        case = f"order_total{arguments}"
        actual = try_call(case, str(total), compute_total, *arguments)
        assert_true(isinstance(actual, int | float) and round(actual, 2) == total, case, str(total), actual)
    for cups in (0, -2):
        assert_raises(f"order_total(3.5, {cups})", compute_total, 3.5, cups, match="cups")

    case = "making a schema from your function"
    function: Any = compute_total  # pydantic takes a function, though its type hints do not say so
    schema = try_call(case, "a schema", lambda: TypeAdapter(function).json_schema())
    types = {name: field.get("type") for name, field in schema["properties"].items()}
    expected_types = {"price": "number", "cups": "integer", "own_mug": "boolean"}
    assert_true(types == expected_types, case, f"type hints that give {expected_types}", types)
    description = inspect.getdoc(compute_total) or ""
    assert_true(len(description.split()) >= 4, case, "a docstring that tells the model what it is for", description)
    return "It priced three orders, refused two bad ones, and its schema has a description and all three types."


def check_run_tool_call(run_tool_call: Callable[..., Any]) -> str:
    def count_free_seats(shop: str, outside: bool = False) -> int:
        if shop != "Tin Lark":
            raise ValueError("Unknown shop. Use Tin Lark.")
        return 4 if outside else 17

    def call_tool(name: str, arguments: str) -> Any:
        call = {"id": "call_7", "type": "function", "function": {"name": name, "arguments": arguments}}
        return run_tool_call(call, {"seats_free": count_free_seats})

    reject_stub(call_tool, "seats_free", '{"shop": "Tin Lark"}')
    for name, arguments, substring in (
        ("seats_free", '{"shop": "Tin Lark"}', "17"),
        ("seats_free", '{"outside": true, "shop": "Tin Lark"}', "4"),
        ("seats_free", '{"shop": "Tin Shark"}', "Use Tin Lark"),
        ("seats_free", '{"shop": "Tin', "error"),
        ("free_seats", '{"shop": "Tin Lark"}', "seats_free"),
    ):
        case = f"a call of {name} with the arguments {arguments}, where the only function is seats_free"
        expected = f"a message with the role 'tool', the call's id as tool_call_id, and text content with {substring!r}"
        message = try_call(case, expected, call_tool, name, arguments)
        has_call_id = isinstance(message, dict) and message.get("tool_call_id") == "call_7"
        assert_true(has_call_id and message.get("role") == "tool", case, expected, message)
        assert_true(isinstance(message.get("content"), str), case, expected, message)
        assert_true(substring.lower() in message["content"].lower(), case, expected, message)
    return "It ran two good calls, and turned a failing tool, broken JSON and an unknown name into messages."
