"""The validity of a comparison: outages, resumption, intervals and costs."""

import os
import signal
import subprocess
import time
from dataclasses import replace

import pytest

from course_utils import Scenario, Task, compare, llm_judge, scoreboard
from course_utils.comparison.models import create_model_settings
from course_utils.comparison.profiles import measure_profile
from course_utils.comparison.runner import Comparison
from course_utils.comparison.signatures import measure_signatures
from course_utils.comparison.summary import interval, summarize_results
from course_utils.errors import CourseError, ModelError
from course_utils.frameworks.registry import get_adapter
from course_utils.llm import retry
from course_utils.scenarios.travel import SCENARIO
from course_utils.settings import load_settings
from course_utils.views.report import render_report
from course_utils.views.scoreboard import create_cost_table, create_difference_table

from .fake_provider import ProviderTraits
from .helpers import COURSE_COMMAND, create_completion

pytestmark = pytest.mark.usefixtures("home")
SCENARIO_FILE = '''
from course_utils import Scenario, Task
import limits, rates, time

START_TIME, RATES = time.time(), rates.Rates()
STOCK = {"M8": 140}

def get_stock(sku: str) -> int:
    """Get the stock."""
    return min(STOCK[sku], limits.MAXIMUM, START_TIME, *(RATES.get_rate() for _ in sku))

SCENARIO = Scenario("parts", "Help.", [get_stock], [Task("One?", expected_text="Hi"), Task("Two?")])
'''


def create_scenario(task_count, **options):
    tasks = [Task(f"Question {index}", expected_text="Hi") for index in range(task_count)]
    return Scenario("greetings", "Greet.", [], tasks, **options)


@pytest.mark.parametrize(
    "failure",
    [
        (400, {"error": "You have reached your usage limits."}),
        (403, {}),
        (500, {}),
        (503, {}),
        (200, b"Sign in"),
        (200, create_completion("", "error")),
    ],
)
def test_outage_stops_the_comparison_and_it_resumes(provider, monkeypatch, failure):
    monkeypatch.setattr(retry, "RETRY_TIMEOUT_SECONDS", 0.05)
    success_reply, scenario = provider.reply, create_scenario(12)
    provider.reply = lambda request: success_reply if len(provider.requests) < 10 else failure
    with pytest.raises(ModelError):
        Comparison(scenario, "by-hand", jobs=1).run()
    provider.reply, provider.requests = success_reply, []
    assert [trial.failure for trial in compare(scenario, "by-hand").trials] == [""] * 12
    assert len(provider.requests) == 3


@pytest.mark.parametrize("failure", [(400, {"error": "No"}), (403, {"error": "Flagged"}), (500, {}), (504, {}), None])
def test_error_on_one_task_fails_only_that_task(provider, monkeypatch, failure):
    monkeypatch.setenv("COURSE_TIMEOUT", "30" if failure else "1")
    success_reply = provider.reply
    provider.reply = lambda request: failure if "Question 1" in str(request) else success_reply
    assert [trial.failure for trial in Comparison(create_scenario(3), "by-hand", jobs=1).run().trials] == [
        "",
        "error",
        "",
    ]


def test_repeats_do_not_narrow_the_interval(provider):
    generated_scenario = replace(create_scenario(1), dataset=lambda rng: Task(f"Question {rng.randrange(4)}"))
    for results in (
        compare(create_scenario(4), "by-hand", repeats=5),
        compare(generated_scenario, "by-hand", tasks=20),
    ):
        (row,) = summarize_results(results)
        assert (row["tasks"], row["passed"], row["distinct_tasks"], row["interval"]) == (20, 20, 4, interval(4, 4))


def test_setup_runs_before_each_trial_and_trials_do_not_overlap(provider):
    events = []
    provider.reply = lambda request: events.append("call") or time.sleep(0.02) or (200, create_completion("Hi"))
    Comparison(create_scenario(4, setup=lambda: events.append("setup")), "by-hand", jobs=4).run()
    assert events == ["setup", "call"] * 4


@pytest.mark.parametrize(
    ("file_name", "old_text", "new_text", "is_resumed"),
    [
        ("parts.py", "", "", True),
        ("parts.py", "Help.", "Assist.", False),
        ("parts.py", "140", "141", False),
        ("parts.py", '"Hi"', '"Hello"', False),
        ("limits.py", "999", "9", False),
        ("rates.py", "500", "5", False),
    ],
)
def test_edited_scenario_starts_a_new_comparison(provider, tmp_path, file_name, old_text, new_text, is_resumed):
    (tmp_path / "parts.py").write_text(SCENARIO_FILE)
    (tmp_path / "limits.py").write_text("MAXIMUM = 999")
    (tmp_path / "rates.py").write_text("class Rates:\n    def get_rate(self): return 500")
    first_path = Comparison(tmp_path / "parts.py", "by-hand").path
    (tmp_path / file_name).write_text((tmp_path / file_name).read_text().replace(old_text, new_text))
    assert (Comparison(tmp_path / "parts.py", "by-hand").path == first_path) == is_resumed


