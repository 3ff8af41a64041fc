"""The content of a training example, independent of any framework's prompt format."""

from dataclasses import dataclass
from inspect import Parameter
from typing import Any


@dataclass(frozen=True)
class Argument:
    name: str
    type: Any
    description: str
    default: Any = Parameter.empty

    @property
    def is_required(self) -> bool:
        return self.default is Parameter.empty


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    arguments: tuple[Argument, ...] = ()
    return_type: type = str


@dataclass(frozen=True)
class ToolCall:
    tool: ToolSpec
    arguments: dict[str, Any]
    result: Any  # an exception is raised instead of returned
    is_rejected: bool = False  # the result is an error
    is_inherited: bool = False  # the handoff that another agent made to this one: context, and not a target


@dataclass(frozen=True)
class Turn:
    question: str
    calls: list[ToolCall]
    answer: str | None  # None if the last call ends the run, as a handoff or a typed result does


@dataclass(frozen=True)
class Conversation:
    instructions: str
    tools: list[ToolSpec]
    turns: list[Turn]


@dataclass(frozen=True)
class TrainingEpisode:
    """The conversations of one training step. A group of several is a contrast set, and they are its variants."""

    groups: list[list[Conversation]]

    @property
    def conversations(self) -> list[Conversation]:
        return [conversation for group in self.groups for conversation in group]

    @property
    def turns(self) -> list[Turn]:
        return [turn for conversation in self.conversations for turn in conversation.turns]

    @property
    def tools(self) -> list[ToolSpec]:
        return list(dict.fromkeys(tool for conversation in self.conversations for tool in conversation.tools))
