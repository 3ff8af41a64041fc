import json

import pytest

from benchmarks.published_tables import PAGE_PATHS, fill_measured_sections
from course_utils import ask
from course_utils.comparison.results import published
from course_utils.comparison.summary import summarize_results
from course_utils.llm.embedded.model import get_fingerprint
from course_utils.runs.log import text_of
from course_utils.scenarios import SCENARIOS, scenario_named

from .helpers import RECORDED_FRAMEWORKS, run_cli


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_lean_agent_sends_fewer_tokens_with_same_instructions_and_tools(scenario, recorded_framework):
    lean, stock = ask(scenario, framework=recorded_framework, lean=True), ask(scenario, framework=recorded_framework)
    assert lean.source == stock.source == "recorded"  # so the lean agent did not mutate the stock prompt
    request, config = lean.exchanges[0].request, scenario_named(scenario).brief
    assert config.instructions in text_of(request["messages"][0])
    # The instructions may name a tool too. A code agent is sent no schemas: its system prompt lists the tools.
    tool_listing = str(request.get("tools") or text_of(request["messages"][0]).replace(config.instructions, ""))
    assert all(tool.__name__ in tool_listing for tool in config.tools)
    max_token_ratio = 0.5 if recorded_framework in ("smolagents", "smolagents-code", "beeai") else 0.99
    assert lean.exchanges[0].prompt_tokens <= max_token_ratio * stock.exchanges[0].prompt_tokens


def test_ask_command_accepts_lean_option():
    result = json.loads(run_cli("ask", "travel", "--framework", "smolagents", "--lean", "--json").stdout)
    assert (
        result["status"] == "answered"
        and result["prompt_tokens"] < ask("travel", framework="smolagents").prompt_tokens / 2
    )


@pytest.mark.parametrize(("name", "tasks"), [("stock", 10), ("lean", 5)])
def test_published_results_are_complete_live_and_from_embedded_model(name, tasks):
    results = published(name)
    assert results.setup.model == f"embedded {get_fingerprint()}"
    assert [row["live_tasks"] for row in summarize_results(results)] == [tasks] * len(SCENARIOS) * len(
        RECORDED_FRAMEWORKS
    )
    generated_tasks = {scenario: scenario_named(scenario).tasks(tasks, results.setup.seed) for scenario in SCENARIOS}
    assert all(trial.question == generated_tasks[trial.scenario][trial.number].question for trial in results.trials)


@pytest.mark.parametrize("path", PAGE_PATHS, ids=lambda path: path.name)
def test_docs_match_published_results(path):
    page = path.read_text(encoding="utf-8")
    assert "<!-- measured: " in page and fill_measured_sections(page) == page
