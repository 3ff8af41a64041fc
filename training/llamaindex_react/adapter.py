"""Connects LlamaIndex's ReAct agent to the course."""

import json

from course_utils._internal.json_types import Json
from course_utils.frameworks.llamaindex import adapter as llamaindex


class Adapter(llamaindex.Adapter):
    def format_tool_call(self, tool: str, arguments: Json | str) -> str:
        encoded_arguments = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        return f"Thought: I need to use {tool}.\nAction: {tool}\nAction Input: {encoded_arguments}"

    def format_final_answer(self, text: str) -> str:
        return f"Thought: I can answer without using any more tools.\nAnswer: {text}"
