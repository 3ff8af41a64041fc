"""LlamaIndex's `ReActAgent`, with the model client and the memory of the course's `FunctionAgent`."""

from collections.abc import Callable
from typing import Any

from llama_index.core.agent.workflow import ReActAgent

from course_utils.frameworks.llamaindex import agent as function_agent


class Conversation(function_agent.Conversation):
    agent: Any

    def __init__(self, instructions: str, tools: list[Callable[..., Any]], **connection: Any) -> None:
        super().__init__(instructions, tools, **connection)
        self.agent = ReActAgent(llm=self.agent.llm, tools=self.agent.tools, system_prompt=instructions)
