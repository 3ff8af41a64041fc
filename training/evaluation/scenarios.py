"""Each case as a `Scenario` with one task, and a set of cases as a `Comparison`."""

from collections.abc import Sequence
from dataclasses import replace

from course_utils.comparison.runner import Comparison
from course_utils.scenarios.scenario import Scenario
from course_utils.scenarios.task import Task
from course_utils.settings import Settings

from .cases import EvaluationCase
from .grading import score_case
from .mock_tools import MockToolSet


def create_scenario(case: EvaluationCase) -> Scenario:
    task = Task([turn.question for turn in case.turns], metadata={"case": case})
    return Scenario(case.name, case.instructions, MockToolSet(case).create_tools(), [task], scorers=[score_case])


def create_comparison(cases: Sequence[EvaluationCase], settings: Settings) -> Comparison:
    """A comparison that runs each case once, in the case's own framework and with its own budget."""
    frameworks = sorted({case.framework for case in cases})
    comparison = Comparison([create_scenario(case) for case in cases], frameworks, jobs=1, settings=settings)
    comparison.specs = [
        replace(spec, budget=max(turn.budget for turn in case.turns))
        for spec in comparison.specs
        if spec.framework == (case := spec.task.metadata["case"]).framework
    ]
    return comparison
