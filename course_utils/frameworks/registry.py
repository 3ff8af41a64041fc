"""The frameworks that the commands, the playground and the tests offer. Add one with a line here."""

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from ..errors import CourseError

if TYPE_CHECKING:
    from .base import FrameworkAdapter


class Framework(NamedTuple):
    title: str
    package: str  # it has `adapter.py`, which defines `Adapter`
    is_recorded: bool = True  # whether the course ships recordings of its answers to the scenarios' lesson questions


DEFAULT_FRAMEWORK = "langchain"
FRAMEWORKS = {
    "by-hand": Framework("By hand", f"{__package__}.by_hand"),
    "langchain": Framework("LangChain", f"{__package__}.langchain"),
    "llamaindex": Framework("LlamaIndex", f"{__package__}.llamaindex"),
    "smolagents": Framework("smolagents", f"{__package__}.smolagents"),
    "smolagents-code": Framework("smolagents (code)", f"{__package__}.smolagents_code"),
    "beeai": Framework("BeeAI", f"{__package__}.beeai"),
    "pydantic-ai": Framework("Pydantic AI", f"{__package__}.pydantic_ai", is_recorded=False),
    "openai-agents": Framework("OpenAI Agents SDK", f"{__package__}.openai_agents", is_recorded=False),
    "adk": Framework("Google ADK", f"{__package__}.adk", is_recorded=False),
    "strands": Framework("AWS Strands", f"{__package__}.strands", is_recorded=False),
    "agent-framework": Framework("Microsoft Agent Framework", f"{__package__}.agent_framework", is_recorded=False),
}


def get_adapter(name: str) -> FrameworkAdapter:
    if name not in FRAMEWORKS:
        raise CourseError(f"There is no framework named {name!r}. Choose from: {', '.join(FRAMEWORKS)}.")
    return _load_adapter(FRAMEWORKS[name].package)


def get_title(name: str) -> str:
    """A stored comparison may name a framework that is not registered here."""
    return FRAMEWORKS[name].title if name in FRAMEWORKS else name


@cache
def _load_adapter(package: str) -> FrameworkAdapter:
    adapter: FrameworkAdapter = resolve_name(f"{package}.adapter:Adapter")()
    return adapter
