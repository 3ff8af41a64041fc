"""A case is one scored task. It has one variant, or several if it is a contrast set. Each variant is a `Scenario`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypedDict, Unpack

from course_utils._internal.json_types import Json
from course_utils.comparison.runner import Comparison
from course_utils.runs.reporting import Tool
from course_utils.scenarios.scenario import Scenario, Scorer
from course_utils.scenarios.task import ExpectedCall, Task
from course_utils.settings import Settings

from .calls import find_call_problems
from .mocking import is_state_changing, state

PARTS = ("tuning", "final")
MAX_MODEL_CALLS_PER_TURN = 7  # four tool calls, the answer, and two to recover from an error
type Solution = Sequence[ExpectedCall | str]  # each turn's tool calls, followed by its answer


class Variant(TypedDict, total=False):
    instructions: str
    tools: Sequence[Tool]
    state: Mapping[str, Json]  # by a record's key, the fields that differ from the tools' defaults
    question: str | Sequence[str]
    solution: Solution  # the reference: each of its calls is required, and its answers are only for the tests
    wrong_solution: Solution | str  # for the tests; a string replaces the reference's last answer
    forbidden_tools: Sequence[Tool]  # read-only ones: a state-changing call is allowed only if `solution` has it
    expected_text: Sequence[str | float]
    expected_result: str | float
    scorers: Sequence[Scorer]


type CaseDefinition = tuple[str, list[Variant]]  # the framework and the variants


@dataclass(frozen=True)
class Case:
    part: str
    skill: str
    framework: str
    variants: dict[str, Variant]  # by scenario name

    @property
    def is_contrast_set(self) -> bool:
        return len(self.variants) > 1


def define_case(framework: str, *variants: Variant, **shared_fields: Unpack[Variant]) -> CaseDefinition:
    return framework, [shared_fields | variant for variant in variants or [Variant()]]


def expect_call(tool: Tool, **arguments: Any) -> ExpectedCall:
    return ExpectedCall(tool.__name__, arguments)


def load_cases(*parts: str) -> list[Case]:
    cases = []
    for part in parts:
        for skill, definitions in import_module(f".{part}", __package__).CASES.items():
            for number, (framework, variants) in enumerate(definitions, 1):
                names = [f"{part} {skill} {number}.{index + 1}" for index in range(len(variants))]
                cases.append(Case(part, skill, framework, dict(zip(names, variants, strict=True))))
    return cases


def create_task(variant: Variant, framework: str) -> Task:
    state_changing_tools = [tool.__name__ for tool in variant["tools"] if is_state_changing(tool)]
    calls = [entry for entry in variant["solution"] if isinstance(entry, ExpectedCall)]
    return Task(
        variant["question"],
        expected_calls=[call for call in calls if call.tool in state_changing_tools],
        forbidden_tools=[tool.__name__ for tool in variant.get("forbidden_tools", ())],
        expected_text=variant.get("expected_text", ()),
        expected_result=variant.get("expected_result"),
        metadata={
            "framework": framework,
            "read_calls": [call for call in calls if call.tool not in state_changing_tools],
            "state_changing_tools": state_changing_tools,
        },
    )


def create_scenario(name: str, variant: Variant, framework: str) -> Scenario:
    initial_state = variant.get("state", {})

    def reset_state() -> None:
        state.clear()
        state.update(initial_state)

    return Scenario(
        name,
        variant["instructions"],
        variant["tools"],
        [create_task(variant, framework)],
        setup=reset_state,
        scorers=[find_call_problems, *variant.get("scorers", ())],
    )


def create_comparison(cases: Sequence[Case], settings: Settings) -> Comparison:
    """Return a comparison that runs each variant once, in its case's framework."""
    scenarios = [create_scenario(*item, case.framework) for case in cases for item in case.variants.items()]
    frameworks = sorted({case.framework for case in cases})
    comparison = Comparison(scenarios, frameworks, budget=MAX_MODEL_CALLS_PER_TURN, settings=settings)
    comparison.specs = [spec for spec in comparison.specs if spec.framework == spec.task.metadata["framework"]]
    return comparison
