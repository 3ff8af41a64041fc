"""The serializable form of a run. The keys are those of `course ask --json` and of comparison files."""

from typing import Any, Literal, TypedDict

from .._internal.json_types import Json
from .log import Exchange, Outcome, Source, Step
from .reading import Turn, read_turns

Status = Literal["answered", "stopped", "failed"]


class StepRecord(TypedDict):
    tool: str
    arguments: Any
    result: Any


class RunRecord(TypedDict):
    status: Status
    answer: str
    error: str | None
    steps: list[StepRecord]
    model_calls: int
    prompt_tokens: int | None  # None if the provider did not report it
    completion_tokens: int | None
    seconds: float
    source: str | None


class DetailedStepRecord(StepRecord):
    outcome: Outcome
    is_mock: bool


class TurnRecord(TypedDict):
    """It omits the request, which repeats all earlier messages."""

    reply: Json | None
    source: Source | None
    steps: list[DetailedStepRecord]


def serialize_step(step: Step) -> StepRecord:
    return StepRecord(tool=step.tool, arguments=step.arguments, result=step.result)


def serialize_turn(turn: Turn) -> TurnRecord:
    exchange = turn.exchange
    return TurnRecord(
        reply={name: exchange.reply.get(name) for name in ("choices", "usage")} if exchange else None,
        source=exchange.source if exchange else None,
        steps=[{**serialize_step(step), "outcome": step.outcome, "is_mock": step.is_mock} for step in turn.steps],
    )


def deserialize_turns(records: list[TurnRecord], model: str) -> list[Turn]:
    log: list[Exchange | Step] = []
    for record in records:
        if record["reply"] and (source := record["source"]):
            log.append(Exchange({"messages": [{}]}, record["reply"], "stored" if source == "live" else source, model))
        log += [Step(**step) for step in record["steps"]]
    return read_turns(log)
