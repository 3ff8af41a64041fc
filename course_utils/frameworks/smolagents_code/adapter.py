"""Connects smolagents' code agent to the course."""

import json
from collections.abc import Sequence
from itertools import groupby
from random import Random
from typing import Any

from ..._internal.json_types import Json
from ...llm.endpoint import Endpoint
from ...runs.registry import get_current_run
from ..base import AgentConfig, ScriptedCall
from ..smolagents import adapter as smolagents


class Adapter(smolagents.Adapter):
    requirements = (*smolagents.Adapter.requirements, "pydantic-monty")
    unsandboxed_modules = ("smolagents.local_python_executor",)
    # A code agent is sent no schemas, so its prompt has to list the tools.
    lean_prompt = (
        "Reply with a Thought, then Python between <code> and </code>. Print results to see them. "
        "End with final_answer(answer). Functions:\n"
        "{% for tool in tools.values() if tool.name != 'final_answer' %}"
        "{{ tool.name }}({{ tool.inputs | join(', ') }}): {{ tool.description }}\n"
        "{% endfor %}{{ custom_instructions }}"
    )

    def create_agent(self, config: AgentConfig, llm: Endpoint, **options: Any) -> Any:
        conversation = super().create_agent(config, llm, **options)
        conversation.agent.python_executor.should_stop = _is_run_stopping
        return conversation

    def format_tool_call(self, tool: str, arguments: Json | str) -> str:
        return _format_code(f"print({tool}(**{arguments}))")

    def format_final_answer(self, text: str) -> str:
        return _format_code(f"final_answer({text!r})")

    def format_turn(self, calls: Sequence[ScriptedCall], answer: str, rng: Random) -> list[str | Json]:
        blocks = [_format_block(*block) for _, block in groupby(calls, _get_block_key)]
        thought = "I can answer now." if calls else "I should reply without a tool."
        return [*blocks, _format_code(f"final_answer({_format_literal(answer)})", thought)]


def _is_run_stopping() -> bool:
    run = get_current_run()
    return run is not None and run.is_stopping


def _get_block_key(scripted_call: ScriptedCall) -> object:
    """Calls that differ only in the first argument share a loop. A rejected call ends its block."""
    return (
        scripted_call.tool,
        [*scripted_call.arguments.items()][1:],
        scripted_call.is_rejected and scripted_call.arguments,
    )


def _format_block(first_call: ScriptedCall, *other_calls: ScriptedCall) -> str:
    tool = first_call.tool.__name__
    keywords = [f"{name}={_format_literal(value)}" for name, value in first_call.arguments.items()]
    if not other_calls:
        return _format_code(f"print({tool}({', '.join(keywords)}))", f"I will call {tool}.")
    parameter = next(iter(first_call.arguments))
    items = _format_literal([scripted_call.arguments[parameter] for scripted_call in (first_call, *other_calls)])
    source = f"for item in {items}:\n    print(item, {tool}({', '.join([f'{parameter}=item', *keywords[1:]])}))"
    return _format_code(source, f"I will call {tool} for each one.")


def _format_literal(value: object) -> str:
    return repr(value) if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)


def _format_code(source: str, thought: str = "next.") -> str:
    return f"Thought: {thought}\n<code>\n{source}\n</code>"
