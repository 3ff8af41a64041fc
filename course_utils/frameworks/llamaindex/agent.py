"""LlamaIndex's `FunctionAgent`, on `OpenAILike`."""

from collections.abc import Callable
from typing import Any

from llama_index.core.agent.workflow import AgentOutput, FunctionAgent
from llama_index.core.memory import ChatMemoryBuffer
from llama_index.llms.openai_like import OpenAILike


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
        llm = OpenAILike(
            api_base=base_url,
            api_key=api_key,
            model=model,
            timeout=timeout,
            temperature=0,
            is_chat_model=True,
            is_function_calling_model=True,
        )
        self.agent = FunctionAgent(llm=llm, tools=list(tools), system_prompt=instructions)
        # A reused Context does not keep the history, and the default limit drops messages past 3,000 tokens.
        self.memory = ChatMemoryBuffer.from_defaults(token_limit=1_000_000)

    async def run_turn(self, question: str) -> str:
        result: AgentOutput = await self.agent.run(user_msg=question, memory=self.memory)
        return result.response.content or ""
