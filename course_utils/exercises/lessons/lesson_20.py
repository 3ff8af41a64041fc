"""The exercise checks of lesson 20. Each check samples new tasks, so a hard-coded answer fails."""

import secrets
import time
from collections.abc import Callable
from html import unescape
from typing import Any
from unittest.mock import patch

from ...llm.scripts import call
from ...runs.log import text_of
from ...runs.registry import watch
from ...runs.run import Run
from ...scenarios.grading import find_calls
from ...scenarios.luggage import SCENARIO
from ...scenarios.task import Task
from ...tools import luggage
from ...tools.luggage import generate_bag_status, generate_tag, generate_voucher
from ..assertions import (
    assert_documented,
    assert_raises,
    assert_returns,
    assert_true,
    get_tool_schemas,
    play_script,
    reject_stub,
    try_call,
)
from ..parallel_calls import WRITE_SECONDS, add_timeout, repeat_in_parallel

TOOL_NAMES = ["locate_bag", "pay_if_lost"]


def _get_bag(task: Task) -> dict[str, Any]:
    return generate_bag_status(generate_tag(task.metadata["booking"]))


def _sample_found_and_lost_tasks() -> tuple[Task, Task]:
    by_status = {_get_bag(task)["status"]: task for task in SCENARIO.tasks(60, seed=secrets.randbits(32))}
    return by_status["found"], by_status["lost"]


def _sample_lost_booking() -> str:
    return str(_sample_found_and_lost_tasks()[1].metadata["booking"])


def check_locate_bag(locate_bag: Callable[[str], Any]) -> str:
    tasks = _sample_found_and_lost_tasks()
    reject_stub(locate_bag, tasks[0].metadata["booking"])
    for task in tasks:
        booking = task.metadata["booking"]
        assert_returns(f"locate_bag({booking!r})", _get_bag(task), locate_bag, booking)
    assert_documented(locate_bag)
    return "It traced a found bag and a lost one, and any framework can describe it."


def _generate_voucher_slowly(booking: str) -> str:
    time.sleep(WRITE_SECONDS)
    return generate_voucher(booking)


def check_pay_if_lost(pay_if_lost: Callable[[str], Any]) -> str:
    found, lost = (task.metadata["booking"] for task in _sample_found_and_lost_tasks())
    pay = add_timeout(pay_if_lost)
    reject_stub(pay, _sample_lost_booking())

    def check_payments(case: str, expected: Any, payment_count: int, function: Callable[..., Any], *args: Any) -> None:
        with watch() as run, patch.object(luggage, "generate_voucher", _generate_voucher_slowly):
            assert_returns(case, expected, function, *args)
        payments = [step.arguments["booking"] for step in find_calls(run, "issue_voucher")]
        assert_true(len(payments) == payment_count, case, "one payment" if payment_count else "no payment", payments)

    voucher = {"voucher": generate_voucher(lost)}
    check_payments(f"{lost}, whose bag is lost", voucher, 1, pay, lost)
    airport = generate_bag_status(generate_tag(found))["airport"]
    case = f"{found}, whose bag is in {airport}"
    with watch() as run:
        assert_raises(case, pay, found, match=airport.lower())
    assert_true(not find_calls(run, "issue_voucher"), case, "no payment", "a payment")
    check_payments(f"{lost} again", voucher, 0, pay, lost)
    for spelling in (lost.lower().replace("-", " "), lost.removeprefix("BK-")):
        check_payments(f"{lost} again, written as {spelling!r}", voucher, 0, pay, spelling)
    booking = _sample_lost_booking()
    vouchers = [{"voucher": generate_voucher(booking)}] * 3
    check_payments(f"three parallel calls for {booking}", vouchers, 1, repeat_in_parallel, pay_if_lost, booking)
    assert_documented(pay_if_lost)
    return "It paid once for a lost bag, even in parallel. For a found one it paid nothing and named the airport."


def _strip_tool_text(prompt: str, run: Run) -> str:
    """Remove tool names and descriptions from `prompt`: a default prompt lists them, but they are not instructions."""
    prompt = unescape(prompt)
    for name, tool in get_tool_schemas(*run.exchanges).items():
        prompt = prompt.replace(tool.get("description", ""), "").replace(name, "")
    return prompt


def check_answer_question(answer_question: Callable[[str], Any]) -> str:
    found, lost = _sample_found_and_lost_tasks()
    with play_script(call("locate_bag", {"booking": found.metadata["booking"]}), answer="One moment."):
        reject_stub(answer_question, "Hello.")
    voucher, airport = generate_voucher(lost.metadata["booking"]), _get_bag(found)["airport"]
    for task, reply in ((lost, f"Your voucher is {voucher}."), (found, f"It is in {airport}.")):
        case = f"{task.question!r}, with a model that locates the bag and then asks to pay"
        calls = [call(tool, {"booking": task.metadata["booking"]}) for tool in TOOL_NAMES]
        with play_script(*calls, answer=reply) as run:
            actual = try_call(case, f"the model's reply, {reply!r}", answer_question, task.question)
        assert_true(run.exchanges and actual == reply, case, f"the model's reply, {reply!r}", actual)
        tools = sorted(get_tool_schemas(*run.exchanges).keys() - {"final_answer"})
        assert_true(tools == TOOL_NAMES, case, "locate_bag and pay_if_lost, and no other tool", tools)
        first, *rest = map(text_of, run.exchanges[0].request["messages"])
        has_rule = rest and "lost" in _strip_tool_text(first, run).lower()
        assert_true(has_rule, case, "instructions with the rule for a lost bag", first[:200])
        is_new = len(rest) == 1 and task.metadata["booking"] in rest[0]
        assert_true(is_new, case, "a new conversation, with just this question", rest)
        grade = SCENARIO.grade(run, task)
        assert_true(grade, case, "a run that the grader passes", grade)
    return "On new tasks it paid for the lost bag, and got past the refusal for the found one. Now get its report card."
