"""The OpenAI Agents SDK's `Agent`, on `OpenAIChatCompletionsModel`."""

import os
from collections.abc import Callable
from typing import Any

os.environ.setdefault("OPENAI_AGENTS_DISABLE_TRACING", "1")  # by default, every run is uploaded to OpenAI

from agents import Agent, ModelSettings, OpenAIChatCompletionsModel, Runner, TResponseInputItem, function_tool
from openai import AsyncOpenAI

MAX_TURN_COUNT = 100  # the default is 10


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
        client = AsyncOpenAI(base_url=base_url, api_key=api_key, timeout=timeout)
        self.agent = Agent(
            name="assistant",
            instructions=instructions,
            model=OpenAIChatCompletionsModel(model, client),
            model_settings=ModelSettings(temperature=0),
            # A strict schema would make every optional parameter required.
            tools=[function_tool(function, strict_mode=False) for function in tools],
        )
        self.history: list[TResponseInputItem] = []

    async def run_turn(self, question: str) -> str:
        items: list[TResponseInputItem] = [*self.history, {"role": "user", "content": question}]
        result = await Runner.run(self.agent, items, max_turns=MAX_TURN_COUNT)
        self.history = result.to_input_list()
        return result.final_output_as(str)
