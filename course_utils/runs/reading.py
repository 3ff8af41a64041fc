"""Reads the question, the steps and the answer out of a log, whichever framework wrote it."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from .._internal.json_types import Json
from .log import Exchange, Step, text_of

FINAL_ANSWER = "final_answer"  # smolagents and BeeAI end a run by calling a tool of this name
# smolagents joins a follow-up to the last result, so its label can occur in the middle of a message.
TASK_LABEL_PATTERN = re.compile(r"^((.*\n)?New task:\n|Your task: )", re.DOTALL)
ERROR_TEXT_PATTERN = re.compile(  # the frameworks' messages for a failed tool call
    r"""Error\b
    | The[ ]tool[ ]has[ ]failed                     # BeeAI
    | An[ ]error[ ]occurred[ ]while                 # OpenAI Agents SDK
    | Unknown[ ]tool:                               # Strands
    | Tool[ ]\S+[ ]not[ ]found\.                    # LlamaIndex
    | \{"error":                                    # Google ADK, Pydantic AI
    | .*Fix[ ]the[ ]errors[ ]and[ ]try[ ]again\.$   # Pydantic AI, for invalid arguments
    """,
    re.VERBOSE | re.DOTALL,
)
TEXT_RESULT_PATTERN = re.compile(r"(Observation|Error):\s*(.*)", re.DOTALL)


@dataclass
class Turn:
    """A model call and the tool calls that followed from it. Tools called before any model call have no exchange."""

    exchange: Exchange | None
    steps: list[Step] = field(default_factory=list)


def read_turns(log: list[Exchange | Step]) -> list[Turn]:
    """Join the requested calls with the reported steps. An unreported result is read from a later request."""
    turns = [Turn(None)]
    pending_steps: list[tuple[str, Step]] = []
    for entry in log:
        if isinstance(entry, Exchange):
            pending_steps = [
                (call_id, step)
                for call_id, step in pending_steps
                if not _fill_result_from_request(step, call_id, entry)
            ]
            requested_steps = [
                (call.get("id", ""), Step(call["function"]["name"], parse_arguments(call), requested_in=entry))
                for call in entry.message.get("tool_calls") or []
                if call["function"]["name"] != FINAL_ANSWER
            ]
            pending_steps = requested_steps + pending_steps
            turns.append(Turn(entry, [step for _, step in requested_steps]))
        elif request := _match_request(entry, [step for _, step in pending_steps]):
            request.arguments, request.result, request.outcome = entry.arguments, entry.result, entry.outcome
            request.is_mock = entry.is_mock
            pending_steps = [(call_id, step) for call_id, step in pending_steps if step is not request]
        else:
            turns[-1].steps.append(replace(entry))
    return [turn for turn in turns if turn.exchange or turn.steps]


def read_question(first_exchange: Exchange) -> str:
    user_texts = [text_of(message) for message in first_exchange.request["messages"] if message.get("role") == "user"]
    return TASK_LABEL_PATTERN.sub("", user_texts[-1]) if user_texts else ""


def read_answer(last_exchange: Exchange) -> str:
    """Return the answer in a run's last reply, or an empty string if that reply still requests a tool."""
    calls = last_exchange.message.get("tool_calls") or []
    for call in calls:
        if call["function"]["name"] == FINAL_ANSWER:
            arguments = parse_arguments(call)
            return str(next(iter(arguments.values()), "") if isinstance(arguments, dict) else arguments)
    if calls:
        return ""
    text = text_of(last_exchange.message)
    if code_match := re.search(rf"<code>.*\b{FINAL_ANSWER}\((?:answer=)?(.*)\)", text, re.DOTALL):
        with suppress(ValueError, SyntaxError):  # a computed answer is not on the wire, so the code is returned
            return str(ast.literal_eval(code_match[1]))
    return text


def parse_arguments(call: Json) -> Any:
    encoded_arguments = call["function"].get("arguments") or "{}"
    try:
        return json.loads(encoded_arguments)
    except TypeError, ValueError:
        return encoded_arguments


def _match_request(reported_step: Step, pending_steps: list[Step]) -> Step | None:
    candidates = [step for step in pending_steps if step.tool == reported_step.tool]
    # Frameworks add defaults and convert types, so select the call with the most matching arguments.
    return max(candidates, key=lambda step: _count_shared_arguments(step, reported_step), default=None)


def _count_shared_arguments(request: Step, reported_step: Step) -> int:
    requested_arguments = request.arguments if isinstance(request.arguments, dict) else {}
    return sum(str(reported_step.arguments.get(name)) == str(value) for name, value in requested_arguments.items())


def _fill_result_from_request(step: Step, call_id: str, later_exchange: Exchange) -> bool:
    messages = later_exchange.request["messages"]
    for message in reversed(messages):
        if message.get("role") == "tool" and message.get("tool_call_id") == call_id:
            step.result, step.reported_in = text_of(message), later_exchange
            step.outcome = "raised" if ERROR_TEXT_PATTERN.match(step.result) else "relayed"
            return True
    is_same_agent = step.requested_in is not None and step.requested_in.agent == later_exchange.agent
    if is_same_agent and (
        text_match := TEXT_RESULT_PATTERN.match(text_of(messages[-1]))
    ):  # as smolagents sends results
        step.reported_in = later_exchange
        step.result, step.outcome = text_match[2], "raised" if text_match[1] == "Error" else "relayed"
        return True
    return False