def test_code_data_or_rubric_edited_in_a_cell_starts_a_new_comparison(provider):
    def get_path(factor=1, initial_count=5, rubric="Polite.", current_count=0):
        source = f"""
INITIAL, STOCK = [{initial_count}], [{current_count}]
def reset():
    STOCK[:] = INITIAL
def get_stock() -> int:
    'Get the stock.'
    return {factor} * STOCK[0]
"""
        exec(compile(source, "cell", "exec"), cell := {})
        options = {"tools": [cell["get_stock"]], "setup": cell["reset"], "scorers": [llm_judge(rubric)]}
        return Comparison(replace(create_scenario(1), **options), "by-hand").path

    assert get_path() == get_path(current_count=3)
    assert len({get_path(), get_path(factor=2), get_path(initial_count=6), get_path(rubric="Brief.")}) == 4


def test_several_models_get_their_own_rows(provider):
    provider.reply = lambda request: (200, create_completion("Hi" if request["model"] == "good" else "No"))
    results = compare(create_scenario(2), ["by-hand", "langchain"], models=["custom:good", "custom:bad"])
    assert [(row["model"], row["framework"], row["passed"]) for row in summarize_results(results)] == [
        ("custom:good", "by-hand", 2),
        ("custom:good", "langchain", 2),
        ("custom:bad", "by-hand", 0),
        ("custom:bad", "langchain", 0),
    ]
    assert "LangChain on custom:bad: wrong answer" in render_report(results)


def test_missing_key_of_a_later_model_is_found_before_any_call(env_file, provider, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(CourseError, match="OPENAI_API_KEY"):
        compare(create_scenario(1), "by-hand", models=["custom:good", "openai:gpt-4o-mini"])
    assert not provider.requests


def test_custom_servers_address_and_key_are_not_used_for_another_provider(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "other-key")
    (settings,) = create_model_settings(load_settings(), ["openai:gpt-4o-mini"]).values()
    assert (settings.base_url, settings.api_key.get_secret_value()) == ("", "")


def test_cost_is_in_dollars_only_where_the_price_is_known(provider, monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "openai:gpt-4o-mini")
    provider.reply[1]["usage"] = {"prompt_tokens": 100_000, "completion_tokens": 10_000}
    results = compare(create_scenario(1), "by-hand", models=["openai:gpt-4o-mini", "openai:unreleased"])
    assert [row["cost_usd"] for row in summarize_results(results)] == [pytest.approx(0.015 + 0.006), None]
    assert [row["USD"] for row in create_cost_table(results).rows] == ["0.02100", "unknown"]


def test_failing_framework_does_not_change_other_frameworks_costs(provider):
    results = compare(create_scenario(4), ["by-hand", "langchain", "llamaindex"])
    trials = [
        replace(trial, run=trial.run | {"prompt_tokens": 100 * (trial.number + 1)}, failure="error" * is_failure)
        for trial in results.trials
        for is_failure in [trial.framework == "llamaindex" and trial.number > 0]
    ]
    rows = create_cost_table(replace(results, trials=trials)).rows
    assert [(row["Passed runs"], row["Tokens in"], row["Ratio"]) for row in rows] == [
        ("4", "250", "1.0"),
        ("4", "250", "1.0"),
        ("1", "100", "1.0"),
    ]


def test_report_lists_option_differences_translations_and_unknown_tokens(fake_provider):
    fake_provider.traits = ProviderTraits(rejected_options=("temperature",), sends_usage=False)
    results = compare(replace(SCENARIO, dataset=[SCENARIO.lesson_task]), ["by-hand", "smolagents"])
    results = replace(results, profiles=[measure_profile(name) for name in results.setup.frameworks])
    by_hand, smolagents = create_difference_table(results).rows
    assert (by_hand["Options"], by_hand["Translated"]) == ("-", "dropped temperature")
    assert 'tool_choice="required"' in smolagents["Options"]
    assert create_cost_table(results).rows[0]["Tokens in"] == "unknown"
    assert "Tool signatures" in repr(scoreboard(results)) and "Tool signatures" in render_report(results)


def test_signatures_are_measured():
    assert set(measure_signatures(get_adapter("langchain")).values()) == {"yes"}
    signatures = measure_signatures(get_adapter("smolagents"))
    assert (signatures["Async"], signatures["List"]) == ("no", "yes")
    assert measure_signatures(get_adapter("llamaindex"))["Date"] == "raw JSON"


def test_empty_file_from_a_full_disk_does_not_block_the_comparison(provider):
    comparison = Comparison(create_scenario(1), "by-hand")
    comparison.path.touch()
    assert len(comparison.run().trials) == 1


@pytest.mark.skipif(os.name == "nt", reason="It sends a POSIX signal.")
def test_ctrl_c_exits_cleanly_and_keeps_finished_trials(provider):
    success_reply = provider.reply
    provider.reply = lambda request: success_reply if len(provider.requests) < 3 else None
    command = [*COURSE_COMMAND, "compare", "--framework", "by-hand", "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while len(provider.requests) < 3 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        error_output = process.stderr.read()
    assert process.returncode == 130 and "resume" in error_output and "Traceback" not in error_output
    provider.reply = success_reply
    assert len(compare(frameworks="by-hand").trials) == 4 and len(provider.requests) == 5
