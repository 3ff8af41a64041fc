"""Google ADK's `Agent`, on `OpenAILlm`."""

import logging
from collections.abc import Callable
from typing import Any

from google.adk import Agent, Runner
from google.adk.integrations.openai import OpenAILlm
from google.adk.sessions import InMemorySessionService
from google.genai.types import GenerateContentConfig, UserContent
from openai import AsyncOpenAI, omit
from pydantic_core import to_jsonable_python

logging.getLogger("google_adk").addHandler(logging.NullHandler())  # it logs the exceptions that it also raises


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
        llm = OpenAILlm(model=model, client=AsyncOpenAI(base_url=base_url, api_key=api_key, timeout=timeout))
        agent = Agent(
            name="assistant",
            model=llm.model_copy(update={"max_tokens": omit}),  # the default is 4096, and the constructor rejects None
            instruction=lambda context: instructions,  # in a string, {braces} would be read as state variables
            tools=list(tools),
            generate_content_config=GenerateContentConfig(temperature=0),
            # Without this, a tool's exception ends the run and the model never sees it.
            on_tool_error_callback=lambda tool, args, tool_context, error: {"error": str(error)},
            # OpenAILlm passes each result to json.dumps, which rejects dates and dataclasses.
            after_tool_callback=lambda tool_response, **details: to_jsonable_python(tool_response, fallback=str),
        )
        sessions = InMemorySessionService()
        self.runner = Runner(app_name="assistant", agent=agent, session_service=sessions, auto_create_session=True)

    async def run_turn(self, question: str) -> str:
        answer = ""
        async for event in self.runner.run_async(user_id="user", session_id="chat", new_message=UserContent(question)):
            if event.is_final_response() and event.content:
                answer = "".join(part.text or "" for part in event.content.parts or [] if not part.thought)
        return answer
