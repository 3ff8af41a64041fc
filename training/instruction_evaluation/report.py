"""The evaluation's totals, and their text form."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from course_utils.comparison.results import Trial

from .calls import find_unexpected_calls
from .cases import Case, create_task


@dataclass
class Totals:
    """A contrast set counts as one task, and passes only if every variant does."""

    task_count: int = 0
    passed_task_count: int = 0
    contrast_set_count: int = 0
    passed_contrast_set_count: int = 0
    unexpected_call_task_count: int = 0


def compute_totals(cases: Sequence[Case], trials: Mapping[str, Trial]) -> dict[str, Totals]:
    """Return the totals of each skill, and of all skills under `total`. `trials` is keyed by scenario name."""
    totals_by_skill = {skill: Totals() for skill in [*(case.skill for case in cases), "total"]}
    for case in cases:
        has_passed = not any(trials[name].failure for name in case.variants)
        # Read from the log and not from the grade, because no scorer is called for a run that ends in an error.
        has_unexpected_call = any(
            any(find_unexpected_calls(create_task(variant, case.framework), trials[name].turns))
            for name, variant in case.variants.items()
        )
        for totals in totals_by_skill[case.skill], totals_by_skill["total"]:
            totals.task_count += 1
            totals.passed_task_count += has_passed
            totals.contrast_set_count += case.is_contrast_set
            totals.passed_contrast_set_count += case.is_contrast_set and has_passed
            totals.unexpected_call_task_count += has_unexpected_call
    return totals_by_skill


def format_table(part: str, totals_by_skill: Mapping[str, Totals]) -> str:
    rows = [(f"Skill ({part})", "Tasks passed", "Sets passed", "Unexpected calls")]
    rows += [
        (
            skill,
            _format_rate(totals.passed_task_count, totals.task_count),
            _format_rate(totals.passed_contrast_set_count, totals.contrast_set_count),
            _format_rate(totals.unexpected_call_task_count, totals.task_count),
        )
        for skill, totals in totals_by_skill.items()
    ]
    return "\n".join("{:<20}{:>16}{:>16}{:>18}".format(*row) for row in rows)


def format_failures(cases: Sequence[Case], trials: Mapping[str, Trial]) -> Iterator[str]:
    """Failures of the final part are omitted, so that they cannot influence tuning."""
    for case in cases:
        for name, variant in case.variants.items():
            if case.part == "tuning" and (trial := trials[name]).failure:
                lines = [
                    f"FAIL {name} ({case.framework}, {trial.failure})",
                    f"Instructions: {variant['instructions']}",
                    f"Question: {variant['question']}",
                    *(f"Call: {step['tool']}({step['arguments']}) -> {step['result']}" for step in trial.run["steps"]),
                    f"Answer: {trial.run['answer']!r}",
                    *trial.problems,
                ]
                yield "\n    ".join(lines)


def _format_rate(count: int, total_count: int) -> str:
    return f"{count}/{total_count} {count / total_count:>4.0%}" if total_count else "-"
