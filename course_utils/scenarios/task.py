"""A task, and the result of grading a run of it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from ..errors import CourseError
from .matching import tokenize_text

FailureKind = Literal["hit a limit", "error", "wrong calls", "wrong format", "wrong answer", "not judged"]


@dataclass(frozen=True)
class ExpectedCall:
    """A call of `tool` with these `arguments`. Other arguments are not checked."""

    tool: str
    arguments: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not (isinstance(self.tool, str) and isinstance(self.arguments, dict)):
            raise CourseError(f"ExpectedCall takes a tool's name and a dict, got {self.tool!r} and {self.arguments!r}.")

    def __str__(self) -> str:
        return f"{self.tool}({', '.join(f'{name}={value!r}' for name, value in self.arguments.items())})"


@dataclass(frozen=True)
class Task:
    """One question or conversation, and what a run of it must do to pass.

    Args:
        question: The user's message, or a list of messages for a conversation.
        expected_calls: Calls that must be made in this order. Other calls may come between them.
        forbidden_tools: The names of tools that must not be requested.
        expected_text: Words or numbers that the last answer must all contain.
        expected_result: The value of the answer's last line, `Result: <value>`.
        metadata: Any data for the scenario's scorers.
    """

    question: str | Sequence[str]
    _: KW_ONLY
    expected_calls: Sequence[ExpectedCall] = ()
    forbidden_tools: Sequence[str] = ()
    expected_text: Sequence[str | float] = ()
    expected_result: str | float | None = None
    metadata: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.questions or not all(isinstance(text, str) and text.strip() for text in self.questions):
            raise CourseError(f"question must be non-empty text or a list of such texts, got {self.question!r}.")
        self._convert_to_tuple("expected_calls", ExpectedCall, "ExpectedCall objects")
        self._convert_to_tuple("forbidden_tools", str, "tool names")
        self._convert_to_tuple("expected_text", str | int | float, "texts or numbers")
        for text in [*self.expected_text, *([] if self.expected_result is None else [self.expected_result])]:
            if not tokenize_text(text):
                raise CourseError(f"An expected text or result must have a word or a number, got {text!r}.")

    def __hash__(self) -> int:
        return hash(tuple(self.questions))

    @property
    def questions(self) -> list[str]:
        return list(self.question) if isinstance(self.question, list | tuple) else [self.question]  # type: ignore[list-item]

    def _convert_to_tuple(self, name: str, item_type: Any, description: str) -> None:
        """A single item counts as a list of one. Otherwise a string would be iterated by character."""
        value = getattr(self, name)
        items = (
            tuple(value)
            if isinstance(value, list | tuple)
            else tuple(sorted(value))
            if isinstance(value, set)
            else (value,)
        )
        if not all(isinstance(item, item_type) for item in items):
            raise CourseError(f"{name} must be a list of {description}, got {value!r}.")
        object.__setattr__(self, name, items)


@dataclass(frozen=True)
class Problem:
    """What a scorer yields to set a failure's kind. Plain text counts as `wrong answer`."""

    message: str
    kind: FailureKind = "wrong calls"


@dataclass(frozen=True)
class Grade:
    problems: tuple[str, ...] = ()
    kind: FailureKind | Literal[""] = ""

    @property
    def passed(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return "Passed" if self.passed else "Failed: " + " ".join(self.problems)
