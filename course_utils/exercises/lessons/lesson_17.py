"""The exercise checks of lesson 17."""

from collections.abc import Callable
from itertools import repeat
from typing import Any

from ...frameworks.registry import get_adapter
from ...llm.endpoint import endpoint
from ...llm.scripts import call, refusal
from ...runs.log import Exchange
from ...runs.registry import watch
from ...runs.run import Run
from ...scenarios import scenario_named
from ..assertions import assert_returns, assert_true, reject_stub, try_call

CALL = call("get_weather", {"city": "Oslo"})


def check_delegate_task(delegate_task: Callable[[Any, str], Any]) -> str:
    subagent = get_adapter("langchain").create_agent(scenario_named("travel").brief, endpoint()).agent
    with watch(script=["Mild."]):
        reject_stub(delegate_task, subagent, "Oslo?")
    with watch(script=[CALL, CALL, "Mild."]):
        assert_returns("a member that answers after two tool calls", "Mild.", delegate_task, subagent, "Oslo?")
    replies: dict[str, Any] = {"answers with a blank": " ", "is refused by its server": refusal(401), "loops": CALL}
    for label, reply in replies.items():
        case, expected = f"a member that {label}", "a text that starts with 'Error'"
        with watch(script=repeat(reply)) as run:
            answer = try_call(case, expected, delegate_task, subagent, "Oslo?")
        assert_true(str(answer).startswith("Error"), case, expected, answer)
        assert_true(run.model_calls <= 4, case, "at most 4 model calls", run.model_calls)
    return "It passed on an answer, and turned a blank, a refusal and a loop into errors that a planner can read."


def check_compute_costs(compute_costs: Callable[[Any], Any]) -> str:
    run = Run()
    reject_stub(compute_costs, run)
    assert_returns("a run with no calls", [], compute_costs, run)
    calls = (("planner", 100, 10), ("guide", 200, 50), ("adviser", 90, 5), ("planner", 150, 10))
    for agent, prompt_tokens, completion_tokens in calls:
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
        run.add_entry(Exchange({}, {"usage": usage}, "scripted", "scripted", agent))
    case = f"calls whose agents and tokens in and out are {calls}"
    assert_returns(case, [("guide", 400), ("planner", 330), ("adviser", 110)], compute_costs, run)
    return "It added up each member's calls, and put the dearest first."
