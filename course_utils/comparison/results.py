"""A comparison's typed log. Its file has one JSON object on each line: the setup, then each trial and each profile."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from .._internal.files import write_atomically
from .._internal.json_types import Json, to_jsonable
from ..errors import CourseError
from ..runs.record import RunRecord, TurnRecord

FORMAT_VERSION = 1  # the fields of the classes below are the file's keys. A new field needs a default
PUBLISHED_DIRECTORY = Path(__file__).with_name("published")


@dataclass(frozen=True)
class Setup:
    model: str
    scenarios: list[str]
    frameworks: list[str]
    tasks: int
    seed: int
    lean: bool
    jobs: int
    versions: dict[str, str]
    hardware: str
    date: str
    repeats: int = 1
    tools: Literal["mock", "own", "mixed"] = "mock"
    models: list[str] = field(default_factory=list)  # only if there are several; `model` then joins their names


@dataclass(frozen=True)
class Trial:
    scenario: str
    framework: str
    number: int  # the task's index, which is the same in every framework
    question: str
    failure: str  # a FailureKind; empty if the task passed
    problems: list[str]
    run: RunRecord
    live_seconds: float | None  # without waits for a rate limit; None unless every reply was live
    turns: list[TurnRecord]  # of a failed run, for its timeline
    repeat: int = 0
    model: str = ""  # only if the comparison has several
    cost_usd: float | None = None
    judge_calls: int = 0
    judge_cost_usd: float | None = None
    translations: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Profile:
    """Measurements of a framework that do not depend on the model."""

    framework: str
    import_seconds: float
    step_ms: float
    lines_of_code: int
    survives: dict[str, bool]  # whether it still answers after each kind of fault
    signatures: dict[str, str] = field(default_factory=dict)  # whether it accepts each kind of tool signature
    request_options: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Results:
    setup: Setup
    trials: list[Trial] = field(default_factory=list, repr=False)
    profiles: list[Profile] = field(default_factory=list, repr=False)


class LogEntry(BaseModel):
    """One line of the file."""

    format: int = FORMAT_VERSION
    setup: Setup | None = None
    trial: Trial | None = None
    profile: Profile | None = None


def append_entry(path: Path, setup: Setup, entry: LogEntry) -> None:
    if not path.exists():
        with write_atomically(path) as temporary_path:  # a partial first line would make the file unreadable
            temporary_path.write_bytes(_encode_entry(LogEntry(setup=setup)))
    with path.open("ab") as file:
        file.write(_encode_entry(entry))


def _encode_entry(entry: LogEntry) -> bytes:
    fields = {name: value for name, value in entry if value is not None}
    return json.dumps(to_jsonable(fields)).encode() + b"\n"


def load(file: Path | str) -> Results:
    """Read a file that `course compare` wrote."""
    try:
        lines = Path(file).read_text(encoding="utf-8-sig").strip().split("\n")
        if json.loads(lines[0])["format"] > FORMAT_VERSION:
            raise CourseError(f"{file} was written by a newer version of the course. Upgrade to read it.")
        entries = [LogEntry.model_validate(json.loads(line)) for line in lines]
        (setup,) = (entry.setup for entry in entries if entry.setup)
    except OSError as error:
        raise CourseError(f"Could not read {file}: {error.strerror}.") from None
    except ValueError, LookupError, TypeError:
        raise CourseError(f"{file} is damaged, or is not a comparison. Move or delete it to start again.") from None
    trials = [entry.trial for entry in entries if entry.trial]
    return Results(setup, trials, [entry.profile for entry in entries if entry.profile])


def published(name: Literal["stock", "lean", "untrained"] = "stock") -> Results:
    """A stored live run of the embedded model: with stock prompts, with lean ones, or without its adapter."""
    return load(PUBLISHED_DIRECTORY / f"{name}.jsonl")
