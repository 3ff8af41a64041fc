"""Runs an episode through a real framework with scripted replies, to capture the requests that it sends."""

import html
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from inspect import Parameter, Signature
from random import Random
from typing import Any

from course_utils.frameworks.base import AgentConfig, ScriptedCall
from course_utils.frameworks.registry import get_adapter
from course_utils.frameworks.runner import run_agent
from course_utils.runs.log import Exchange, text_of

from .episodes import Conversation, ToolSpec, TrainingEpisode
from .llamaindex_react import register_react_framework

UNUSED_ANSWER = "Done."  # ends the scripted run after a final tool call; that exchange is discarded


def simulate_episode(episode: TrainingEpisode, prompt_format: str, rng: Random) -> list[Exchange]:
    """`prompt_format` is a framework's name, with the suffix `:lean` for its lean prompts."""
    # Equal call ids let the variants of a contrast set share their common calls in the token tree.
    seeds = [(group, rng.random()) for group in episode.groups]
    with register_react_framework():
        return [
            exchange
            for group, seed in seeds
            for conversation in group
            for exchange in _simulate_conversation(conversation, prompt_format, Random(seed))
        ]


@cache
def escapes_answers(prompt_format: str) -> bool:
    """Whether an answer is written inside a string literal, where a quotation mark needs a backslash."""
    with register_react_framework():
        (reply,) = get_adapter(prompt_format.removesuffix(":lean")).format_turn([], '"quoted"', Random(0))
    return not (isinstance(reply, str) and '"quoted"' in reply)


def _simulate_conversation(conversation: Conversation, prompt_format: str, rng: Random) -> list[Exchange]:
    framework, turns = prompt_format.removesuffix(":lean"), conversation.turns
    results = iter([call.result for turn in turns for call in turn.calls])
    inherited_tools = [call.tool for call in turns[0].calls if call.is_inherited]
    tools = {tool.name: _create_tool(tool, results) for tool in [*conversation.tools, *inherited_tools]}
    script = []
    for turn in turns:
        calls = [ScriptedCall(tools[call.tool.name], call.arguments, call.is_rejected) for call in turn.calls]
        script += get_adapter(framework).format_turn(calls, turn.answer or UNUSED_ANSWER, rng)
    config = AgentConfig(conversation.instructions, list(tools.values()), lean=prompt_format.endswith(":lean"))
    run = run_agent(config, [turn.question for turn in turns], framework, script=script)
    if run.failure:
        raise run.failure
    history = html.unescape("\n".join(text_of(message) for message in run.exchanges[-1].request["messages"]))
    if run.model_calls != len(script) or list(results) or turns[0].question not in history:
        raise RuntimeError(f"{prompt_format} did not follow the script of {conversation}")
    exchanges = run.exchanges[len(inherited_tools) : -1 if turns[-1].answer is None else None]
    return [_remove_tools(exchange, inherited_tools) for exchange in exchanges]


def _remove_tools(exchange: Exchange, tools: list[ToolSpec]) -> Exchange:
    """After a handoff, the history has the previous agent's call, but the request does not offer its tool."""
    names = {tool.name for tool in tools}
    schemas = [schema for schema in exchange.request.get("tools") or [] if schema["function"]["name"] not in names]
    return replace(exchange, request=exchange.request | {"tools": schemas}) if names else exchange


def _create_tool(spec: ToolSpec, results: Iterator[Any]) -> Callable[..., Any]:
    """A function with the name, signature and docstring of `spec`, which returns or raises the next of `results`."""

    def get_next_result(*args: Any, **kwargs: Any) -> Any:
        result = next(results)
        if isinstance(result, Exception):
            raise result
        return result

    parameters = [
        Parameter(argument.name, Parameter.POSITIONAL_OR_KEYWORD, default=argument.default, annotation=argument.type)
        for argument in spec.arguments
    ]
    argument_docs = "".join(f"\n    {argument.name}: {argument.description}" for argument in spec.arguments)
    tool: Any = get_next_result
    tool.__name__ = spec.name
    tool.__doc__ = spec.description + (f"\n\nArgs:{argument_docs}" if argument_docs else "")
    tool.__signature__ = Signature(parameters, return_annotation=spec.return_type)
    tool.__annotations__ = {argument.name: argument.type for argument in spec.arguments} | {"return": spec.return_type}
    return get_next_result
