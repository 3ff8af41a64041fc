import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from course_utils import ask, reported, side_by_side, timeline, watch
from course_utils.errors import CourseError
from course_utils.llm.scripts import call
from course_utils.tools.weather import generate_weather

from .helpers import format_final_answer, format_tool_call


@reported
def echo_value(value):
    return value


def parse_html(view):
    return BeautifulSoup(view.html, "html.parser")


def test_timeline_shows_same_content_for_every_framework(framework):
    script = [format_tool_call(framework, "get_weather", city="Oslo"), format_final_answer(framework, "Bring a coat.")]
    view = timeline(ask("travel", "Is Oslo cold?", framework=framework, script=script))
    temperature = str(generate_weather("Oslo")["temperature_c"])
    for rendered_text in (repr(view), parse_html(view).get_text()):
        expected_substrings = [
            "Is Oslo cold?",
            'get_weather(city="Oslo")',
            temperature,
            "Answer",
            "Scripted replies",
            "fictional",
        ]
        indices = [rendered_text.index(substring) for substring in expected_substrings]
        assert indices == sorted(indices)


def test_recorded_timeline_shows_tokens_and_is_deterministic():
    run = ask("travel")
    assert f"{run.prompt_tokens:,} tokens in" in timeline(run).html
    assert "Recorded replies of the embedded model" in timeline(run).html
    assert timeline(run) == timeline(ask("travel"))


def test_stopped_run_shows_steps_and_reason():
    run = ask("travel", budget=1, script=[call("get_weather", {"city": "Oslo"}, text="One moment.")])
    for view in (timeline(run), side_by_side([run])):
        assert "budget of 1 " in repr(view) and "budget of 1 " in view.html
    assert "One moment." in repr(timeline(run)) and "temperature_c" in repr(timeline(run))


def test_views_escape_html_and_ansi_codes():
    markup = '<script>alert(1)</script><img src=x onerror="a">\x1b[2J'
    with watch(markup, script=[call(markup, {markup: markup}, text=markup), markup]) as run:
        ask("travel", markup, framework="by-hand")
        echo_value(markup)
    for view in (timeline(run), side_by_side([run])):
        assert not parse_html(view).find_all(["script", "img"])
        assert "<script>" in parse_html(view).get_text()
        assert "\x1b" not in repr(view)


@given(
    st.recursive(st.none() | st.floats() | st.text() | st.binary(), lambda inner: st.lists(inner) | st.tuples(inner))
)
def test_timeline_renders_any_result_type(value):
    with watch() as run:
        echo_value(value)
    assert "1 tool call" in timeline(run).html


def test_large_result_is_truncated_only_in_view():
    with watch() as run:
        echo_value("x" * 1_000_000)
    assert len(timeline(run).html) < 20_000
    assert "996,000 more characters" in repr(timeline(run))
    assert len(run.steps[0].result) == 1_000_000


def test_timeline_rejects_non_run_argument():
    with pytest.raises(CourseError, match="not a dict"):
        timeline({"messages": []})
