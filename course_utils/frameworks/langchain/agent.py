"""LangChain's `create_agent`, on `ChatNVIDIA`."""

import os
from collections.abc import Callable
from typing import Any

os.environ.setdefault("NVIDIA_USAGE_TELEMETRY_ENABLED", "false")

from langchain.agents import create_agent
from langchain.agents.middleware import ToolErrorMiddleware
from langchain_core.tools import tool
from langchain_nvidia_ai_endpoints import ChatNVIDIA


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
        llm = ChatNVIDIA(base_url=base_url, api_key=api_key, model=model, timeout=timeout, temperature=0)
        llm.max_tokens = None  # the default of 1024 truncates a model that reasons first; the constructor ignores None
        langchain_tools = [tool(function, parse_docstring=True, error_on_invalid_docstring=False) for function in tools]
        # Without this, a tool's exception ends the run and the model never sees it.
        show_errors = ToolErrorMiddleware(lambda error, request: f"Error: {error}")
        self.agent: Any = create_agent(llm, langchain_tools, system_prompt=instructions, middleware=[show_errors])
        self.messages: list[Any] = []

    async def run_turn(self, question: str) -> str:
        result = await self.agent.ainvoke({"messages": [*self.messages, ("user", question)]})
        self.messages = result["messages"]
        return str(self.messages[-1].text)
