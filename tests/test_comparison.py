import json
import threading
import time
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from unittest import mock

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from course_utils import ask, compare, savings, scoreboard, timeline, watch
from course_utils.comparison.results import load
from course_utils.comparison.runner import Comparison
from course_utils.comparison.summary import interval, summarize_results
from course_utils.errors import CourseError
from course_utils.llm import rate_limiter, retry
from course_utils.runs.record import deserialize_turns, serialize_turn
from course_utils.scenarios import SCENARIOS, scenario_named
from course_utils.views.report import render_report
from course_utils.views.scoreboard import create_cost_table
from course_utils.views.timeline import render_timeline

from .helpers import (
    create_completion,
    create_travel_reply,
    format_final_answer,
    format_malformed_call,
    format_tool_call,
    run_cli,
)

pytestmark = pytest.mark.usefixtures("home")


def create_comparison(tasks=3, seed=0, jobs=1, lean=False):
    return Comparison(["support"], ["by-hand"], tasks, seed, lean, jobs)


def interrupt_after_first_trial(comparison):
    def raise_interrupt(completed_trials):
        if completed_trials:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        comparison.run(raise_interrupt)
    return comparison


def test_compare_prints_row_per_scenario_and_framework_and_writes_report(provider, tmp_path):
    arguments = "--scenario coffee --scenario gala --framework by-hand --framework langchain --tasks 2 --json --report"
    process = run_cli("compare", *arguments.split(), tmp_path / "new directory" / "report.html")
    rows = json.loads(process.stdout)
    assert process.returncode == 0
    assert [(row["scenario"], row["framework"]) for row in rows] == [
        (scenario, framework) for scenario in ("coffee", "gala") for framework in ("by-hand", "langchain")
    ]
    expected_fields = {
        "tasks": 2,
        "passed": 0,
        "model_calls": 1,
        "prompt_tokens": 7,
        "completion_tokens": 2,
        "live_tasks": 2,
    }
    assert all(row.items() >= expected_fields.items() and row["seconds"] > 0 and not row["when_passed"] for row in rows)
    assert rows[0]["failures"] == rows[1]["failures"] != []  # the same tasks in each framework
    assert rows[0]["lines_of_code"] > rows[1]["lines_of_code"] and rows[1]["import_seconds"] > 0
    assert rows[1]["survives"] == {"Garbled call": False, "Unknown tool": True, "Failing tool": True}
    assert rows[0]["model"] == "custom:my-model" and rows[0]["hardware"] and "langgraph" in rows[0]["versions"]
    assert len(provider.requests) == 8  # profiling a framework makes no provider request

    page = BeautifulSoup((tmp_path / "new directory" / "report.html").read_bytes(), "html.parser")
    assert [image["src"][:15] for image in page("img")] == ["data:image/png;"] * 2 and not page(["script", "link"])
    assert [("Hi there" in failure.table.text) for failure in page("details")] == [True] * 8


def test_unwritable_report_path_is_rejected_before_any_run(provider, tmp_path):
    existing_path = tmp_path / "notes.html"
    existing_path.write_text("Mine")
    assert "is not a report" in run_cli("compare", "--report", existing_path).stderr
    assert "cannot be written" in run_cli("compare", "--report", existing_path / "report.html").stderr
    assert existing_path.read_text() == "Mine" and not provider.requests


def test_failed_trials_are_summarized_separately_and_scripted_trials_are_not_timed():
    specs = create_comparison(tasks=8).specs
    script = []
    for spec in specs:  # two updates where one is expected
        script += (
            [format_tool_call("by-hand", "update_router", phone_number=spec.task.metadata["phone"])]
            * 2
            * bool(spec.task.metadata["phone"])
        )
        script += ["No action is needed."]
    with watch(script=script, budget=len(script)):
        (row,) = summarize_results(create_comparison(tasks=8).run())
    assert 0 < row["passed"] == sum(not spec.task.metadata["phone"] for spec in specs) < 8
    assert (row["when_passed"]["model_calls"], row["when_failed"]["model_calls"]) == (1, 3)
    assert row["failure_kinds"] == {"wrong calls": 8 - row["passed"]} and row["seconds"] is None


