"""No agent framework: a chat model, and a loop that runs the tools that it requests."""

import os
from collections.abc import Callable
from typing import Any

os.environ.setdefault("NVIDIA_USAGE_TELEMETRY_ENABLED", "false")

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.tools import tool
from langchain_nvidia_ai_endpoints import ChatNVIDIA

MAX_TURN_COUNT = 100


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
        self.llm = llm.bind_tools(langchain_tools) if tools else llm
        self.tools = {langchain_tool.name: langchain_tool for langchain_tool in langchain_tools}
        self.messages: list[BaseMessage] = [SystemMessage(instructions)]

    async def run_turn(self, question: str) -> str:
        messages = [*self.messages, HumanMessage(question)]
        for _ in range(MAX_TURN_COUNT):
            reply = await self.llm.ainvoke(messages)
            messages += [reply, *[await self.run_tool(call) for call in reply.tool_calls]]
            if not reply.tool_calls:
                self.messages = messages
                return reply.text
        raise RuntimeError(f"The model gave no answer in {MAX_TURN_COUNT} calls.")

    async def run_tool(self, call: ToolCall) -> ToolMessage:
        """An exception becomes the result, so that the model can correct its call."""
        try:
            if call["name"] not in self.tools:
                raise LookupError(f"There is no tool named {call['name']}. Use one of: {', '.join(self.tools)}.")
            result: ToolMessage = await self.tools[call["name"]].ainvoke(call)
            return result
        except Exception as error:
            return ToolMessage(f"Error: {error}", tool_call_id=call["id"], status="error")
