"""The exercise checks of lesson 00. The checks drive agents with scripted replies, so they need no model."""

import re
from collections.abc import Callable
from typing import Any

from ...frameworks.runner import ask
from ...llm.scripts import call
from ...runs.registry import watch
from ...runs.run import Run
from ...tools.coffee import generate_shops
from ...tools.weather import generate_weather
from ..assertions import assert_returns, assert_true, get_tool_names, reject_stub, try_call
from ..exercise import CheckFailedError


def check_get_ratings(get_ratings: Callable[[Run], Any]) -> str:
    address = "7 Quince St, Dayton"
    shops = generate_shops(address)
    search = call("search_coffee_shops", {"address": address})
    names = [*(shop.name for shop in shops), "No Such Cafe"]
    *reviews, invalid_review = (call("coffee_shop_review", {"shop_name": name, "address": address}) for name in names)
    for label, calls, reviewed in (
        ("searches and then reads 3 reviews", [search, *reviews], shops),
        ("searches twice and reads 2 reviews", [search, reviews[0], search, reviews[1]], shops[:2]),
        ("has a failed review, whose outcome is 'raised'", [search, invalid_review, reviews[0]], shops[:1]),
    ):
        run = ask("coffee", script=[*calls, "Done."])
        reject_stub(get_ratings, run)
        assert_returns(f"a scripted run that {label}", {shop.name: shop.rating for shop in reviewed}, get_ratings, run)
    return "It found the ratings in three scripted runs: a plain one, one with two searches and one with an error."


def check_travel_agent(agent: Any) -> str:
    case = "your agent, with scripted replies that ask for top_destinations and then for get_weather"
    calls = [call("top_destinations", {"region": "Asia"}), call("get_weather", {"city": "Kanazawa"})]
    with watch(script=[*calls, "Done."]) as run:
        question = {"messages": [("user", "Where in Asia should I go, and how warm is it there?")]}
        try_call(case, "an agent from create_agent, on this lesson's model", lambda: agent.invoke(question))
    if not run.exchanges:
        raise CheckFailedError(case, "an agent that uses this lesson's model", "no call reached the course's relay")
    request, tools = run.exchanges[0].request, get_tool_names(run.exchanges[0])
    if not {"get_weather", "top_destinations"} <= set(tools):
        raise CheckFailedError(case, "both travel tools on offer", f"these tools: {tools}")
    weather = generate_weather("Kanazawa")
    assert_true(run.steps[-1].result == weather, case, f"the mock weather, {weather}", run.steps[-1].result)
    instructions = "".join(str(message["content"]) for message in request["messages"] if message["role"] == "system")
    is_relevant = "coffee" not in instructions.lower() and re.search("weather|temperature|warm", instructions.lower())
    assert_true(is_relevant, case, "a system_prompt for the travel job that asks for the weather", instructions or None)
    return "Driven by scripted replies, your agent sent its instructions, offered both tools and ran them."
