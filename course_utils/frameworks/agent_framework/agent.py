"""Microsoft Agent Framework's `Agent`, on `OpenAIChatCompletionClient`."""

import logging
import os
from collections.abc import Callable
from typing import Any

os.environ.setdefault("AGENT_FRAMEWORK_USER_AGENT_DISABLED", "true")  # the header would list the features in use

from agent_framework import Agent
from agent_framework.openai import OpenAIChatCompletionClient
from openai import AsyncOpenAI

logging.getLogger("agent_framework").addHandler(logging.NullHandler())  # it logs each tool's exception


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
        client = OpenAIChatCompletionClient(
            model,
            async_client=AsyncOpenAI(base_url=base_url, api_key=api_key, timeout=timeout),
            # By default the model sees only "Function failed", and the third error in a row disables the tools.
            function_invocation_configuration={
                "include_detailed_errors": True,
                "max_consecutive_errors_per_request": 40,
            },
        )
        self.agent = Agent(client, instructions, name="assistant", tools=tools, default_options={"temperature": 0})
        self.session = self.agent.create_session()

    async def run_turn(self, question: str) -> str:
        response = await self.agent.run(question, session=self.session)
        return response.messages[-1].text  # response.text would include the text beside each tool call
