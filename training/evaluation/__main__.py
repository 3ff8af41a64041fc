"""The evaluation's command line."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from course_utils.comparison.results import Trial
from course_utils.errors import CourseError
from course_utils.settings import load_settings

from ..base_model import start_base_model_server
from ..llamaindex_react import register_react_framework
from .cases import PARTS, EvaluationCase, load_cases
from .scenarios import create_comparison

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


class Part(StrEnum):
    TUNING = "tuning"
    FINAL = "final"
    ALL = "all"


@app.command()
def evaluate_model(
    part: Annotated[Part, typer.Option(help="Use `final` only after tuning is complete.")] = Part.TUNING,
    base: Annotated[bool, typer.Option("--base", help="Score the embedded model without its adapter.")] = False,
) -> None:
    """Score the model that the course's settings select, on unseen tools. Run it again to resume."""
    cases = load_cases(*PARTS) if part is Part.ALL else load_cases(part.value)
    try:
        with register_react_framework():
            comparison = create_comparison(cases, start_base_model_server() if base else load_settings(tools="mock"))
            results = comparison.run(lambda trial_count: print(f"{trial_count}/{len(cases)}", flush=True))
    except CourseError as error:
        sys.exit(str(error))
    trials = {trial.scenario: trial for trial in results.trials}
    scores: dict[str, list[bool]] = {case.skill: [] for case in cases}
    for case in cases:
        print(format_trial(case, trials[case.name]))
        scores[case.skill].append(not trials[case.name].failure)
    scores["total"] = [not trial.failure for trial in results.trials]
    print(f"\nThe log is {comparison.path}\n")
    for skill, passes in scores.items():
        print(f"{skill:<20}{sum(passes):>4}/{len(passes):<4}{sum(passes) / len(passes):>5.0%}")


def format_trial(case: EvaluationCase, trial: Trial) -> str:
    """A final case's details are omitted, so that they cannot influence tuning."""
    heading = f"{'FAIL' if trial.failure else 'pass'} {case.name} ({case.framework}, {trial.run['seconds']:.0f} s)"
    if case.part == "final":
        return heading
    steps = trial.run["steps"] if trial.failure else []
    calls = [f"Call: {step['tool']}({step['arguments']}) -> {step['result']}" for step in steps]
    return "\n    ".join([heading, *trial.problems, *calls, f"Answer: {trial.run['answer']!r}"])


if __name__ == "__main__":
    app()
