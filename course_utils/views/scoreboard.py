"""A comparison's tables."""

import json

from .._internal.json_types import Json
from ..comparison.results import Profile, Results, Setup, Trial
from ..comparison.summary import (
    compute_mean_cost,
    filter_failed_trials,
    filter_passed_trials,
    filter_trials_passed_by_all,
    get_agent_label,
    get_task_id,
    group_by_agent,
    summarize_results,
    summarize_trials,
)
from ..errors import CourseError
from ..frameworks.registry import get_title
from .table import Table, render_tables
from .view import View, escape_control_characters, format_count

EMPTY_CELL = "-"
COST_COLUMNS = {
    "Calls": ("model_calls", ".1f"),
    "Tokens in": ("prompt_tokens", ",.0f"),
    "Tokens out": ("completion_tokens", ",.0f"),
    "Live s": ("seconds", ".1f"),
}
PROFILE_NOTE = " Step: what one tool call adds when the model takes no time. Lines: of code, to build and run it."
TRAINING_NOTE = (
    " The embedded model was trained on these frameworks' prompts in unequal shares, so its pass rates partly measure "
    "that mix. Do not choose a framework by them: set COURSE_MODEL and measure your own model."
)


def scoreboard(results: Results, by_story: bool = False) -> View:
    """Show a comparison: each framework's cost, what it does after a fault, and its passes and failures."""
    if not isinstance(results, Results):
        raise CourseError(f"scoreboard() takes what compare() returns, not a {type(results).__name__}.")
    tables = [
        create_cost_table(results),
        create_fault_table(results),
        create_signature_table(results),
        create_difference_table(results),
        *([create_scenario_table(results)] if by_story else []),
    ]
    # On the course's own scenarios, pass rates mostly measure the model, so they come last.
    tables.insert(len(tables) if results.setup.tools == "mock" else 0, create_pass_table(results))
    return render_tables(*(table for table in tables if table.rows), footer=describe_provenance(results.setup))


def create_cost_table(results: Results) -> Table:
    """Each row averages that agent's passed trials, so one agent's failures do not affect other rows."""
    groups, profiles = group_by_agent(results), {profile.framework: profile for profile in results.profiles}
    reference_label = max(groups, key=lambda label: len(filter_passed_trials(groups[label])), default="")
    has_prices = any(trial.cost_usd is not None for trial in results.trials)
    rows = []
    for label, trials in groups.items():
        passed_trials = filter_passed_trials(trials)
        cost = compute_mean_cost(passed_trials)
        row = {"Framework": label, "Passed runs": str(len(passed_trials))} | _format_cost_cells(cost, has_prices)
        row["Ratio"] = _format_token_ratio(trials, groups[reference_label], ".1f")
        if profile := profiles.get(trials[0].framework):
            row |= format_profile_cells(profile)
        rows.append(row)
    note = (
        "Means over the runs that passed. Only live runs are timed. Ratio: tokens in, over those of "
        f"{reference_label} on the tasks that both passed."
    )
    if profiles:
        note += PROFILE_NOTE
    if has_prices:
        note += " USD: at the provider's list price."
    if judge_calls := sum(trial.judge_calls for trial in results.trials):
        judge_cost = sum(trial.judge_cost_usd or 0 for trial in results.trials)
        note += f" Not included: {format_count(judge_calls, 'call')} by the judge"
        note += f", at ${judge_cost:.4f}." if judge_cost else "."
    return Table("Cost of a task" + ", with lean prompts" * results.setup.lean, rows, note)


def format_profile_cells(profile: Profile) -> dict[str, str]:
    return {
        "Step ms": f"{profile.step_ms:.0f}",
        "Import s": f"{profile.import_seconds:.1f}",
        "Lines": str(profile.lines_of_code),
    }


def create_signature_table(results: Results) -> Table:
    rows = [
        {"Framework": get_title(profile.framework)} | profile.signatures
        for profile in results.profiles
        if profile.signatures
    ]
    note = (
        "Scripted calls. yes: the function gets the typed value. raw JSON: it gets what the model sent. no: it is not "
        "called. In a comparison, the course awaits an async tool for a framework that does not."
    )
    return Table("Tool signatures", rows, note)


def create_difference_table(results: Results) -> Table:
    """The request options and translations that differ between agents."""
    options = {profile.framework: profile.request_options.items() for profile in results.profiles}
    rows = []
    for label, trials in group_by_agent(results).items():
        distinct_options = [
            f"{name}={json.dumps(value)}"
            for name, value in options.get(trials[0].framework, [])
            if any((name, value) not in other for other in options.values())
        ]
        translations = dict.fromkeys(text for trial in trials for text in trial.translations)
        if distinct_options or translations:
            rows.append(
                {
                    "Framework": label,
                    "Options": ", ".join(distinct_options) or EMPTY_CELL,
                    "Translated": "; ".join(translations) or EMPTY_CELL,
                }
            )
    note = "Options: those that not every framework sends. Translated: what the relay changed for the provider."
    return Table("Differences in the requests", rows, note)


