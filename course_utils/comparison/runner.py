"""A whole comparison. Each finished trial is appended to its file, so that an interrupted comparison can resume."""

import hashlib
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime
from itertools import product
from typing import Any

from filelock import FileLock, Timeout

from ..errors import CourseError
from ..frameworks.base import AgentConfig
from ..frameworks.registry import FRAMEWORKS, get_adapter
from ..llm.endpoint import endpoint
from ..runs.registry import get_current_settings
from ..runs.run import DEFAULT_BUDGET
from ..scenarios import SCENARIOS, ScenarioSource, resolve_scenario
from ..scenarios.scenario import Scenario
from ..settings import Settings
from .fingerprint import describe_scenario_code
from .machine import describe_hardware, get_versions
from .models import create_model_settings
from .profiles import measure_profile
from .results import LogEntry, Results, Setup, Trial, append_entry, load
from .trials import TrialSpec, run_trials

HOSTED_JOB_COUNT = 4
MAX_REPEAT_COUNT = 100
TYPICAL_TOOL_CALL_COUNT = 2  # for a task that does not list its calls
ScenarioSources = ScenarioSource | Sequence[ScenarioSource]


class Comparison:
    def __init__(
        self,
        scenarios: ScenarioSources = SCENARIOS,
        frameworks: Sequence[str] | None = None,
        tasks: int | None = None,
        seed: int = 0,
        lean: bool = False,
        jobs: int | None = None,
        *,
        repeats: int = 1,
        models: Sequence[str] | None = None,
        budget: int = DEFAULT_BUDGET,
        settings: Settings | None = None,
    ) -> None:
        if not 1 <= repeats <= MAX_REPEAT_COUNT:
            raise CourseError(f"repeats must be from 1 to {MAX_REPEAT_COUNT}, got {repeats}.")
        settings = settings or get_current_settings()
        model_settings = create_model_settings(settings, _list_distinct_items(models or settings.model, "model"))
        judge_settings, has_several_models = next(iter(model_settings.values())), len(model_settings) > 1
        frameworks = _list_distinct_items(list(FRAMEWORKS) if frameworks is None else frameworks, "framework")
        datasets = {scenario: scenario.tasks(tasks, seed) for scenario in _resolve_scenarios(scenarios)}
        mock_flags = {getattr(tool, "is_mock", False) for scenario in datasets for tool in scenario.tools}
        if settings.tools == "live" and any(mock_flags):
            raise CourseError("The graders know only the mock tools' data. Set COURSE_TOOLS=mock to compare.")
        # Grouped by framework, so that the model's server can reuse a long stock prompt.
        self.specs = [
            TrialSpec(
                scenario,
                framework,
                number,
                task,
                model_settings[model],
                lean,
                budget,
                repeat,
                model * has_several_models,
                judge_settings,
            )
            for model, framework, scenario in product(model_settings, frameworks, datasets)
            for repeat, (number, task) in product(range(repeats), enumerate(datasets[scenario]))
        ]
        is_serial = any(item.provider in ("embedded", "gguf", "ollama") for item in model_settings.values())
        self.setup = Setup(
            model=", ".join(model_settings),
            scenarios=[scenario.name for scenario in datasets],
            frameworks=frameworks,
            tasks=max(map(len, datasets.values())),
            seed=seed,
            lean=lean,
            jobs=1 if any(scenario.setup for scenario in datasets) else jobs or (1 if is_serial else HOSTED_JOB_COUNT),
            versions=get_versions(frameworks),
            hardware=describe_hardware(),
            date=date.today().isoformat(),
            repeats=repeats,
            tools="mixed" if len(mock_flags) > 1 else "mock" if any(mock_flags) else "own",
            models=list(model_settings) * has_several_models,
        )
        # The date and the job count are left out, so that it can resume on another day or with fewer jobs.
        identity = [
            replace(self.setup, date="", jobs=1),
            settings.base_url,
            settings.replay,
            settings.model_options,
            budget,
        ]
        identity += [(describe_scenario_code(scenario), dataset) for scenario, dataset in datasets.items()]
        self.key = hashlib.sha256(repr(identity).encode()).hexdigest()[:12]
        self.path = settings.create_directory("comparisons") / f"unfinished-{self.key}.jsonl"

    def run(self, on_progress: Callable[[int], None] = lambda trial_count: None, profiles: bool = False) -> Results:
        """Run the remaining trials. With `profiles`, also measure each framework alone, which takes some seconds."""
        try:
            with FileLock(self.path.with_suffix(".lock"), blocking=False):
                stored_results = self._load_stored_results()
                self._run_trials(stored_results.trials, on_progress)
                measured_frameworks = {profile.framework for profile in stored_results.profiles}
                for framework in self.setup.frameworks if profiles else []:
                    if framework not in measured_frameworks:
                        append_entry(self.path, self.setup, LogEntry(profile=measure_profile(framework)))
                # Renamed, so that the same command starts a new comparison next time.
                self.path = self.path.replace(self.path.with_stem(f"{datetime.now():%Y-%m-%d-%H%M%S-%f}-{self.key}"))
        except Timeout:
            raise CourseError("The same comparison is already running. Wait for it, or stop it first.") from None
        except OSError as error:
            raise CourseError(
                f"Could not write {self.path}: {error.strerror}. COURSE_HOME sets its directory."
            ) from None
        return load(self.path)

    def _load_stored_results(self) -> Results:
        if self.path.exists() and not self.path.stat().st_size:
            self.path.unlink()
        if not self.path.exists():
            return Results(self.setup)
        if valid_byte_count := self.path.read_bytes().rfind(b"\n") + 1:
            with self.path.open("r+b") as file:
                file.truncate(valid_byte_count)  # drops the partial last line that a crash or a full disk may leave
        return load(self.path)

    def _run_trials(self, stored_trials: list[Trial], on_progress: Callable[[int], None]) -> None:
        finished_ids = {(trial.scenario, *_get_trial_id(trial)) for trial in stored_trials}
        specs = [spec for spec in self.specs if (spec.scenario.name, *_get_trial_id(spec)) not in finished_ids]
        if hosted_specs := [spec for spec in specs if not spec.settings.is_local]:
            call_count = sum(map(_estimate_model_calls, hosted_specs))
            models = ", ".join(dict.fromkeys(spec.settings.model for spec in hosted_specs))
            print(
                f"{len(hosted_specs):,} runs will make about {call_count:,} model calls to {models}.", file=sys.stderr
            )
        on_progress(len(stored_trials))
        for framework in dict.fromkeys(spec.framework for spec in specs):
            get_adapter(framework).create_agent(AgentConfig("", []), endpoint())  # so that no trial times an import
        with closing(run_trials(specs, self.setup.jobs)) as trials:
            for trial_count, trial in enumerate(trials, start=len(stored_trials) + 1):
                append_entry(self.path, self.setup, LogEntry(trial=trial))
                on_progress(trial_count)


