"""The exercise checks of lesson 02."""

from collections.abc import Callable
from itertools import repeat
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from ...llm.scripts import call
from ...runs.registry import watch
from ..assertions import assert_raises, assert_returns, assert_true, reject_stub, try_call
from ..exercise import CheckFailedError, NotAttemptedError

SHOPS = [{"name": name, "distance_km": km} for name, km in (("Far", 1.8), ("Near", 0.2), ("Middle", 0.9))]


def _make_reply(text: str = "", **arguments: Any) -> Any:
    name = "coffee_shop_review" if "shop_name" in arguments else "search_coffee_shops"
    return AIMessage(text, tool_calls=[{"name": name, "args": arguments, "id": "1"}] if arguments else [])


def check_bug_fixes(functions: Any) -> str:
    read_result, get_nearest, is_finished = try_call("unpacking your list", "three functions", lambda: [*functions][:3])

    def check_parsing() -> None:
        assert_raises("read_result on the text len('this ran as Python')", read_result, "len('this ran as Python')")
        assert_returns('read_result on {"open": true}', {"open": True}, read_result, '{"open": true}')

    def check_shop_count() -> None:
        assert_returns("nearest(shops, 2)", [SHOPS[1], SHOPS[2]], get_nearest, list(SHOPS), 2)
        assert_returns("nearest(shops, 1)", [SHOPS[1]], get_nearest, list(SHOPS), 1)

    def check_termination() -> None:
        for label, reply, expected in (
            ("text and a tool call", _make_reply("Let me look.", address="1 Elm St"), False),
            ("only a tool call", _make_reply(address="1 Elm St"), False),
            ("only text", _make_reply("Go to Near."), True),
        ):
            assert_returns(f"is_finished on a reply with {label}", expected, lambda arg: bool(is_finished(arg)), reply)

    errors = []
    for run_check in (check_parsing, check_shop_count, check_termination):
        try:
            run_check()
        except CheckFailedError as error:
            errors.append(error)
    if len(errors) == 3 and "eval" in getattr(getattr(read_result, "__code__", None), "co_names", ()):
        raise NotAttemptedError
    if errors:
        raise errors[0]
    return "A result is read as data, nearest gives as many shops as asked, and text beside a call ends nothing."


def check_is_stuck(is_stuck: Callable[[Any], Any]) -> str:
    def check_history(*replies: Any) -> Any:
        result = ToolMessage("[]", tool_call_id="1")
        history: list[Any] = [message for reply in replies for message in (reply.model_copy(deep=True), result)]
        for index, reply in enumerate(history[::2]):
            for tool_call in reply.tool_calls:
                tool_call["id"] = f"call_{index}"
        return is_stuck([HumanMessage("Coffee?"), *history[:-1]])

    search, first, second = (
        _make_reply(address="1 Elm St"),
        _make_reply(shop_name="Near"),
        _make_reply(shop_name="Far"),
    )
    reordered = [_make_reply(address="1 Elm St", n=2), _make_reply(n=2, address="1 Elm St")]
    parallel_calls = first.model_copy(update={"tool_calls": first.tool_calls + search.tool_calls})
    reject_stub(check_history, search, search)
    for label, replies, expected in (
        ("one search", [search], False),
        ("the same search twice, under two call ids", [search, search], True),
        ("reviews of two different shops", [search, first, second], False),
        ("two reviews and then the first again", [search, first, second, first], True),
        ("the same search twice, with its arguments in another order", reordered, True),
        ("a search, then one reply with a new review and that search again", [search, parallel_calls], True),
        ("a search and then an answer", [search, _make_reply("Go to Near.")], False),
    ):
        assert_returns(f"a conversation with {label}", expected, lambda args: bool(check_history(*args)), replies)
    return "It told repeats from progress in seven conversations."


def check_robust_agent(run_agent: Callable[[str], Any]) -> str:
    with watch(script=["Hello."]):
        reject_stub(run_agent, "Hello")
    search = call("search_coffee_shops", {"address": "1 Elm St"})
    for label, invalid_call, substring in (
        ("a review of a shop that does not exist", call("coffee_shop_review", {"shop_name": "X", "address": "Y"}), "X"),
        ("a tool that does not exist", call("order_pizza"), "order_pizza"),
    ):
        case = f"scripted replies that ask for {label}, then search, then say 'Done.'"
        with watch(script=[invalid_call, search, "Done."]) as run:
            assert_returns(case, "Done.", run_agent, "Coffee near 1 Elm St?")
        message = run.exchanges[1].request["messages"][-1] if run.model_calls > 1 else {}
        is_reported = message.get("role") == "tool" and substring in message["content"]
        assert_true(is_reported, case, "the error in a tool message", message)
    case = "scripted replies that search for ever"
    with watch(script=repeat(search), budget=30) as run:
        try_call(case, "the loop to give up by itself, and return", run_agent, "Coffee?")
    assert_true(run.model_calls <= 10, case, "at most 10 model calls", run.model_calls)
    return "It showed two errors to the model and went on, and it gave up on an endless run."
