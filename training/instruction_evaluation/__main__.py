"""The instruction evaluation's command line."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from course_utils.errors import CourseError
from course_utils.llm.embedded.model import get_fingerprint
from course_utils.settings import load_settings

from ..base_model import start_base_model_server
from .cases import PARTS, create_comparison, load_cases
from .report import compute_totals, format_failures, format_table

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command()
def evaluate_model(
    part: Annotated[
        Literal["tuning", "final", "all"], typer.Option(help="Use `final` only after tuning is complete.")
    ] = "tuning",
    base: Annotated[bool, typer.Option("--base", help="Score the embedded model without its adapter.")] = False,
    json_path: Annotated[
        Path | None, typer.Option("--json", dir_okay=False, writable=True, help="Write the totals to this file.")
    ] = None,
) -> None:
    """Score how well the model that the course's settings select follows instructions. Run it again to resume."""
    if json_path and not json_path.parent.is_dir():  # checked first, because the runs take many minutes
        raise typer.BadParameter(f"The directory {json_path.parent} does not exist.", param_hint="--json")
    parts = PARTS if part == "all" else (part,)
    cases = load_cases(*parts)
    try:
        settings = start_base_model_server() if base else load_settings()
        comparison = create_comparison(cases, settings)
        results = comparison.run(lambda run_count: print(f"{run_count}/{len(comparison.specs)}", file=sys.stderr))
    except CourseError as error:
        sys.exit(str(error))

    trials = {trial.scenario: trial for trial in results.trials}
    totals = {name: compute_totals([case for case in cases if case.part == name], trials) for name in parts}
    tables = [format_table(name, totals[name]) for name in parts]
    print(*format_failures(cases, trials), f"The log is {comparison.path}", *tables, sep="\n\n")
    if json_path:
        summary = {
            "model": results.setup.model,
            "fingerprint": get_fingerprint() if settings.provider == "embedded" else None,
            "date": results.setup.date,
            "hardware": results.setup.hardware,
            "parts": totals,
        }
        json_path.write_text(json.dumps(summary, indent=2, default=asdict) + "\n", encoding="utf-8")


if __name__ == "__main__":
    app()
