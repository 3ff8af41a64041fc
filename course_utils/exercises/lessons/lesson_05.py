"""The exercise checks of lesson 05."""

from typing import Any

from ...frameworks.runner import ask
from ...tools.coffee import generate_shops
from ..assertions import assert_returns, assert_true, try_call
from ..exercise import CheckFailedError, NotAttemptedError


def check_loyalty_card(card_class: Any) -> str:
    from smolagents import Tool

    if getattr(card_class, "forward", None) is Tool.forward:
        raise NotAttemptedError
    case = "LoyaltyCard()"
    card, other_card = (try_call(case, "a Tool that smolagents accepts", card_class) for _ in range(2))
    inputs = {name: field.get("type") for name, field in getattr(card, "inputs", {}).items()}
    assert_true(inputs == {"customer": "string"}, case, "one input, customer, of the type 'string'", inputs)
    assert_true(card.output_type == "integer", case, "the output_type 'integer'", card.output_type)
    visits = ["Ana", "Ana", "Ben", "Ana"]
    assert_returns(f"stamps for {visits} in turn", [1, 2, 1, 3], lambda: [card(customer=name) for name in visits])
    assert_returns("a stamp for Ana on a second LoyaltyCard()", 1, lambda: other_card(customer="Ana"))
    return "smolagents accepts your tool. It counts each customer apart, and two tools share no stamps."


def check_action(action: Any) -> str:
    assert_true(isinstance(action, str), "reading your action", "Python code in a string", action)
    if not action.strip():
        raise NotAttemptedError
    for address in ("7 Quince St, Dayton", "40 Mill Rd, Ely", "3 Fir Lane, Boise"):
        reply = f"Thought: all in one step.\n<code>\naddress = {address!r}\n{action}\n</code>"
        run = ask("coffee", framework="smolagents-code", script=[reply, "<code>\nfinal_answer('')\n</code>"])
        best_shop = max(generate_shops(address), key=lambda shop: shop.rating).name
        case, expected = f"a CodeAgent that plays your action, at {address}", f"final_answer({best_shop!r}) in one step"
        if run.model_calls > 1:
            observation = run.exchanges[1].request["messages"][-1]["content"][0]["text"]
            raise CheckFailedError(case, expected, observation.partition("\nNow let's retry")[0])
        assert_true(run.answer == best_shop, case, expected, run.answer)
    return "At three addresses, your action found the best shop in a single step."
