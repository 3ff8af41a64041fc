"""Strands' `Agent`, on `OpenAIModel`."""

import logging
from collections.abc import Callable
from typing import Any

from openai import omit
from strands import Agent, tool
from strands.models.openai import OpenAIModel

logging.getLogger("strands").addHandler(logging.NullHandler())  # it logs the exceptions that it also raises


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
        client_args = {"base_url": base_url, "api_key": api_key, "timeout": timeout}
        params = {"temperature": 0} if tools else {"temperature": 0, "tools": omit}  # some providers reject tools=[]
        self.agent = Agent(
            OpenAIModel(client_args=client_args, model_id=model, params=params),
            tools=[tool(function) for function in tools],
            system_prompt=instructions,
            callback_handler=None,  # the default prints each reply
            context_manager=False,  # the default keeps only the last 40 messages
        )

    async def run_turn(self, question: str) -> str:
        return str(await self.agent.invoke_async(question)).strip()
