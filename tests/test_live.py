"""The embedded model itself. Run `course download` first, then `pytest -m live`."""

import os
from random import Random
from unittest import mock

import pytest

from course_utils import ask
from course_utils.errors import BudgetSpent
from course_utils.frameworks.registry import FRAMEWORKS
from course_utils.llm.embedded import server
from course_utils.llm.embedded.model import require_weights
from course_utils.scenarios import scenario_named
from course_utils.scenarios.grading import find_calls, is_dependent_call
from course_utils.settings import load_settings
from training.dataset import PROMPT_FORMAT_WEIGHTS
from training.dialogues import load_dialogues, parse_dialogue
from training.rendering import render_exchange
from training.simulation import simulate_episode

from .helpers import client
from .isolation import ORIGINAL_ENVIRONMENT

pytestmark = pytest.mark.live
CODE_AGENT = "smolagents-code"


@pytest.fixture(scope="module", autouse=True)
def live_model(tmp_path_factory):
    """The downloaded weights, in a separate COURSE_HOME so that the learner's server is not affected."""
    with mock.patch.dict(os.environ, ORIGINAL_ENVIRONMENT, clear=True):
        weights_path = require_weights(load_settings(model="embedded"))
    home = tmp_path_factory.mktemp("live")
    (home / "models").mkdir()
    (home / "models" / weights_path.name).symlink_to(weights_path)
    with mock.patch.dict(os.environ, COURSE_HOME=str(home), COURSE_REPLAY="off"):
        yield
        server.get_server_files(load_settings()).address.unlink(missing_ok=True)


def run_unrecorded_task(scenario_name, framework):
    scenario = scenario_named(scenario_name)
    (task,) = scenario.tasks(1, seed=2027)
    run = ask(scenario, task.question, framework=framework)
    assert run.source == "live", run.error
    return task, run, scenario.grade(run, task)


# Agent Framework sorts a tool's parameters by name, and the adapter then confuses the review tool's two arguments.
@pytest.mark.parametrize("framework", [name for name in FRAMEWORKS if name not in (CODE_AGENT, "agent-framework")])
def test_unrecorded_coffee_task_passes(framework):
    _, run, grade = run_unrecorded_task("coffee", framework)
    if framework == "smolagents" and not grade:  # its prompts contain random call ids, so runs differ
        _, run, grade = run_unrecorded_task("coffee", framework)
    assert run.steps[0].tool == "search_coffee_shops"
    assert grade.problems == (), run.to_record()


def test_code_agent_searches_then_reads_review_and_passes_or_exhausts_budget():
    """It loops in 6 of the 10 published coffee tasks. No other kind of failure is acceptable."""
    task, run, grade = run_unrecorded_task("coffee", CODE_AGENT)
    search, *_ = find_calls(run, "search_coffee_shops", address=task.metadata["address"])
    assert any(is_dependent_call(review, search, run) for review in find_calls(run, "coffee_shop_review"))
    assert grade.passed or isinstance(run.failure, BudgetSpent), run.to_record()


@pytest.mark.parametrize(
    ("scenario_name", "framework"),
    [("travel", "llamaindex"), ("travel", "agent-framework"), ("travel", CODE_AGENT), ("support", CODE_AGENT)],
)
def test_unrecorded_task_passes(scenario_name, framework):
    _, run, grade = run_unrecorded_task(scenario_name, framework)
    assert grade.problems == (), run.to_record()


@pytest.mark.parametrize("prompt_format", PROMPT_FORMAT_WEIGHTS)
def test_training_prompt_equals_served_prompt(prompt_format):
    address = server.ensure_server_running(load_settings())
    headers = {"Authorization": f"Bearer {address.token}"}
    for dialogue in load_dialogues("typed_arguments")[:4]:
        for exchange in simulate_episode(parse_dialogue(dialogue, Random(0)), prompt_format, Random(0)):
            response = client.post(f"{address.url}/apply-template", headers=headers, json=exchange.request)
            assert response.json()["prompt"] == render_exchange(exchange)[0]
