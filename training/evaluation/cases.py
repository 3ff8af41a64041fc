"""The schema and the loader of the cases in `data/`. `matching.py` defines their pattern syntax."""

import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from course_utils.frameworks.registry import DEFAULT_FRAMEWORK

DATA_DIRECTORY = Path(__file__).with_name("data")
PARTS = ("tuning", "final")
EXTRA_MODEL_CALLS = 3  # one for the answer, and two to recover from an error


class CaseTurn(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt field would silently drop a check

    question: str
    calls: list[str] = []  # Python call expressions; each is required, and a call of any other tool fails
    answer: str  # a reference answer
    wrong_answers: list[str]  # the tests check that the grader rejects these

    allowed_tools: list[str] = []  # allowed but not required
    expected_text: list[str | float] = []  # the answer contains all of these
    forbidden_text: list[str | float] = []  # and none of these, unless negated
    choices: list[str] = []  # the answer selects the first of these
    superlative_pattern: str = ""  # a regular expression for this question's synonyms of "is the best"
    requested_value: str = ""  # a pattern for the value that the answer must ask the user for
    reports_failure: bool = False
    answer_format: Literal["text", "json", "sql"] = "text"  # JSON and SQL are compared with `answer`

    @property
    def budget(self) -> int:
        """The maximum number of model calls in this turn."""
        return len(self.calls) + EXTRA_MODEL_CALLS


class EvaluationCase(CaseTurn):
    """An agent and its first turn. `later_turns` has the rest of the conversation."""

    part: str
    skill: str
    number: int

    framework: str = DEFAULT_FRAMEWORK
    instructions: str
    tools: dict[str, list[str]] = {}  # signature: the description of the tool, then of each argument
    results: dict[str, Any] = {}  # call pattern: return value; the first match is used
    errors: dict[str, str] = {}  # call pattern: error message, if no result matches
    database: str = ""  # SQL that populates a database, which the case's one tool queries
    later_turns: list[CaseTurn] = []

    @property
    def turns(self) -> list[CaseTurn]:
        return [self, *self.later_turns]

    @property
    def name(self) -> str:
        return f"{self.part} {self.skill} {self.number}"


def load_cases(*parts: str) -> list[EvaluationCase]:
    cases = []
    for part in parts:
        for path in sorted(DATA_DIRECTORY.glob(f"{part}*.toml")):
            for skill, tables in tomllib.loads(path.read_text(encoding="utf-8")).items():
                for number, table in enumerate(tables, 1):
                    cases.append(EvaluationCase(part=part, skill=skill, number=number, **table))
    return cases
