"""Runs a question or a conversation through one framework."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from os import PathLike
from threading import Lock
from typing import Any

from .._internal.concurrency import resolve_awaitable
from .._internal.json_types import Json
from ..errors import CassetteError, CourseError
from ..llm.endpoint import endpoint
from ..runs.registry import watch
from ..runs.reporting import Tool, bind_to_run, copy_tool_metadata
from ..runs.run import DEFAULT_BUDGET, Run
from ..scenarios import ScenarioSource, resolve_scenario
from .base import AgentConfig
from .registry import DEFAULT_FRAMEWORK, get_adapter, get_title

_import_lock = Lock()  # threads that import a framework at the same time can deadlock


def ask(
    scenario: ScenarioSource,
    question: str | Sequence[str] | None = None,
    *,
    framework: str = DEFAULT_FRAMEWORK,
    lean: bool = False,
    budget: int = DEFAULT_BUDGET,
    script: Iterable[str | Json] | None = None,
    cassette: str | PathLike[str] | None = None,
) -> Run:
    """Ask a scenario's agent a question, by default its first. If the agent fails, `run.error` has the cause.

    With `lean`, the agent has short prompts in place of its framework's stock ones. With `cassette`, the run is
    recorded in that file the first time, and later raises CassetteError if it differs.
    """
    scenario = resolve_scenario(scenario)
    question = scenario.lesson_task.question if question is None else question
    scenario.run_setup()
    return run_agent(
        replace(scenario.brief, lean=lean), question, framework, budget=budget, script=script, cassette=cassette
    )


def run_agent(
    config: AgentConfig,
    question: str | Sequence[str],
    framework: str,
    on_start: Callable[[Run], object] = lambda run: None,
    **watch_options: Any,
) -> Run:
    """Build an agent and send it each turn of `question`. An agent's exception is stored in the run, not raised."""
    adapter = get_adapter(framework)
    questions = [question] if isinstance(question, str) else question
    if not questions or not all(text.strip() for text in questions):
        raise CourseError("The question is empty. Type one, or leave it out to ask the lesson's own.")
    with _import_lock:
        is_async = inspect.iscoroutinefunction(adapter.agent_module.Conversation.run_turn)
    run = None
    try:
        with watch(get_title(framework) + ", lean" * config.lean, private=True, **watch_options) as run:
            run.question = "\n".join(questions)
            on_start(run)
            tools = [bind_to_run(run, _adapt_tool(tool, is_async)) for tool in config.tools]
            agent = adapter.create_agent(replace(config, tools=tools), endpoint())
            for text in questions:
                run.answer = adapter.run_turn(agent, text)
                if run.error:
                    break
                _reject_pending_calls(run)
    except Exception as error:
        if run is None or isinstance(error, CassetteError):
            raise
    return run


def _reject_pending_calls(run: Run) -> None:
    """Some frameworks skip a call that they cannot run, and return the reply's text as the answer."""
    for step in run.turns[-1].steps if run.turns else []:
        if step.outcome == "unknown":
            raise RuntimeError(f"The agent ended without running the model's last tool call, {step.tool}.")


def _adapt_tool(tool: Tool, is_async_framework: bool) -> Tool:
    """Await the tool's result unless the framework will. A plain decorator can hide that a tool is async."""
    if is_async_framework and inspect.iscoroutinefunction(tool):
        return tool
    return copy_tool_metadata(tool, lambda *args, **kwargs: resolve_awaitable(tool(*args, **kwargs)))
