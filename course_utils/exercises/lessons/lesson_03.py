"""The exercise checks of lesson 03."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from ...runs.registry import watch
from ...tools.coffee import generate_shops
from ..assertions import assert_true, reject_stub, try_call

ADDRESS = "7 Quince St, Dayton"


def check_filter_shops(filter_shops: Callable[[Any], Any]) -> str:
    shops = [{"name": name, "distance_km": km} for name, km in (("Near", 0.2), ("Middle", 0.9), ("Far", 1.8))]
    reject_stub(filter_shops, {"address": ADDRESS, "shops": deepcopy(shops), "max_km": 1})
    for max_km, shop_count in ((1.0, 2), (0.9, 2), (5, 3), (0.1, 0)):
        state = {"address": ADDRESS, "shops": deepcopy(shops), "max_km": max_km}
        case, expected_shops = f"shops at 0.2, 0.9 and 1.8 km, with max_km={max_km}", shops[:shop_count]
        expected = repr({"shops": expected_shops})
        update = try_call(case, expected, filter_shops, state)
        assert_true(isinstance(update, dict) and update.get("shops") == expected_shops, case, expected, update)
        assert_true(state["shops"] == shops, case, "an update, with the state itself left as it was", state)
    return "It filtered the shops at four distances, and returned an update each time."


def check_filter_graph(graph: Any) -> str:
    expected = "a compiled graph that ends with an answer in its state"
    case = "max_km=0, so that no shop is close enough"
    with watch(script=["I recommend a shop that I made up."]) as run:
        state = try_call(case, expected, lambda: graph.invoke({"address": ADDRESS, "max_km": 0}))
    assert_true(not run.model_calls, case, "no model call", run.model_calls)
    assert_true(isinstance(state, dict) and state.get("answer"), case, expected, state)

    nearest_shop, *other_shops = generate_shops(ADDRESS)
    case = f"max_km={nearest_shop.distance_km}, so that only {nearest_shop.name} is close enough"
    with watch(script=["Go there."]) as run:
        state = try_call(case, expected, lambda: graph.invoke({"address": ADDRESS, "max_km": nearest_shop.distance_km}))
    assert_true(state.get("answer") == "Go there.", case, "the scripted model's reply as the answer", state)
    prompt = str(run.exchanges[0].request["messages"])
    is_filtered = nearest_shop.review in prompt and not any(shop.name in prompt for shop in other_shops)
    assert_true(is_filtered, case, "a prompt with that shop's review and no other shop", prompt)
    return "With no shop in reach it answered without the model. With one, the model read that review alone."
