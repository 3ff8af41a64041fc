"""smolagents' `ToolCallingAgent`, on `OpenAIServerModel`. Its actions are JSON tool calls."""

import os
import re
from collections.abc import Callable
from typing import Any
from uuid import uuid4

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

from smolagents import ChatMessage, ChatMessageToolCall, LogLevel, OpenAIServerModel, ToolCallingAgent
from smolagents.models import ChatMessageToolCallFunction

from .convert_tools import convert_tools

TEXT_CALL_SYNTAX = re.compile(
    r"""^\s*(Action|Thought): | <\|?(tool_call|function|python_tag) | \[TOOL_CALLS]
    | ["'](arguments|parameters)["']\s*: | \{\s*["']name["'][^}]*\Z""",
    re.VERBOSE | re.MULTILINE,
)


class TextAnswerModel(OpenAIServerModel):
    """Some providers ignore tool_choice=required. The stock model rejects their plain-text answer at every step."""

    tool_names: tuple[str, ...] = ()

    def parse_tool_calls(self, message: ChatMessage) -> ChatMessage:
        text = (message.content or "").strip()
        has_named_call = re.search(rf"""\b({"|".join(self.tool_names)})(["'(]|\s*\{{)""", text)
        if text and not (message.tool_calls or has_named_call or TEXT_CALL_SYNTAX.search(text)):
            function = ChatMessageToolCallFunction(name="final_answer", arguments={"answer": text})
            message.tool_calls = [ChatMessageToolCall(function, id=str(uuid4()), type="function")]
        return super().parse_tool_calls(message)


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
        llm = TextAnswerModel(
            model, api_base=base_url, api_key=api_key, client_kwargs={"timeout": timeout}, temperature=0
        )
        smolagents_tools = convert_tools(tools)
        self.agent = ToolCallingAgent(smolagents_tools, llm, instructions=instructions, verbosity_level=LogLevel.OFF)
        llm.tool_names = tuple(self.agent.tools)

    def run_turn(self, question: str) -> object:
        return self.agent.run(question, reset=False)