def test_token_ratio_is_over_the_tasks_that_both_passed(provider):
    results = Comparison(["support"], ["by-hand", "langchain"], tasks=2).run()
    tokens = {("by-hand", 0): 100, ("by-hand", 1): 9000, ("langchain", 0): 200, ("langchain", 1): 5}
    trials = [
        replace(trial, failure="error" * (count == 5), run=trial.run | {"prompt_tokens": count})
        for trial in results.trials
        for count in [tokens[trial.framework, trial.number]]
    ]
    results = replace(results, trials=trials)
    scoreboard_text = " ".join(repr(scoreboard(results)).split())
    assert "| 1 error | 5 |" in scoreboard_text
    rows = create_cost_table(results).rows
    assert [(row["Tokens in"], row["Ratio"]) for row in rows] == [("4,550", "1.0"), ("200", "2.0")]
    assert "LangChain | 200 | 200 | 100% | 1/2 | 1/2 |" in " ".join(repr(savings(results, results)).split())
    failed_trials = [replace(trial, failure="error") if trial.framework == "by-hand" else trial for trial in trials]
    assert "LangChain | 1 | 1.0 | 200 |" in " ".join(repr(scoreboard(replace(results, trials=failed_trials))).split())
    unpaired_savings = savings(results, replace(results, trials=failed_trials))
    assert "By hand | - | - | - | 2/2 | 0/2 |" in " ".join(repr(unpaired_savings).split())


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ([format_tool_call("by-hand", "get_weather", city="Oslo")] * 15, "hit a limit"),
        ([""], "error"),
        (["Ljubljana."], "wrong calls"),
        (
            [
                format_tool_call("by-hand", "top_destinations", region="Europe"),
                format_tool_call("by-hand", "get_weather", city="Ljubljana"),
                "Ghent.",
            ],
            "wrong answer",
        ),
    ],
)
def test_grade_reports_failure_kind(script, kind):
    assert scenario_named("travel").grade(ask("travel", script=script)).kind == kind


def test_deserialized_run_renders_same_timeline(framework):
    steps = [format_tool_call(framework, "get_weather", city=city) for city in ("Oslo", "?")]
    for last_reply in (format_final_answer(framework, "Mild."), format_malformed_call(framework, "get_weather")):
        run = ask(
            "travel", framework=framework, script=[*steps, format_tool_call(framework, "nothing"), last_reply], budget=4
        )
        record, turns = json.loads(json.dumps([run.to_record(), list(map(serialize_turn, run.turns))]))
        assert render_timeline(run.title, run.question, record, deserialize_turns(turns, "scripted")) == timeline(run)


def test_interrupted_comparison_resumes_and_completed_comparison_restarts(provider):
    results_path = interrupt_after_first_trial(create_comparison()).path
    (first_trial,) = load(results_path).trials
    results_path.write_bytes(results_path.read_bytes() + b'{"format": 1, "tri')  # a truncated write
    assert create_comparison().run().trials[::3] == [first_trial]
    assert len(provider.requests) == 3
    create_comparison().run()
    assert len(provider.requests) == 6


def test_results_path_depends_on_model_seed_and_prompt(provider, monkeypatch):
    assert create_comparison(jobs=2).path == create_comparison().path
    results_paths = {create_comparison().path, create_comparison(seed=1).path, create_comparison(lean=True).path}
    monkeypatch.setenv("COURSE_MODEL", "custom:another")
    assert len(results_paths | {create_comparison().path}) == 4


