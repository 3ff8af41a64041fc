import asyncio
import inspect
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, repeat

import pytest

from course_utils import ask, endpoint, reported, timeline, watch
from course_utils.errors import CourseError
from course_utils.frameworks.base import AgentConfig
from course_utils.frameworks.registry import FRAMEWORKS, get_adapter
from course_utils.llm.scripts import call
from course_utils.runs.run import DEFAULT_BUDGET
from course_utils.scenarios import SCENARIOS, scenario_named
from course_utils.tools.weather import generate_weather, get_weather

from .helpers import TOOL_CALLING_FRAMEWORKS, format_final_answer, format_tool_call, start_conversation

EXPECTED_FAILURES = {
    ("gala", "llamaindex", False): "The embedded model skips the web search.",
    ("gala", "smolagents-code", False): "The embedded model skips the web search.",
    ("coffee", "beeai", True): "With the lean prompt, the embedded model recommends the wrong shop.",
}


@pytest.mark.parametrize("lean", [False, True])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_default_task_passes_with_recorded_replies(scenario, recorded_framework, lean, request):
    if reason := EXPECTED_FAILURES.get((scenario, recorded_framework, lean)):
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    run = ask(scenario, framework=recorded_framework, lean=lean)
    assert scenario_named(scenario).grade(run).problems == ()
    assert run.source == "recorded"
    assert run.prompt_tokens > 0


@pytest.mark.parametrize("same_input", [True, False])
def test_infinite_tool_call_loop_is_stopped(framework, same_input):
    cities = repeat("Oslo") if same_input else (f"Town {number}" for number in count())
    run = ask(
        "travel", framework=framework, script=(format_tool_call(framework, "get_weather", city=city) for city in cities)
    )
    has_cycle_check = framework == "beeai" and same_input  # it detects the repeated call and raises
    assert run.status == ("failed" if has_cycle_check else "stopped"), run.error
    assert run.answer == ""
    assert 2 <= run.model_calls <= DEFAULT_BUDGET
    assert run.steps[0].outcome == "returned"


def test_model_receives_tool_error_and_can_retry(framework):
    script = [format_tool_call(framework, "top_destinations", region=region) for region in ("Mars", "Asia")]
    run = ask("travel", framework=framework, script=[*script, format_final_answer(framework, "Kanazawa")])
    assert [(step.arguments["region"], step.outcome) for step in run.steps] == [
        ("Mars", "raised"),
        ("Asia", "returned"),
    ]
    assert "Use one of: Europe" in str(run.exchanges[1].request["messages"][-1])
    assert (run.status, run.answer) == ("answered", "Kanazawa")


def test_call_with_unknown_argument_is_logged_as_raised(framework):
    calls = [
        format_tool_call(framework, "top_destinations", region="Europe"),
        format_tool_call(framework, "get_weather", place="Ghent"),
    ]
    run = ask("travel", framework=framework, script=[*calls, format_final_answer(framework, "Ljubljana")])
    assert [step.outcome for step in run.steps] == ["returned", "raised"]
    assert "did not get the weather" in repr(scenario_named("travel").grade(run))


def test_empty_answer_fails_run(framework):
    run = ask("travel", framework=framework, script=[format_final_answer(framework, " ")])
    assert (run.status, run.answer) == ("failed", "")


def double_number(number: int) -> int:
    """Double a number.

    Args:
        number: Any number.
    """
    return 2 * number


@pytest.mark.parametrize("framework", TOOL_CALLING_FRAMEWORKS)
def test_step_of_undecorated_tool_is_inferred_from_requests(framework):
    script = [call("double_number", {"number": 21}), format_final_answer(framework, "Done")]
    with watch(script=script) as run:
        start_conversation(framework, AgentConfig("Help.", (double_number,)))("Double 21")
    (step,) = run.steps
    expected_result = '{"result": 42}' if framework == "adk" else "42"  # ADK wraps any result that is not a dict
    assert (step.tool, step.arguments, step.result) == ("double_number", {"number": 21}, expected_result)


