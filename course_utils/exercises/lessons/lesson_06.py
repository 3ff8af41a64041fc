"""The exercise checks of lesson 06."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from ...frameworks.registry import get_adapter
from ...llm.endpoint import endpoint
from ...llm.scripts import call
from ...runs.registry import watch
from ...scenarios import scenario_named
from ...tools.coffee import generate_shops
from ..assertions import assert_returns, assert_true, get_tool_names, reject_stub, try_call

ADDRESS = "7 Quince St, Dayton"
SEARCH = call("search_coffee_shops", {"address": ADDRESS})
ANSWER = call("final_answer", {"response": "Done."})


def _create_review_call(name: str) -> Any:
    return call("coffee_shop_review", {"shop_name": name, "address": ADDRESS})


def check_constrained_agent(agent: Any) -> str:
    async def run_agent() -> None:
        await agent.run("Coffee?")

    first, second, _ = generate_shops(ADDRESS)
    case = "your agent, on scripted replies that search, read two reviews and answer"
    with watch(script=[SEARCH, _create_review_call(first.name), _create_review_call(second.name), ANSWER]) as run:
        try_call(case, "a RequirementAgent that allows those steps", run_agent)
    stages = {
        "at first": ["search_coffee_shops"],
        "after the search": ["coffee_shop_review"],
        "after one review": ["coffee_shop_review", "final_answer"],
        "after two reviews": ["final_answer"],
    }
    assert_true(run.model_calls == len(stages), case, "four model calls, through this lesson's model", run.model_calls)
    for (stage, expected), exchange in zip(stages.items(), run.exchanges, strict=True):
        actual = get_tool_names(exchange)
        assert_true(actual == expected, case, f"{stage}, only {expected} on offer", actual)
    return "At each of four steps, your agent offered the model exactly the tools that the rules allow."


def check_get_reviewed_shops(get_reviewed_shops: Callable[[Any], Any]) -> str:
    async def run_script(*calls: Any) -> Any:
        with watch(script=[*calls, ANSWER]):
            result = (
                await get_adapter("beeai").create_agent(scenario_named("coffee").brief, endpoint()).agent.run("Coffee?")
            )
        return get_reviewed_shops(result.state)

    reject_stub(get_reviewed_shops, SimpleNamespace(steps=[]))
    first, second, _ = (shop.name for shop in generate_shops(ADDRESS))
    for label, names, expected in (
        ("two shops", [first, second], {first, second}),
        ("one shop, another, and the first again", [first, second, first], {first, second}),
        ("a shop that does not exist, and then a real one", ["Nowhere", second], {second}),
    ):
        case = f"the state of a scripted run that searches and reviews {label}"
        assert_returns(case, expected, run_script, SEARCH, *map(_create_review_call, names))
    return "It found the shops in three runs, and counted neither a repeat nor a failure."
