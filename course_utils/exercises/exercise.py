"""The data model of a lesson's exercises and quiz."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Literal

from pydantic import BaseModel

from ..errors import CourseError
from ..runs.registry import watch

CHECK_BUDGET = 200


class NotAttemptedError(CourseError):
    """The submission is the unmodified starter code."""


class CheckFailedError(CourseError):
    def __init__(self, case: str, expected: str, actual: str) -> None:
        super().__init__(f"Tried: {case}\nExpected: {expected}\nGot: {actual}")


@dataclass(frozen=True)
class CheckResult:
    outcome: Literal["Passed", "Not yet", "Not attempted yet"]
    detail: str


class Exercise(BaseModel, frozen=True, extra="forbid"):
    check: str  # `module:function`. It returns a summary, or raises NotAttemptedError or CheckFailedError
    hints: tuple[str, ...]

    def run_check(self, submission: object) -> CheckResult:
        try:
            if submission is None:
                raise NotAttemptedError
            with watch(script=[], budget=CHECK_BUDGET):  # an empty script blocks live models and live tools
                return CheckResult("Passed", resolve_name(self.check)(submission))
        except NotAttemptedError:
            return CheckResult("Not attempted yet", "Edit the cell above, run it, and run this check again.")
        except CheckFailedError as error:
            return CheckResult("Not yet", str(error))


class Option(BaseModel, frozen=True, extra="forbid"):
    text: str
    explanation: str
    is_correct: bool = False


class Question(BaseModel, frozen=True, extra="forbid"):
    text: str
    options: tuple[Option, ...]


class Lesson(BaseModel, frozen=True, extra="forbid"):
    title: str
    minutes: int
    summary: str  # what the learner builds, for the README's table
    exercises: tuple[Exercise, ...]
    quiz: tuple[Question, ...]
