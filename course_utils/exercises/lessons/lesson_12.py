"""The exercise checks of lesson 12."""

import inspect
from collections.abc import Callable, Iterator
from itertools import count, repeat
from typing import Any

from ..._internal.json_types import Json
from ...llm.scripts import call, refusal
from ...runs.registry import watch
from ...tools.weather import get_weather
from ..assertions import assert_returns, assert_true, play_script, reject_stub, try_call

QUESTION = "Is Oslo mild today?"
MAX_MODEL_CALLS = 6


def check_add_retries(add_retries: Callable[[Any], Any]) -> str:
    def run_tool(*errors: Exception) -> str:
        calls: list[str] = []

        def get_tide(port: str) -> str:
            """Get the tide in a port."""
            calls.append(port)
            if len(calls) <= len(errors):
                raise errors[len(calls) - 1]
            return f"High in {port}"

        tool = add_retries(get_tide)
        try:
            return f"{tool(port='Bergen')!r} after {len(calls)} calls"
        except (OSError, ValueError) as error:
            return f"{type(error).__name__} after {len(calls)} calls"

    reject_stub(add_retries, run_tool)
    for case, errors, expected in (
        ("times out, loses its connection, and works", [TimeoutError(), ConnectionError()], "'High in Bergen' after 3"),
        ("always times out", [TimeoutError()] * 9, "TimeoutError after 3"),
        ("times out, and then raises ValueError", [TimeoutError(), ValueError()], "ValueError after 2"),
        ("raises FileNotFoundError", [FileNotFoundError()], "FileNotFoundError after 1"),
    ):
        assert_returns(f"a tool, called with port='Bergen', that {case}", f"{expected} calls", run_tool, *errors)
    wrapped = add_retries(get_weather)
    metadata = getattr(wrapped, "__name__", None), wrapped.__doc__, inspect.signature(wrapped)
    is_preserved = metadata == (get_weather.__name__, get_weather.__doc__, inspect.signature(get_weather))
    case = "reading the result as a framework does"
    assert_true(is_preserved, case, "the tool's own name, docstring and parameters", metadata)
    return "It retried what may pass, gave up after three calls, and let a bad argument through at once."


def _generate_tool_calls() -> Iterator[Json]:
    """Yield tool calls indefinitely. Each includes text, which smolagents returns as its answer at max_steps."""
    return (call("get_weather", {"city": f"Town {number}"}, text="One moment.") for number in count())


def check_answer_question(answer_question: Callable[[str], Any]) -> str:
    def assert_apology(case: str) -> None:
        answer = try_call(case, "a text that starts with 'Sorry'", answer_question, QUESTION)
        assert_true(str(answer).startswith("Sorry"), case, "a text that starts with 'Sorry'", answer)

    weather_call = call("get_weather", {"city": "Oslo"})
    with play_script(weather_call, answer="Mild."):
        reject_stub(answer_question, QUESTION)
    with play_script(weather_call, answer="Mild.") as run:
        assert_returns("scripted replies that get the weather and answer", "Mild.", answer_question, QUESTION)
    assert_true(QUESTION in run.question, f"honest_answer({QUESTION!r})", "that question, sent on", run.question)
    with play_script(weather_call, answer=" "):
        assert_apology("scripted replies that end with a blank answer")
    with watch(script=repeat(refusal(401))):
        assert_apology("a server that refuses the key")
    case = "scripted replies that call a tool for ever"
    with watch(script=_generate_tool_calls()) as run:
        assert_apology(case)
    assert_true(run.model_calls <= MAX_MODEL_CALLS, case, f"at most {MAX_MODEL_CALLS} model calls", run.model_calls)
    return "It passed on a real answer, and owned up to a blank one, a refused key and an endless loop."
