"""Connects smolagents' tool-calling agent to the course."""

import logging
from collections.abc import Sequence
from functools import cache, wraps
from random import Random
from string import ascii_letters, digits
from typing import Any

from ..._internal.json_types import Json
from ...llm.endpoint import Endpoint
from ...llm.scripts import call
from ...runs.reporting import Tool
from ..base import AgentConfig, FrameworkAdapter, ScriptedCall


class Adapter(FrameworkAdapter):
    requirements: tuple[str, ...] = ("smolagents[openai]",)
    lean_prompt = "Solve the task with tool calls, one at a time. End with final_answer.\n{{ custom_instructions }}"

    def create_agent(self, config: AgentConfig, llm: Endpoint, **options: Any) -> Any:
        conversation = super().create_agent(config, llm, **options)
        if config.lean:
            conversation.agent.prompt_templates["system_prompt"] = self.lean_prompt
        return conversation

    def shorten_tool(self, tool: Tool) -> Tool:
        return tool  # smolagents requires a description of each parameter

    def format_final_answer(self, text: str) -> str | Json:
        return call("final_answer", {"answer": text})

    def format_turn(self, calls: Sequence[ScriptedCall], answer: str, rng: Random) -> list[str | Json]:
        replies: list[Any] = super().format_turn(calls, answer, rng)
        for reply in replies:  # its prompts quote call ids, so they must have the form of the model server's
            reply["tool_calls"][0]["id"] = "".join(rng.choices(ascii_letters + digits, k=32))
        return replies

    def enable_tracing(self) -> None:
        _instrument_smolagents()


@cache  # both of its agents share the patched classes
def _instrument_smolagents() -> None:
    import mlflow
    import smolagents
    from langchain_core.runnables.config import ContextThreadPoolExecutor

    call_tool = smolagents.Tool.__call__

    @wraps(call_tool)
    def call_named_tool(tool: smolagents.Tool, *args: Any, **kwargs: Any) -> Any:
        if span := mlflow.get_current_active_span():
            span.set_attribute("name", tool.name)
        return call_tool(tool, *args, **kwargs)

    smolagents.Tool.__call__ = call_named_tool  # MLflow's span does not name the tool
    # MLflow patches a method of the model that agents do not call.
    smolagents.OpenAIServerModel.generate = mlflow.trace(smolagents.OpenAIServerModel.generate, span_type="CHAT_MODEL")
    # Its own interpreter runs code on a thread without the open span, so each tool call would start a new trace.
    smolagents.local_python_executor.ThreadPoolExecutor = ContextThreadPoolExecutor
    logging.getLogger("mlflow.smolagents.autolog").disabled = True  # it logs any tool's exception as its own error
    mlflow.smolagents.autolog()
