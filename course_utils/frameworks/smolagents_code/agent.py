"""smolagents' `CodeAgent`, on `OpenAIServerModel`. Its actions are Python, which runs in a sandbox."""

from collections.abc import Callable
from typing import Any

from smolagents import CodeAgent, LogLevel, OpenAIServerModel

from ..smolagents.convert_tools import convert_tools
from .sandbox import SandboxExecutor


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
        llm = OpenAIServerModel(
            model, api_base=base_url, api_key=api_key, client_kwargs={"timeout": timeout}, temperature=0
        )
        smolagents_tools = convert_tools(tools)
        self.agent = CodeAgent(
            smolagents_tools, llm, instructions=instructions, executor=SandboxExecutor(), verbosity_level=LogLevel.OFF
        )

    def run_turn(self, question: str) -> object:
        return self.agent.run(question, reset=False)
