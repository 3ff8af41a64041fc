"""The exercise checks of lesson 04."""

from collections.abc import Callable
from typing import Any

from ...frameworks.base import AgentConfig
from ...frameworks.registry import get_adapter
from ...llm.endpoint import endpoint
from ...llm.scripts import call
from ...runs.registry import watch
from ...scenarios import scenario_named
from ..assertions import assert_returns, assert_true, try_call
from ..exercise import CheckFailedError, NotAttemptedError


def _create_agent(config: AgentConfig) -> Any:
    return get_adapter("llamaindex").create_agent(config, endpoint()).agent


def check_get_failed_calls(get_failed_calls: Callable[[Any], Any]) -> str:
    async def run_script(*calls: Any) -> Any:
        with watch(script=[*calls, "Done."]):
            handler = _create_agent(scenario_named("coffee").brief).run("Coffee?")
            try:
                return await get_failed_calls(handler)
            finally:
                await handler

    search = call("search_coffee_shops", {"address": "1 Elm St"})
    bad_args = [{"shop_name": name, "address": "1 Elm St"} for name in ("Nowhere", "Nor Here")]
    reviews = [call("coffee_shop_review", arguments) for arguments in bad_args]
    case = "a scripted run in which every call works"
    if try_call(case, "[]", run_script, search) is None:
        raise NotAttemptedError
    assert_returns(case, [], run_script, search)
    case = "a scripted run with a search between two failing reviews"
    expected = [("coffee_shop_review", args) for args in bad_args]
    assert_returns(case, expected, run_script, reviews[0], search, reviews[1])
    return "It found no failure in a clean run, and both failures in another."


def check_add_to_order(add_to_order: Callable[..., Any]) -> str:
    from llama_index.core.workflow import Context

    orders = [("mocha", 2), ("cortado", 1), ("mocha", 1)]
    calls = [call("add_to_order", {"drink": drink, "cups": cups}) for drink, cups in orders]
    case = "an agent with your tool, on scripted replies that order 2 mocha, 1 cortado and 1 more mocha"

    async def run_agent() -> tuple[Any, list[Any]]:
        with watch(script=[*calls, "Done."]) as run:
            agent = _create_agent(AgentConfig("Take orders.", (add_to_order,)))
            context = Context(agent)
            await agent.run("Three mochas and a cortado.", ctx=context)
        return await context.store.get("order", default=None), [step.result for step in run.steps]

    expected = {"mocha": 3, "cortado": 1}
    stored, results = try_call(case, f"{expected} in the store", run_agent)
    if stored is None and set(results) == {"None"}:
        raise NotAttemptedError
    if stored != expected:
        raise CheckFailedError(case, f"{expected} in the store", f"{stored}, and the last result was: {results[-1]}")
    assert_true("mocha" in results[-1] and "cortado" in results[-1], case, "the whole order as the result", results[-1])
    return "Over three calls, your tool kept one order in the context and told the model about it."
