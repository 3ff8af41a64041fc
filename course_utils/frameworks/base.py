"""The interface between the course and a framework."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from random import Random
from types import ModuleType
from typing import TYPE_CHECKING, Any

from .._internal.concurrency import resolve_awaitable
from .._internal.json_types import Json
from ..llm.scripts import call
from ..runs.reporting import Tool, clone_tool

if TYPE_CHECKING:
    from ..llm.endpoint import Endpoint


@dataclass(frozen=True)
class AgentConfig:
    """The inputs from which a framework builds an agent."""

    instructions: str
    tools: Sequence[Tool]
    lean: bool = False  # short prompts in place of the framework's stock ones


@dataclass(frozen=True)
class ScriptedCall:
    tool: Tool
    arguments: Json
    is_rejected: bool = False  # the tool returns an error, and the next call corrects the arguments


class FrameworkAdapter:
    """Subclass it in `adapter.py`, beside an `agent.py` that defines `Conversation`.

    `agent.py` is imported on first use, so an adapter imports its framework only inside methods.
    """

    requirements: tuple[str, ...] = ()  # the distributions that `agent.py` imports
    unsandboxed_modules: tuple[str, ...] = ()  # the framework's modules that run model-written code with no sandbox
    traced_module: str | None = None  # if set, `enable_tracing` is deferred until this module is imported

    @property
    def agent_module(self) -> ModuleType:
        return import_module(f"{type(self).__module__.rpartition('.')[0]}.agent")

    def create_agent(self, config: AgentConfig, llm: Endpoint, **options: Any) -> Any:
        """Return a new `Conversation`. `options` go to its constructor."""
        tools = [self.shorten_tool(tool) if config.lean else tool for tool in config.tools]
        connection = {"base_url": llm.base_url, "api_key": llm.api_key, "model": llm.model, "timeout": llm.timeout}
        return self.agent_module.Conversation(config.instructions, tools, **connection, **options)

    def run_turn(self, agent: Any, question: str) -> object:
        """Return the answer to `question`. The agent keeps the history of its earlier turns."""
        return resolve_awaitable(agent.run_turn(question))

    def shorten_tool(self, tool: Tool) -> Any:
        """For a lean agent: keep only the docstring's first paragraph. The schema has the parameters' names."""
        short_tool = clone_tool(tool)
        short_tool.__doc__ = (short_tool.__doc__ or "").partition("\n\n")[0]
        return short_tool

    def format_tool_call(self, tool: str, arguments: Json | str) -> str | Json:
        """Return a scripted reply that calls `tool`. A string is sent as it is, to script a malformed call."""
        return call(tool, arguments)

    def format_final_answer(self, text: str) -> str | Json:
        """Return a scripted reply that ends the turn with `text`."""
        return text

    def format_turn(self, calls: Sequence[ScriptedCall], answer: str, rng: Random) -> list[str | Json]:
        """Return the replies of a whole turn, exactly as training should teach a model to write them."""
        replies = [
            self.format_tool_call(scripted_call.tool.__name__, scripted_call.arguments) for scripted_call in calls
        ]
        return [*replies, self.format_final_answer(answer)]

    def enable_tracing(self) -> None:
        """Send the framework's spans to MLflow's active experiment."""
