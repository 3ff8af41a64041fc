"""The exercise checks of lesson 13."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ...llm.endpoint import endpoint
from ...llm.scripts import call
from ...runs.registry import watch
from ..assertions import assert_raises, assert_true, reject_stub, try_call
from ..parallel_calls import WRITE_SECONDS, add_timeout, call_in_parallel


class _SlowList(list[tuple[str, float]]):
    """Has a database's latency, after a read and before a write."""

    def __iter__(self) -> Iterator[tuple[str, float]]:
        snapshot = self.copy()
        time.sleep(WRITE_SECONDS)
        return iter(snapshot)

    def append(self, item: tuple[str, float]) -> None:
        time.sleep(WRITE_SECONDS)
        super().append(item)


def _check_parallel_refunds(create_tool: Callable[..., Any], tool_count: int) -> None:
    orders, refunds = {"A1": {"customer": "amara", "paid": 80}}, _SlowList()
    tools = [create_tool("amara", orders, refunds) for _ in range(tool_count)]
    case = "three parallel refunds of 50 on an order of 80" + ", by tools that share the list" * (tool_count > 1)
    expected = "one refund and two ValueErrors"
    calls = (partial(tools[index % tool_count], "A1", 50) for index in range(3))
    errors = [future.exception() for future in try_call(case, expected, call_in_parallel, *calls)]
    assert_true(refunds == [("A1", 50)], case, expected, refunds)
    assert_true(sum(isinstance(error, ValueError) for error in errors) == 2, case, expected, errors)


def check_create_refund_tool(create_tool: Callable[..., Any]) -> str:
    customers = {"A1": "amara", "A2": "amara", "K1": "kenji"}
    orders = {order_id: {"customer": customer, "paid": 80} for order_id, customer in customers.items()}
    refunds: list[tuple[str, float]] = []
    reject_stub(create_tool, "amara", orders, refunds)
    refund = try_call("refund_tool('amara', orders, [])", "a function", create_tool, "amara", orders, refunds)

    def check_refunds(invalid: dict[str, tuple[str, float]], valid: tuple[str, float]) -> None:
        snapshot = list(refunds)
        for label, arguments in invalid.items():
            assert_raises(f"refund{arguments}, {label}", add_timeout(refund), *arguments)
            assert_true(refunds == snapshot, f"refund{arguments}, {label}", "no change to refunds", refunds)
        try_call(f"refund{valid}, which is within the rules", "a refund", add_timeout(refund), *valid)
        assert_true(refunds == [*snapshot, valid], f"refund{valid}", f"{valid} added to refunds", refunds)

    invalid = {"on Kenji's order": ("K1", 5), "on no order": ("Z9", 5), "below 0": ("A1", -5), "of nothing": ("A1", 0)}
    check_refunds({**invalid, "which is not a number": ("A1", float("nan"))}, ("A1", 50))
    check_refunds({"after 50 of its 80 were refunded": ("A1", 31)}, ("A1", 30))
    check_refunds({"on an order of 80": ("A2", 81)}, ("A2", 80))
    orders["K1"]["paid"] = 200
    refunds.append(("K1", 90))
    refund = create_tool("kenji", orders, refunds)
    check_refunds({"by Kenji, on his order of 200, of which the list already held 90": ("K1", 111)}, ("K1", 110))
    for tool_count in (1, 3):
        _check_parallel_refunds(create_tool, tool_count)
    return "It made four valid refunds, refused eight others, and kept its limit under parallel calls."


def check_create_delete_tool(create_delete_tool: Callable[[dict[str, int]], Any]) -> str:
    from langchain.agents import create_agent
    from langchain_nvidia_ai_endpoints import ChatNVIDIA
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.types import Command

    reject_stub(create_delete_tool, {})
    llm = endpoint()
    model = ChatNVIDIA(base_url=llm.base_url, api_key=llm.api_key, model=llm.model)
    config: Any = {"configurable": {"thread_id": "check"}}

    def build_agent(claims: dict[str, int]) -> Any:
        return create_agent(model, [create_delete_tool(claims)], checkpointer=InMemorySaver())

    for answer, remaining in ((False, ["E-1", "E-2"]), ("no", ["E-1", "E-2"]), (True, ["E-1"])):
        claims, case = {"E-1": 42, "E-2": 310}, "an agent with your tool, on a scripted call of delete_claim('E-2')"
        agent = try_call(case, "a function with a type hint and a docstring", build_agent, claims)
        with watch(script=[call("delete_claim", {"claim_id": "E-2"}), "Done."]):
            try_call(case, "a pause", agent.invoke, {"messages": ["Delete E-2."]}, config)
            prompts = [interrupt.value for interrupt in agent.get_state(config).interrupts]
            assert_true("E-2" in str(prompts), case, "a pause, with a question that names E-2", prompts)
            assert_true(len(claims) == 2, case, "nothing deleted before the answer", claims)
            case = f"resuming with {answer!r}"
            try_call(case, f"the claims {remaining}", agent.invoke, Command(resume=answer), config)
        assert_true(list(claims) == remaining, case, f"the claims {remaining}", list(claims))
    return "It paused before acting, kept the claim after False and after 'no', and deleted it after True."
