"""A comparison as one HTML page that needs no other file and no network."""

from base64 import b64encode
from pathlib import Path

from .._internal.files import require_writable_directory, write_atomically
from ..comparison.results import Results, Trial
from ..comparison.summary import filter_failed_trials, get_agent_label
from ..errors import CourseError
from ..runs.record import deserialize_turns
from .scoreboard import scoreboard
from .timeline import render_timeline
from .view import View, render_template

TITLE_PREFIX = "<title>Agent frameworks on "


def check_report_path(path: Path) -> None:
    """An earlier report may be replaced, but no other file."""
    require_writable_directory(path.parent)
    if path.is_file() and path.stat().st_size and TITLE_PREFIX.encode() not in path.read_bytes():
        raise CourseError(f"{path} exists and is not a report. Choose another name.")


def write_report(results: Results, path: Path) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(render_report(results), encoding="utf-8", errors="xmlcharrefreplace")


def render_report(results: Results) -> str:
    from .charts import pass_chart, token_chart  # matplotlib is slow to import

    charts = [(chart.text, b64encode(chart.png).decode()) for chart in (token_chart(results), pass_chart(results))]
    failed_trials = filter_failed_trials(results.trials)
    return render_template(
        "report.html",
        model=results.setup.model,
        scenario_names=results.setup.scenarios,
        scoreboard=scoreboard(results, by_story=True),
        charts=charts,
        failures=[(trial, get_agent_label(trial), failure_timeline(results, trial)) for trial in failed_trials],
    )


def failure_timeline(results: Results, trial: Trial) -> View:
    """Render the timeline of a failed `trial` from its stored turns."""
    turns = deserialize_turns(trial.turns, trial.model or results.setup.model)
    return render_timeline(get_agent_label(trial), trial.question, trial.run, turns)
