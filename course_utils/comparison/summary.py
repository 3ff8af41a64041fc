"""Metrics over trials. A failed run may end immediately or exhaust its budget, so its cost is reported separately."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import product
from math import sqrt
from statistics import NormalDist, fmean
from typing import Final

from .._internal.json_types import Json
from ..frameworks.registry import get_title
from .results import Results, Trial

COST_FIELDS: Final = ("model_calls", "prompt_tokens", "completion_tokens")
PROVENANCE_FIELDS = ("lean", "seed", "repeats", "jobs", "date", "hardware", "versions")


def interval(passed: float, tasks: int) -> tuple[float, float]:
    """Wilson's 95% interval for a pass rate. Unlike the normal approximation, it is valid for small samples."""
    z = NormalDist().inv_cdf(0.975)
    center = (passed + z**2 / 2) / (tasks + z**2)
    margin = z * sqrt(passed * (tasks - passed) / tasks + z**2 / 4) / (tasks + z**2)
    return round(abs(center - margin), 3), round(center + margin, 3)


def compute_mean_cost(trials: Sequence[Trial]) -> Json | None:
    if not trials:
        return None
    durations = [trial.live_seconds for trial in trials if trial.live_seconds is not None]
    costs: Json = {name: _compute_mean([trial.run[name] for trial in trials], 1) for name in COST_FIELDS}
    costs["cost_usd"] = _compute_mean([trial.cost_usd for trial in trials], 8)
    return costs | {"seconds": _compute_mean(durations, 3), "live_tasks": len(durations)}


def _compute_mean(values: Sequence[float | None], digits: int) -> float | None:
    known_values = [value for value in values if value is not None]
    return round(fmean(known_values), digits) if known_values else None


def summarize_trials(trials: Sequence[Trial]) -> Json:
    passed_trials, failed_trials = filter_passed_trials(trials), filter_failed_trials(trials)
    # Repeats of a task are not independent evidence, so the sample size is the number of distinct tasks.
    distinct_count = len({(trial.scenario, trial.question) for trial in trials})
    return {
        "tasks": len(trials),
        "passed": len(passed_trials),
        "distinct_tasks": distinct_count,
        "interval": interval(distinct_count * len(passed_trials) / len(trials), distinct_count),
        "judge_calls": sum(trial.judge_calls for trial in trials),
        "translations": list(dict.fromkeys(text for trial in trials for text in trial.translations)),
        **(compute_mean_cost(trials) or {}),
        "when_passed": compute_mean_cost(passed_trials),
        "when_failed": compute_mean_cost(failed_trials),
        "failure_kinds": dict(Counter(trial.failure for trial in failed_trials).most_common()),
        "failures": [
            {
                "question": trial.question,
                "answer": trial.run["answer"],
                "kind": trial.failure,
                "problems": trial.problems,
            }
            for trial in failed_trials
        ],
    }


def summarize_results(results: Results) -> list[Json]:
    """A row for each scenario, model and framework, as `course compare --json` prints them."""
    setup = results.setup
    profiles = {profile.framework: asdict(profile) for profile in results.profiles}
    provenance = {name: getattr(setup, name) for name in PROVENANCE_FIELDS}
    groups = group_by_agent(results).values()
    return [
        {"scenario": scenario, "framework": trials[0].framework, "model": trials[0].model or setup.model}
        | summarize_trials(trials)
        | profiles.get(trials[0].framework, {})
        | provenance
        for scenario in setup.scenarios
        for group in groups
        if (trials := [trial for trial in group if trial.scenario == scenario])
    ]


def group_by_agent(results: Results) -> dict[str, list[Trial]]:
    """An agent is a framework on a model. The keys are their labels, in the order of the setup."""
    models, frameworks = results.setup.models or [""], results.setup.frameworks
    groups: dict[tuple[str, str], list[Trial]] = {key: [] for key in product(models, frameworks)}
    for trial in results.trials:
        groups[trial.model, trial.framework].append(trial)
    return {get_agent_label(trials[0]): trials for trials in groups.values() if trials}


def get_agent_label(trial: Trial) -> str:
    return get_title(trial.framework) + f" on {trial.model}" * bool(trial.model)


def filter_trials_passed_by_all(groups: Iterable[Sequence[Trial]]) -> list[list[Trial]]:
    """Each group's trials of the tasks that every group passed. Only these have comparable costs."""
    passed_groups = [filter_passed_trials(group) for group in groups]
    task_id_sets = [set(map(get_task_id, group)) for group in passed_groups]
    shared_task_ids = set.intersection(*task_id_sets) if task_id_sets else set()
    return [[trial for trial in group if get_task_id(trial) in shared_task_ids] for group in passed_groups]


def filter_passed_trials(trials: Iterable[Trial]) -> list[Trial]:
    return [trial for trial in trials if not trial.failure]


def filter_failed_trials(trials: Iterable[Trial]) -> list[Trial]:
    return sorted((trial for trial in trials if trial.failure), key=get_task_id)


def get_task_id(trial: Trial) -> tuple[str, int, str]:
    return trial.scenario, trial.number, trial.question