def test_code_agent_used_directly_is_parsed_from_log():
    agent = get_adapter("smolagents-code").create_agent(AgentConfig("Help.", (get_weather,)), endpoint()).agent
    script = [
        format_tool_call("smolagents-code", "get_weather", city="Oslo"),
        format_final_answer("smolagents-code", "It's cold (very)."),
    ]
    with watch(script=script) as run:
        agent.run("Is it cold?")
    assert (run.question, run.answer) == ("Is it cold?", "It's cold (very).")
    assert [step.result for step in run.steps] == [generate_weather("Oslo")]


def test_step_result_is_unaffected_by_later_mutation():
    with watch() as run:
        get_weather("Oslo").clear()
    assert run.steps[0].result == generate_weather("Oslo")


def test_concurrent_frameworks_have_isolated_steps():
    def run_framework(framework):
        script = [format_tool_call(framework, "get_weather", city=framework), format_final_answer(framework, framework)]
        run = ask("travel", framework=framework, script=script)
        return [step.arguments["city"] for step in run.steps], run.answer

    expected = [([name], name) for name in FRAMEWORKS]
    assert list(map(run_framework, FRAMEWORKS)) == expected
    with ThreadPoolExecutor(len(FRAMEWORKS)) as executor:
        assert list(executor.map(run_framework, FRAMEWORKS)) == expected


def test_ask_works_inside_running_event_loop(framework):
    async def run_cell():
        return ask("travel", framework=framework, script=[format_final_answer(framework, "Hello")])

    assert [asyncio.run(run_cell()).answer for _ in range(2)] == ["Hello", "Hello"]


def test_reported_preserves_signature_and_supports_async_tools():
    @reported
    async def repeat_name(name: str, times: int = 2) -> str:
        return name * times

    with watch() as run:
        assert asyncio.run(repeat_name("hi")) == "hihi"
    assert inspect.getfullargspec(repeat_name).annotations["name"] is str
    assert (run.steps[0].arguments, run.steps[0].result) == ({"name": "hi"}, "hihi")


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ({"scenario": "tea"}, "Choose from: coffee"),
        ({"scenario": "coffee", "framework": "crew"}, "Choose from: by-hand"),
        ({"scenario": "coffee", "question": " "}, "question is empty"),
        ({"scenario": "coffee", "budget": 0}, "budget .* got 0"),
    ],
)
def test_invalid_arguments_raise_course_error(arguments, expected_message):
    with pytest.raises(CourseError, match=expected_message):
        ask(**arguments)


def test_numeric_string_argument_is_handled_as_framework_specifies(framework):
    script = [
        format_tool_call(framework, "search_coffee_shops", address="1 Elm St", n="2"),
        format_final_answer(framework, "Done."),
    ]
    run = ask("coffee", framework=framework, script=script)
    (step,) = run.steps
    if framework == "smolagents":  # it validates argument types and does not coerce them
        assert step.outcome == "raised" and "integer" in str(run.exchanges[1].request["messages"][-1])
    else:
        assert (step.outcome, len(step.result)) == ("returned", 2)


def test_digit_string_argument_is_not_converted(framework):
    script = [
        format_tool_call(framework, "update_router", phone_number="02025550143"),
        format_final_answer(framework, "Done."),
    ]
    assert ask("support", framework=framework, script=script).steps[0].arguments == {"phone_number": "02025550143"}


@pytest.mark.parametrize("framework", TOOL_CALLING_FRAMEWORKS)
def test_text_beside_tool_call_is_displayed_and_tool_runs_once(framework):
    script = [call("get_weather", {"city": "Oslo"}, text="Let me look."), format_final_answer(framework, "Cold.")]
    run = ask("travel", framework=framework, script=script)
    assert bool(run.exchanges[0].request.get("stream")) == (framework in ("llamaindex", "strands"))
    assert ([step.result for step in run.steps], run.answer) == ([generate_weather("Oslo")], "Cold.")
    assert "Let me look.\n          asks for get_weather" in repr(timeline(run))


def test_agent_runs_twice_in_one_script(recorded_framework):
    script = (
        f"from course_utils import ask; print([ask('travel', framework={recorded_framework!r}).status for _ in 'ab'])"
    )
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (process.stdout, process.stderr) == ("['answered', 'answered']\n", "")


def test_follow_up_message_is_logged_as_question():
    run_turn = start_conversation("smolagents", scenario_named("travel").brief)
    for question in ("Where to?", "And then?"):
        with watch(script=[format_final_answer("smolagents", "Oslo.")]) as run:
            run_turn(question)
        assert run.question == question
