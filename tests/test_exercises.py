"""Tests of check(), hint(), solution() and quiz()."""

import pytest
from bs4 import BeautifulSoup
from langchain.agents import create_agent
from langchain_nvidia_ai_endpoints import ChatNVIDIA

from course_utils import check, endpoint, hint, quiz, solution
from course_utils.errors import CourseError
from course_utils.exercises import LESSON_FILES, load_lesson
from course_utils.frameworks.base import AgentConfig
from course_utils.scenarios import coffee
from course_utils.tools.travel import get_weather, top_destinations

from .helpers import post_chat, start_conversation

pytestmark = pytest.mark.usefixtures("home")  # isolates stored progress, which lesson 00 displays


def get_ratings(steps):
    return {step.result["name"]: step.result["rating"] for step in steps}


@pytest.mark.parametrize(
    ("submission", "expected_text"),
    [
        (lambda run: None, "Not attempted yet"),
        (lambda run: get_ratings(step for step in run.steps if isinstance(step.result, dict)), "Passed"),
        (lambda run: get_ratings(run.steps), "Got: TypeError"),
        (lambda run: [step.result["rating"] for step in run.steps[1:]], "Got: ["),
        (lambda run: get_ratings(run.steps[1:]), "searches twice"),
        (lambda run: get_ratings(step for step in run.steps if step.tool == "coffee_shop_review"), "failed review"),
    ],
)
def test_ratings_check_reports_each_outcome(submission, expected_text):
    assert expected_text in repr(check("00.1", submission))


@pytest.mark.parametrize(
    ("tools", "instructions", "expected_text"),
    [
        ([get_weather, top_destinations], "Find the top city, then its weather.", "Passed"),
        ([get_weather], "Find the top city, then its weather.", "Expected: both travel tools"),
        ([get_weather, top_destinations], "Help.", "Expected: a system_prompt"),
        ([get_weather, top_destinations], None, "Expected: a system_prompt"),
        ([get_weather, top_destinations], coffee.INSTRUCTIONS, "Expected: a system_prompt"),
    ],
)
def test_travel_agent_check_requires_tools_and_instructions(tools, instructions, expected_text):
    llm = endpoint()
    model = ChatNVIDIA(base_url=llm.base_url, api_key=llm.api_key, model=llm.model)
    assert expected_text in repr(check("00.2", create_agent(model, tools, system_prompt=instructions)))


@pytest.mark.parametrize(
    ("submission", "expected_text"), [(None, "Not attempted yet"), ("an answer", "Expected: an agent")]
)
def test_travel_agent_check_rejects_non_agent(submission, expected_text):
    assert expected_text in repr(check("00.2", submission))


def test_hint_reveals_one_more_hint_per_call():
    assert [repr(hint("00.1")).count("\n") for _ in range(4)] == [1, 2, 3, 3]


def test_solution_contains_only_requested_exercise():
    assert "def ratings_seen" in solution("00.1").data and "create_agent" not in solution("00.1").data


@pytest.mark.parametrize("lesson_id", LESSON_FILES)
def test_quiz_has_one_correct_option_per_question_and_renders_explanations(lesson_id):
    questions = load_lesson(lesson_id).quiz
    assert [sum(option.is_correct for option in question.options) for question in questions] == [1, 1, 1]
    text = BeautifulSoup(quiz(lesson_id).static_view.html, "html.parser").get_text()
    assert all(option.explanation in text for question in questions for option in question.options)


def test_unknown_exercise_error_lists_valid_ids():
    with pytest.raises(CourseError, match=r"has: 00\.1, 00\.2"):
        hint("00.9")


@pytest.mark.parametrize("framework", ["langchain", "llamaindex", "smolagents", "beeai"])
def test_lesson_08_checks_accept_every_framework(framework):
    def recommend_clothing(temperature_c: float) -> str:
        """Say what to wear.

        Args:
            temperature_c: In Celsius.
        """
        return "a coat" if temperature_c < 15 else "a T-shirt"

    recommend_clothing.__name__ = "what_to_pack"  # the tool name that exercise 08.1 specifies
    config = AgentConfig("Plan trips.", (top_destinations, get_weather, recommend_clothing))
    assert "Passed" in repr(check("08.1", lambda question: start_conversation(framework, config)(question)))
    assert "Passed" in repr(check("08.2", lambda: start_conversation(framework, config)))


def test_check_sends_no_request_to_live_model(provider):
    assert "Not yet" in repr(check("00.1", lambda run: post_chat().json()["choices"]))
    assert not provider.requests