def create_fault_table(results: Results) -> Table:
    rows = [
        {"Framework": get_title(profile.framework)}
        | {fault: "goes on" if has_recovered else "ends the run" for fault, has_recovered in profile.survives.items()}
        for profile in results.profiles
    ]
    note = "Scripted faults, in the agents as the course builds them. Lesson 12 has the frameworks' bare defaults."
    return Table("After a fault", rows, note)


def create_scenario_table(results: Results) -> Table:
    has_prices = any(trial.cost_usd is not None for trial in results.trials)
    rows = [
        {"Scenario": row["scenario"], "Framework": get_title(row["framework"])}
        | ({"Model": row["model"]} if results.setup.models else {})
        | _format_pass_cells(row)
        | _format_cost_cells(row["when_passed"], has_prices)
        for row in summarize_results(results)
    ]
    return Table("By scenario", rows, "Costs are means over the runs that passed.")


def create_pass_table(results: Results) -> Table:
    rows = []
    for label, trials in group_by_agent(results).items():
        summary = summarize_trials(trials)
        kinds = ", ".join(f"{count} {kind}" for kind, count in summary["failure_kinds"].items())
        failed_tokens = _format_cost_cells(summary["when_failed"])["Tokens in"]
        rows.append(
            {
                "Framework": label,
                **_format_pass_cells(summary),
                "Failures": kinds or EMPTY_CELL,
                "Tokens in": failed_tokens,
            }
        )
    note = "Tokens are the mean of a failed run. An interval counts each distinct task once."
    if any(model.startswith("embedded") for model in results.setup.models or [results.setup.model]):
        note += TRAINING_NOTE
    return Table("Passes and failures", rows, note)


def savings(stock: Results, lean: Results) -> View:
    """Show stock against lean prompts, on the tasks that both comparisons ran."""
    return render_tables(create_savings_table(stock, lean))


def create_savings_table(stock: Results, lean: Results) -> Table:
    rows, stock_groups = [], group_by_agent(stock)
    for label, lean_trials in group_by_agent(lean).items():
        shared_task_ids = set(map(get_task_id, lean_trials)) & set(map(get_task_id, stock_groups.get(label, [])))
        paired_trials = [
            [trial for trial in group if get_task_id(trial) in shared_task_ids]
            for group in (stock_groups.get(label, []), lean_trials)
        ]
        stock_cost, lean_cost = map(compute_mean_cost, filter_trials_passed_by_all(paired_trials))
        rows.append(
            {
                "Framework": label,
                "Stock tokens": _format_cost_cells(stock_cost)["Tokens in"],
                "Lean tokens": _format_cost_cells(lean_cost)["Tokens in"],
                "Share": _format_token_ratio(paired_trials[1], paired_trials[0], ".0%"),
                "Stock passed": f"{len(filter_passed_trials(paired_trials[0]))}/{len(shared_task_ids)}",
                "Lean passed": f"{len(filter_passed_trials(paired_trials[1]))}/{len(shared_task_ids)}",
            }
        )
    return Table("Stock and lean prompts", rows, "Prompt tokens are means over the tasks that passed both ways.")


def format_failures(results: Results) -> str:
    """For a terminal: each failed task, and what the grader found."""
    return escape_control_characters(
        "".join(
            f"{trial.scenario}, {get_agent_label(trial)}: {trial.question}\n  {' '.join(trial.problems)}\n\n"
            for trial in filter_failed_trials(results.trials)
        )
    )


def describe_provenance(setup: Setup) -> str:
    tools = {"mock": "Mock tools", "own": "Your own tools", "mixed": "Mock tools and your own"}[setup.tools]
    repeats = f", {setup.repeats} runs of each" * (setup.repeats > 1)
    tasks = (
        f"up to {format_count(setup.tasks, 'task')} a scenario from seed {setup.seed}{repeats}, {setup.jobs} at a time"
    )
    return f"Model: {setup.model}. {tools}; {tasks}. {describe_environment(setup)}"


def describe_environment(setup: Setup) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in setup.versions.items())
    return f"Measured on {setup.date}: {setup.hardware}; {versions}."


def _format_pass_cells(summary: Json) -> dict[str, str]:
    lower_bound, upper_bound = summary["interval"]
    return {
        "Passed": f"{summary['passed']}/{summary['tasks']}",
        "95% interval": f"{lower_bound:.0%} to {upper_bound:.0%}",
    }


def _format_token_ratio(trials: list[Trial], reference_trials: list[Trial], format_spec: str) -> str:
    costs = map(compute_mean_cost, filter_trials_passed_by_all([trials, reference_trials]))
    tokens, reference_tokens = (cost and cost["prompt_tokens"] for cost in costs)
    return format(tokens / reference_tokens, format_spec) if tokens and reference_tokens else EMPTY_CELL


def _format_cost_cells(cost: Json | None, has_prices: bool = False) -> dict[str, str]:
    formats = COST_COLUMNS | ({"USD": ("cost_usd", ".5f")} if has_prices else {})
    if not cost:
        return dict.fromkeys(formats, EMPTY_CELL)
    return {
        heading: format(cost[name], format_spec)
        if cost[name] is not None
        else EMPTY_CELL
        if name == "seconds"
        else "unknown"
        for heading, (name, format_spec) in formats.items()
    }
