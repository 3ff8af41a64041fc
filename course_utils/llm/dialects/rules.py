"""The translations that can be applied to a request. Each one's `str` is what the exchange logs."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass

from ..._internal.json_types import Json
from ...runs.log import text_of


class Rule(ABC):
    @abstractmethod
    def apply(self, request: Json) -> Json:
        """Return the translated request, without modifying `request`."""


@dataclass(frozen=True)
class DropOption(Rule):
    name: str
    value: str | None = None  # as JSON, if the provider rejects only this value

    def apply(self, request: Json) -> Json:
        if self.value not in (None, json.dumps(request.get(self.name))):
            return request
        names = ("stream", "stream_options") if self.name == "stream" else (self.name,)
        return {name: value for name, value in request.items() if name not in names}

    def __str__(self) -> str:
        return f"dropped {self.name}" + (f"={self.value}" if self.value else "")


@dataclass(frozen=True)
class RenameOption(Rule):
    name: str
    new_name: str

    def apply(self, request: Json) -> Json:
        if self.name not in request:
            return request
        return {self.new_name: request[self.name]} | DropOption(self.name).apply(request)

    def __str__(self) -> str:
        return f"sent {self.name} as {self.new_name}"


class MessageRule(Rule):
    def apply(self, request: Json) -> Json:
        return request | {"messages": [self.translate_message(message) for message in request["messages"]]}

    @abstractmethod
    def translate_message(self, message: Json) -> Json: ...


@dataclass(frozen=True)
class DropMessageField(MessageRule):
    name: str

    def translate_message(self, message: Json) -> Json:
        return {name: value for name, value in message.items() if name != self.name}

    def __str__(self) -> str:
        return f"dropped {self.name} from the history"


@dataclass(frozen=True)
class RequireMessageField(MessageRule):
    """For assistant messages that the provider did not write, such as smolagents' text form of a tool call."""

    name: str

    def translate_message(self, message: Json) -> Json:
        return {self.name: ""} | message if message.get("role") == "assistant" else message

    def __str__(self) -> str:
        return f"added an empty {self.name} where the history had none"


@dataclass(frozen=True)
class FlattenContent(MessageRule):
    def translate_message(self, message: Json) -> Json:
        content = message.get("content")
        is_text_list = isinstance(content, list) and all(part.get("type") == "text" for part in content)
        return message | {"content": text_of(message)} if is_text_list else message

    def __str__(self) -> str:
        return "sent lists of text parts as strings"


@dataclass(frozen=True)
class SetEmptyContent(MessageRule):
    content: str | None

    def translate_message(self, message: Json) -> Json:
        is_empty = message.get("tool_calls") and not message.get("content")
        return message | {"content": self.content} if is_empty else message

    def __str__(self) -> str:
        return f"sent the empty content of a tool call as {json.dumps(self.content)}"


@dataclass(frozen=True)
class QuoteMalformedArguments(MessageRule):
    """Many servers parse the history's tool calls, so one truncated call would fail every later request."""

    def translate_message(self, message: Json) -> Json:
        if not message.get("tool_calls"):
            return message
        return message | {"tool_calls": [self._translate_call(call) for call in message["tool_calls"]]}

    def _translate_call(self, call: Json) -> Json:
        arguments = call["function"].get("arguments")
        if not isinstance(arguments, str) or is_json_object(arguments):
            return call
        quoted_arguments = json.dumps({"invalid_json": arguments} if arguments else {})
        return call | {"function": call["function"] | {"arguments": quoted_arguments}}

    def __str__(self) -> str:
        return "wrapped a malformed call's arguments in a JSON object"


def is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False
