"""The exercise checks of lesson 18."""

from collections.abc import Callable
from math import inf
from typing import Any

from ...comparison.results import Trial
from ...llm.scripts import call
from ...runs.log import text_of
from ...runs.record import RunRecord
from ...runs.run import Run
from ...tools.gala import get_weather, web_search
from ..assertions import assert_returns, assert_true, get_tool_names, play_script, reject_stub, try_call

MAX_ADDED_LENGTH = 300


def check_compute_pass_cost(compute_pass_cost: Callable[[list[Trial]], Any]) -> str:
    def assert_cost(expected: dict[str, float], *runs: tuple[str, int, bool]) -> None:
        trials = []
        for framework, tokens, passed in runs:
            record: RunRecord = {**Run().to_record(), "prompt_tokens": tokens}
            trials.append(Trial("travel", framework, 0, "", "" if passed else "error", [], record, None, []))
        labels = [f"{name} {'passes' if passed else 'fails'} with {tokens} tokens" for name, tokens, passed in runs]
        assert_returns("; ".join(labels), expected, compute_pass_cost, trials)

    reject_stub(compute_pass_cost, [])
    assert_cost({"beeai": 300.5, "langchain": 50}, ("beeai", 200, True), ("langchain", 50, True), ("beeai", 401, True))
    assert_cost({"beeai": 600}, ("beeai", 200, True), ("beeai", 700, False), ("beeai", 300, True))
    assert_cost({"beeai": inf, "langchain": 50}, ("beeai", 200, False), ("langchain", 50, True))
    return "It charged each framework's failures to its passes, and coped with a framework that never passed."


def check_create_lean_agent(create_agent: Callable[..., Any]) -> str:
    functions, instructions = [get_weather, web_search], "You are a lighthouse keeper. Report the weather in one line."
    reject_stub(create_agent, functions, instructions)
    case = f"lean_agent([get_weather, web_search], {instructions!r})"
    with play_script(call("get_weather", {"city": "Oslo"}), answer="Mild.") as run:
        try_call(case, "a ToolCallingAgent", lambda: create_agent(functions, instructions).run("Oslo?"))
    assert_true(run.exchanges, case, "an agent that calls the model", "no model call")
    tools, prompt = get_tool_names(run.exchanges[0]), text_of(run.exchanges[0].request["messages"][0])
    assert_true(tools == ["final_answer", "get_weather", "web_search"], case, "both tools, and final_answer", tools)
    added_length = len(prompt) - len(instructions)
    assert_true(added_length <= MAX_ADDED_LENGTH, case, f"at most {MAX_ADDED_LENGTH} characters added", added_length)
    assert_true(instructions in prompt, case, "the instructions in the system prompt", prompt)
    assert_true("final_answer" in prompt, case, "a system prompt that mentions final_answer", prompt)
    return "Its prompt is short, and still holds the instructions and the way to finish."
