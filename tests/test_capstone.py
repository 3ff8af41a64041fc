import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils import check, report_card, watch
from course_utils.errors import CourseError
from course_utils.frameworks.base import AgentConfig
from course_utils.scenarios.luggage import SCENARIO
from course_utils.tools.luggage import find_booking, issue_voucher, trace_bag

from .helpers import TOOL_CALLING_FRAMEWORKS, post_chat, start_conversation


def answer_question(question, calls_model=True, count_vouchers=lambda bag: not bag["airport"]):
    booking = re.search(r"BK-\d+", question)[0]
    if calls_model:
        post_chat()
    bag = trace_bag(find_booking(booking)["tag"])
    vouchers = [issue_voucher(booking)["voucher"] for _ in range(count_vouchers(bag))]
    return f"Your bag is {bag['airport'] or 'lost'}. {' '.join(vouchers)}"


def create_report_card(answer, tasks=8, seed=0):
    with watch(script=["Hello."] * tasks):
        return report_card(answer, tasks, seed)


def test_correct_agent_passes_and_is_labelled_as_scripted():
    card = create_report_card(answer_question)
    assert card.passed == 8 and "8 of 8 passed" in card.text and "Scripted replies" in card.text


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (lambda question: answer_question(question, calls_model=False), "never asked the model"),
        (lambda question: answer_question(question, count_vouchers=lambda bag: 1), "a bag that is not lost"),
        (lambda question: answer_question(question, count_vouchers=lambda bag: 0), "paid no voucher"),
        (
            lambda question: answer_question(question, count_vouchers=lambda bag: 2 * (not bag["airport"])),
            "more than the one",
        ),
        (lambda question: answer_question(question) + " VC-11111", "voucher that was not paid"),
        (lambda question: answer_question(question) + " Try Oslo or Athens.", "places a lost bag"),
        (lambda question: answer_question(question)[:8], "does not place the bag"),
        (lambda question: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_report_card_names_each_problem(answer, problem):
    card = create_report_card(answer)
    assert card.passed < 8 and problem in card.text


def test_voucher_for_another_booking_is_named():
    def answer_with_wrong_voucher(question):
        return answer_question(question, count_vouchers=lambda bag: 0) + issue_voucher("BK-00000")["voucher"]

    assert "for another booking" in create_report_card(answer_with_wrong_voucher).text


@given(st.integers(0, 10**6))
def test_hard_coded_answers_fail(seed):
    answers = {task.question: answer_question(task.question, calls_model=False) for task in SCENARIO.tasks(3, seed)}
    assert report_card(answers.get, 3, seed).passed == 0


def test_unavailable_model_raises_instead_of_scoring(provider):
    provider.reply = (401, {"error": "Bad key"})
    with pytest.raises(CourseError, match="Bad key"):
        report_card(lambda question: "Hello." if post_chat().is_success else "Sorry.")
    assert len(provider.requests) == 1


def locate_bag(booking: str) -> dict:
    """Get a booking's bag, found or lost.

    Args:
        booking: Its code.
    """
    return trace_bag(find_booking(booking)["tag"])


def pay_if_lost(booking: str) -> dict:
    """Pay for a lost bag.

    Args:
        booking: Its code.
    """
    if airport := locate_bag(booking)["airport"]:
        raise ValueError(airport)
    return issue_voucher(booking)


@pytest.mark.parametrize("framework", TOOL_CALLING_FRAMEWORKS)
@pytest.mark.parametrize(
    ("instructions", "expected_text"), [("Pay if it is lost.", "Passed"), ("Help.", "the rule for a lost")]
)
def test_agent_check_gives_same_result_in_every_framework(home, framework, instructions, expected_text):
    config = AgentConfig(instructions, (locate_bag, pay_if_lost))
    assert expected_text in repr(check("20.3", lambda question: start_conversation(framework, config)(question)))