def test_unavailable_model_aborts_comparison_without_scoring(provider):
    success_reply = provider.reply
    provider.reply = lambda request: success_reply if len(provider.requests) == 1 else (402, {"error": "Out of credit"})
    with pytest.raises(CourseError, match="Out of credit"):
        create_comparison().run()
    provider.reply = success_reply
    assert [trial.run["status"] for trial in create_comparison().run().trials] == ["answered"] * 3
    assert len(provider.requests) == 4


def test_request_rejected_by_model_fails_its_task(provider):
    provider.reply = (400, {"error": "The prompt is too long"})
    (trial,) = create_comparison(tasks=1).run().trials
    assert "too long" in trial.problems[0]


def test_hosted_model_runs_four_concurrent_tasks_with_isolated_steps(provider, framework):
    barrier = threading.Barrier(4, timeout=30)

    def create_reply(request):
        barrier.wait()
        return 200, create_travel_reply(request)

    provider.reply = create_reply
    trials = compare("travel", framework, tasks=4).trials
    assert [[step["tool"] for step in trial.run["steps"]] for trial in trials] == [
        ["top_destinations", "get_weather"]
    ] * 4


def test_rate_limit_delays_requests_and_delay_is_not_timed(provider, monkeypatch):
    monkeypatch.setenv("COURSE_RATE_LIMIT", "2")
    monkeypatch.setattr(rate_limiter, "WINDOW_SECONDS", 1)
    retry.rate_limiters.clear()
    start_time = time.monotonic()
    trials = create_comparison(tasks=4, jobs=4).run().trials
    assert time.monotonic() - start_time >= 1
    assert sum(trial.run["seconds"] - trial.live_seconds > 0.01 for trial in trials) == 2


@given(st.lists(st.floats(0, 100), max_size=60), st.integers(1, 8))
def test_rate_limiter_never_exceeds_requests_per_minute(intervals, requests_per_minute):
    limiter, now, start_times = rate_limiter.RateLimiter(), 0, []
    for interval_seconds in intervals:
        now += interval_seconds
        with mock.patch.object(rate_limiter, "time", mock.Mock(monotonic=lambda now=now: now)):
            start_times.append(now + limiter.reserve_slot(requests_per_minute))
    assert all(earlier <= later + 1e-6 for earlier, later in pairwise(start_times))
    assert all(
        later - earlier > 60 for earlier, later in zip(start_times, start_times[requests_per_minute:], strict=False)
    )


def test_concurrent_run_of_same_comparison_is_rejected(provider):
    with pytest.raises(CourseError, match="already running"):
        create_comparison().run(lambda completed_trials: create_comparison().run())


def test_unknown_framework_is_rejected_before_any_run(provider):
    process = run_cli("compare", "--framework", "by-hand", "--framework", "langchian")
    assert process.stderr.startswith("There is no framework") and not provider.requests


def test_corrupt_results_file_raises_and_is_not_modified():
    comparison = create_comparison()
    comparison.path.write_text("{")
    with pytest.raises(CourseError, match="is damaged"):
        comparison.run()
    assert comparison.path.read_text() == "{"


def test_report_escapes_html(provider, monkeypatch):
    markup = "</title><script>alert(1)</script>"
    monkeypatch.setenv("COURSE_MODEL", f"custom:{markup}")
    provider.reply = (200, create_completion(markup))
    page = BeautifulSoup(render_report(create_comparison(tasks=1).run()), "html.parser")
    assert not page("script") and markup in page.h1.text and markup in page.details.text


def test_confidence_intervals_match_reference_values():
    assert [interval(*score) for score in ((10, 10), (0, 10), (8, 10))] == [(0.722, 1), (0, 0.278), (0.49, 0.943)]


@given(st.sampled_from(SCENARIOS), st.integers(0, 10**6))
def test_generated_tasks_are_unique_and_prefix_stable(name, seed):
    tasks = scenario_named(name).tasks(10, seed)
    assert len(set(tasks)) == 10 and scenario_named(name).tasks(5, seed) == tasks[:5]
