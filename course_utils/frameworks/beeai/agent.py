"""BeeAI's `RequirementAgent`, on `OpenAIChatModel`."""

import os
from collections.abc import Callable
from typing import Any

os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # otherwise the import downloads a price list

from beeai_framework.adapters.openai import OpenAIChatModel
from beeai_framework.agents.requirement import RequirementAgent
from beeai_framework.tools import tool
from beeai_framework.tools.tool import get_input_schema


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
        **options: Any,
    ) -> None:
        llm = OpenAIChatModel(
            model,
            base_url=base_url,
            api_key=api_key,
            # Without extra_body, it sends parallel_tool_calls=false whatever allow_parallel_tool_calls is.
            settings={"timeout": timeout, "extra_body": {"parallel_tool_calls": True}},
            tool_choice_support={"required", "auto", "single", "none"},  # without it, a custom URL is sent no tools
            allow_parallel_tool_calls=True,  # by default, a reply with several calls ends the run
        )
        # By default, a bound method's `self` becomes a required parameter.
        beeai_tools = [tool(function, input_schema=get_input_schema(function, exclude={"self"})) for function in tools]
        self.agent = RequirementAgent(llm=llm, tools=beeai_tools, instructions=instructions, **options)

    async def run_turn(self, question: str) -> str:
        result = await self.agent.run(question)
        return result.last_message.text
