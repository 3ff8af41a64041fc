"""Pydantic AI's `Agent`, on `OpenAIChatModel`."""

import os
from collections.abc import Callable
from typing import Any, NoReturn

os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")  # releases after 2.31 query PyPI

from pydantic_ai import Agent, ModelMessage, RunContext, ToolFailed
from pydantic_ai.capabilities import Hooks
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider


def report_tool_error(context: RunContext[Any], *, error: Exception, **details: Any) -> NoReturn:
    """Without this hook, a tool's exception ends the run and the model never sees it."""
    raise ToolFailed(str(error)) from error


class Conversation:
    def __init__(
        self,
        instructions: str,
        tools: list[Callable[..., Any]],
        *,
        base_url: str,
        api_key: str,
        model: str,
        timeout: float,
    ) -> None:
        self.agent = Agent(
            OpenAIChatModel(model, provider=OpenAIProvider(base_url=base_url, api_key=api_key)),
            instructions=instructions,
            tools=tools,
            model_settings={"temperature": 0, "timeout": timeout},
            capabilities=[Hooks(tool_execute_error=report_tool_error)],
            retries={"tools": 50},  # by default, a second call with invalid arguments ends the run
        )
        self.messages: list[ModelMessage] = []

    async def run_turn(self, question: str) -> str:
        result = await self.agent.run(question, message_history=self.messages)
        self.messages = result.all_messages()
        return result.output
