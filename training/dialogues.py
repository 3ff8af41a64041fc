"""Parses a written dialogue into an episode. data/README.md describes the format."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from random import Random
from typing import Any, Literal

from .episodes import Argument, Conversation, ToolCall, ToolSpec, TrainingEpisode, Turn
from .placeholders import Scope
from .result_formats import ResultFormat
from .values import DATA_DIRECTORY

TOOL_PATTERN = re.compile(r"(\w+)\((.*?)\): (.+)")
PARAMETER_PATTERN = re.compile(r"(\w+)(?:: (\S+))?(?: = (.+))?")
CALL_PATTERN = re.compile(r"(@?)(\w+)\((.*?)\)(?: (->|!!) (.+))?")
REMOVED_TOOL_PATTERN = re.compile(r"^-(\w+) ?")
TYPES = {"": str, "int": int, "float": float, "bool": bool, "list[str]": list[str], "list[int]": list[int]}
DISTRACTOR_PROBABILITY = 0.3


@cache
def load_dialogues(skill: str) -> list[str]:
    return (DATA_DIRECTORY / "dialogues" / f"{skill}.txt").read_text(encoding="utf-8").strip().split("\n\n")


@cache
def _load_distractor_tools() -> list[ToolSpec]:
    lines = (DATA_DIRECTORY / "distractor_tools.txt").read_text(encoding="utf-8").splitlines()
    return [_parse_tool(line) for line in lines]


def parse_dialogue(dialogue: str, rng: Random) -> TrainingEpisode:
    first_line, *lines = dialogue.splitlines()
    declarations = [line[1:].partition(" ") for line in lines if line.startswith("$")]
    scope = Scope(rng, {kind: options.split("/") for kind, _, options in declarations})
    instructions = _decode_newlines(scope.fill_placeholders(first_line))
    tools = [_parse_tool(line) for line in lines if not line.startswith(("$", "- ", "? ", "+ "))]
    if tools and rng.random() < DISTRACTOR_PROBABILITY:
        tools.append(rng.choice(_load_distractor_tools()))
    rng.shuffle(tools)

    body = "\n".join(line for line in lines if line.startswith(("- ", "? ", "+ ")))
    result_format = ResultFormat.sample(rng)
    groups = [
        GroupParser(instructions, tools, result_format, rng).parse_group(scope.create_child().fill_placeholders(text))
        for text in re.split(r"\n(?=[-?] )", body)
    ]
    return _annotate_return_types(TrainingEpisode(groups))


@dataclass
class GroupParser:
    """Parses one `-` line, or a `?` line and its `+` lines."""

    instructions: str
    tools: list[ToolSpec]
    result_format: ResultFormat
    rng: Random
    previous_calls: dict[tuple[str, str], ToolCall] = field(default_factory=dict)

    def parse_group(self, text: str) -> list[Conversation]:
        opening, *variants = [_decode_newlines(line[1:]).split(" | ") for line in text.splitlines()]
        conversations, previous_change = [], ""
        for change, *parts in variants or [[""]]:
            change = previous_change = previous_change if change.strip() == "^" else change.strip()
            removed_names = REMOVED_TOOL_PATTERN.findall(change)
            conversations.append(
                Conversation(
                    f"{self.instructions} {REMOVED_TOOL_PATTERN.sub('', change)}".strip(),
                    [tool for tool in self.tools if tool.name not in removed_names],
                    list(self._parse_turns([*opening, *parts])),
                )
            )
        return conversations

    def _parse_turns(self, parts: list[str]) -> Iterator[Turn]:
        remaining_parts = iter(parts)
        for question in remaining_parts:
            calls, answer = [], None
            for part in remaining_parts:
                if not (match := CALL_PATTERN.fullmatch(part)):
                    answer = part
                    break
                calls.append(self._parse_call(*match.groups()))
            yield Turn(question.strip(), calls, answer)

    def _parse_call(self, marker: str, name: str, source: str, separator: str | None, result: str) -> ToolCall:
        if marker:
            return ToolCall(ToolSpec(name, "Hand off."), {}, result, is_inherited=True)
        tool = {tool.name: tool for tool in self.tools}[name]
        arguments = _parse_arguments(tool, source)
        if separator == "!!":
            call = ToolCall(tool, arguments, _generate_error_result(result, self.rng), is_rejected=True)
        elif separator == "->":
            call = ToolCall(tool, arguments, self.result_format.format_result(_decode_result(result)))
        else:
            return self.previous_calls.get((name, source), ToolCall(tool, arguments, None))
        self.previous_calls.setdefault((name, source), call)
        return call


def _parse_tool(line: str) -> ToolSpec:
    signature, *parameter_docs = line.split(" ~ ")
    if not (match := TOOL_PATTERN.fullmatch(signature)):
        raise ValueError(f"Expected a tool, as `name(parameters): description`, got {line!r}.")
    name, parameters, description = match.groups()
    descriptions = dict(text.split(": ", 1) for text in parameter_docs)
    arguments = [
        Argument(
            parameter,
            Literal.__getitem__(tuple(kind.split("/"))) if "/" in kind else TYPES[kind],
            descriptions.get(parameter, f"The {parameter.replace('_', ' ')}."),
            *map(json.loads, filter(None, [default])),
        )
        for source in parameters.split(", ")
        for parameter, kind, default in PARAMETER_PATTERN.findall(source)
    ]
    return ToolSpec(name, description, tuple(arguments))


def _parse_arguments(tool: ToolSpec, source: str) -> dict[str, Any]:
    types = {argument.name: argument.type for argument in tool.arguments}
    arguments = {}
    for index, text in enumerate(source.split("; ") if source else []):
        name, separator, value = text.partition("=")
        if not separator or name not in types:
            name, value = tool.arguments[index].name, text
        is_text = types[name] is str or types[name] not in TYPES.values()
        arguments[name] = value if is_text else json.loads(value)
    return arguments


def _annotate_return_types(episode: TrainingEpisode) -> TrainingEpisode:
    """Some frameworks show a tool's return type in the prompt, so it has to match the results."""
    calls = [call for turn in episode.turns for call in turn.calls if not call.is_rejected and call.result is not None]
    types = {call.tool.name: type(call.result) for call in calls}
    for conversation in episode.conversations:
        conversation.tools[:] = [replace(tool, return_type=types.get(tool.name, str)) for tool in conversation.tools]
    return episode


def _generate_error_result(text: str, rng: Random) -> Any:
    """An exception, an error record or an error string that contains `text`."""
    exception = ValueError(text)
    return rng.choice(
        [exception, exception, exception, {"error": text}, {"success": False, "why": text}, f"Error: {text}"]
    )


def _decode_result(result: str) -> Any:
    with suppress(ValueError):
        return json.loads(result)
    return result


def _decode_newlines(text: str) -> str:
    return text.replace(r"\n", "\n")
