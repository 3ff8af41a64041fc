import json
from base64 import b64decode
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from langgraph.graph import START, MessagesState, StateGraph

from course_utils import ask, diagram, timeline, wire
from course_utils.errors import CourseError
from course_utils.runs.log import Exchange
from course_utils.runs.tokens import split_tokens

from .helpers import format_final_answer, format_tool_call


def test_wire_shows_exact_requests_and_replies(recorded_framework):
    run = ask("travel", framework=recorded_framework)
    details_elements = BeautifulSoup(wire(run).html, "html.parser").find_all("details")
    displayed_bodies = [
        json.loads(element.pre.text) for element in details_elements if element.summary.text.endswith("as JSON")
    ]
    assert displayed_bodies == [body for exchange in run.exchanges for body in (exchange.request, exchange.reply)]


def test_only_history_tokens_grow_between_calls(recorded_framework):
    first_split, *_, last_split = split_tokens(ask("travel", framework=recorded_framework).exchanges)
    assert first_split[:2] == last_split[:2] and last_split.history > first_split.history > 0
    assert (first_split.tool_schemas == 0) == (recorded_framework == "smolagents-code")


@given(st.lists(st.tuples(st.text(), st.text(), st.integers(0, 10**6)), min_size=1, max_size=4))
def test_token_split_sums_to_reported_total(calls):
    exchanges = [
        Exchange(
            {"messages": [{"role": "system", "content": system}, {"role": "user", "content": user}]},
            {"usage": {"prompt_tokens": total}},
            "live",
            "any",
        )
        for system, user, total in calls
    ]
    splits = split_tokens(exchanges)
    assert [sum(split) for split in splits] == [total for *_, total in calls] and min(map(min, splits)) >= 0


def test_runs_of_unequal_length_render_side_by_side():
    runs = ask("travel"), ask("coffee", framework="llamaindex")
    rows = BeautifulSoup(wire(*runs).html, "html.parser").find_all("tr")[1:-1]
    assert len(rows) == runs[1].model_calls and [bool(cell.text.strip()) for cell in rows[-1]("td")] == [False, True]
    columns = BeautifulSoup(timeline(*runs).html, "html.parser").find_all("table")
    assert [element.text for element in columns] == [
        BeautifulSoup(timeline(run).html, "html.parser").table.text for run in runs
    ]


def test_wire_escapes_html(framework):
    markup = "</pre><script>alert(1)</script><img src=x>"
    script = [format_tool_call(framework, "get_weather", city=markup), format_final_answer(framework, markup)]
    page = BeautifulSoup(wire(ask("travel", markup, framework=framework, script=script)).html, "html.parser")
    assert not page(["script", "img"]) and markup in page.text and "tokens not counted" in page.text


def test_diagram_has_distinct_node_positions_and_every_edge():
    builder = StateGraph(MessagesState)
    for name in ("<a & b>", "left", "right"):
        builder.add_node(name, lambda state: {})
    builder.add_edge(START, "<a & b>").add_conditional_edges(
        "<a & b>", lambda state: "left", ["left", "right", "<a & b>"]
    )
    source = BeautifulSoup(diagram(builder.compile()).html, "html.parser").img["src"]
    svg = ElementTree.fromstring(b64decode(source.partition(",")[2]))
    positions = {text.text: (text.get("x"), text.get("y")) for text in svg.findall("{*}text") if text.text}
    assert set(positions) == {"START", "<a & b>", "left", "right", "END"} and len(set(positions.values())) == 5
    assert sorted("stroke-dasharray" in path.attrib for path in svg.findall("{*}path")) == [False] * 3 + [True] * 3


@pytest.mark.parametrize(("view", "expected_message"), [(wire, "takes a run"), (diagram, r"\.compile\(\)")])
def test_views_reject_unsupported_argument(view, expected_message):
    with pytest.raises(CourseError, match=expected_message):
        view(StateGraph(MessagesState))
