"""A planner and a subagent in each framework share one budget, and the timeline attributes each call to its agent."""

import re
from contextlib import suppress
from itertools import chain, count

import pytest
from beeai_framework.tools.handoff import HandoffTool
from llama_index.core.agent.workflow import AgentWorkflow
from smolagents import LogLevel, ToolCallingAgent

from course_utils import endpoint, timeline, watch
from course_utils.errors import BudgetSpent, CourseError
from course_utils.frameworks.base import AgentConfig
from course_utils.frameworks.registry import get_adapter
from course_utils.llm.scripts import call
from course_utils.scenarios import scenario_named

from .helpers import format_final_answer, post_chat

DELEGATION_CALLS = {
    "langchain": call("adviser", {"task": "Oslo?"}),
    "llamaindex": call("handoff", {"to_agent": "adviser", "reason": "Travel."}),
    "smolagents": call("adviser", {"task": "Oslo?"}),
    "beeai": call("adviser", {"task": "Oslo?"}),
}


def run_team(framework, script, budget=15):
    adapter = get_adapter(framework)
    adviser = adapter.create_agent(scenario_named("travel").brief, endpoint("adviser"))
    subagent = adviser.agent

    def ask_adviser(task: str) -> str:
        """Ask the adviser.

        Args:
            task: A question.
        """
        return adapter.run_turn(adviser, task)

    ask_adviser.__name__ = "adviser"  # the tool name in DELEGATION_CALLS
    planner = adapter.create_agent(
        AgentConfig("Plan.", (ask_adviser,) * (framework == "langchain")), endpoint("planner")
    )
    team = planner.agent
    if framework == "beeai":
        team = type(team)(llm=team._llm, tools=[HandoffTool(subagent, name="adviser", description="Advises.")])
    elif framework != "langchain":
        subagent.name, subagent.description = "adviser", "Advises."
    if framework == "smolagents":
        team = ToolCallingAgent([], team.model, managed_agents=[subagent], verbosity_level=LogLevel.OFF)
    elif framework == "llamaindex":
        team.name, team.description = "planner", "Plans."
        team = AgentWorkflow([team, subagent], root_agent="planner")
    planner.agent = team
    with suppress(BudgetSpent), watch(script=chain([DELEGATION_CALLS[framework]], script), budget=budget) as run:
        adapter.run_turn(planner, "Is Oslo warm?")
    return run


@pytest.mark.parametrize("framework", ["langchain", "smolagents", "beeai"])
def test_timeline_lists_subagent_steps_before_its_result(framework):
    script = [
        call("get_weather", {"city": "Oslo"}),
        format_final_answer(framework, "Mild."),
        format_final_answer(framework, "It is mild."),
    ]
    output = repr(timeline(run_team(framework, script)))
    pattern = (
        r"planner: asks for adviser.*adviser: asks for get_weather.*temperature_c.*adviser: (writes the answer|Mild)"
    )
    assert re.search(
        pattern + r".*Tool +adviser\(.*Mild\..*planner: writes the answer.*It is mild", output, re.DOTALL
    ), output


def test_subagent_answers_after_handoff():
    run = run_team("llamaindex", [call("get_weather", {"city": "Oslo"}), "Mild."])
    assert ([exchange.agent for exchange in run.exchanges], run.answer) == (["planner", "adviser", "adviser"], "Mild.")


@pytest.mark.parametrize("framework", DELEGATION_CALLS)
def test_budget_is_shared_by_all_agents(framework):
    run = run_team(framework, (call("get_weather", {"city": f"Town {index}"}) for index in count()), budget=4)
    assert (run.status, [exchange.agent for exchange in run.exchanges]) == ("stopped", ["planner", *["adviser"] * 3])


def test_agent_name_allows_spaces_and_accents_but_rejects_slash():
    with watch(script=["Hi"]) as run:
        post_chat(endpoint("guide du café"))
    assert run.exchanges[0].agent == "guide du café"
    with pytest.raises(CourseError, match="a/b"):
        endpoint("a/b")