def compare(
    scenarios: ScenarioSources = SCENARIOS,
    frameworks: Sequence[str] | None = None,
    *,
    tasks: int | None = None,
    seed: int = 0,
    lean: bool = False,
    repeats: int = 1,
    models: Sequence[str] | None = None,
) -> Results:
    """Grade the frameworks, by default all, on the same tasks. If it is interrupted, call it again to resume."""
    return Comparison(scenarios, frameworks, tasks, seed, lean, repeats=repeats, models=models).run()


def _resolve_scenarios(sources: ScenarioSources) -> list[Scenario]:
    scenarios = list(dict.fromkeys(map(resolve_scenario, _list_distinct_items(sources, "scenario"))))
    names = [scenario.name for scenario in scenarios]
    if len(set(names)) < len(names):
        raise CourseError(f"Each scenario needs a name of its own, got: {', '.join(names)}.")
    return scenarios


def _list_distinct_items(items: Any, kind: str) -> list[Any]:
    if not items:
        raise CourseError(f"Name at least one {kind} to compare.")
    return list(dict.fromkeys(items)) if isinstance(items, list | tuple) else [items]


def _get_trial_id(trial: Trial | TrialSpec) -> tuple[str, str, int, int]:
    return trial.model, trial.framework, trial.number, trial.repeat


def _estimate_model_calls(spec: TrialSpec) -> int:
    judge_count = sum(getattr(scorer, "is_judge", False) for scorer in spec.scenario.scorers)
    return (len(spec.task.expected_calls) or TYPICAL_TOOL_CALL_COUNT) + len(spec.task.questions) + judge_count
