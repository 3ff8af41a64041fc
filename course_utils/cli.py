"""The `course` command. Each subcommand imports what it needs, so that `--help` is instant."""

import errno
import json
import os
import sys
import threading
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Annotated

import typer

from ._internal.json_types import to_jsonable
from ._internal.privacy import OFFLINE_LAB_OPTIONS
from .errors import CourseError
from .frameworks.registry import DEFAULT_FRAMEWORK, FRAMEWORKS
from .paths import FIRST_LESSON_PATH
from .runs.run import DEFAULT_BUDGET
from .scenarios import SCENARIOS

SERVE_BUDGET = 200
CLASS_BUDGET = 500
FORWARD_ARGUMENTS = {"allow_extra_args": True, "ignore_unknown_options": True}
SCENARIO_HELP = f"One of {', '.join(SCENARIOS)}, or a .py file that defines SCENARIO."
LeanOption = Annotated[bool, typer.Option("--lean", help="Use short prompts in place of the stock ones.")]

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # a pipe may not be UTF-8
    try:
        app()
    except CourseError as error:
        sys.exit(str(error))
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EROFS, errno.EACCES, errno.EDQUOT, errno.EFBIG):
            raise
        advice = "COURSE_HOME sets where the course keeps its data."
        sys.exit(f"Could not use {error.filename or 'a file'}: {error.strerror}. {advice}")


@app.callback(invoke_without_command=True)
def course(context: typer.Context) -> None:
    """Agents, Side by Side. With no command, opens the first lesson in JupyterLab."""
    if context.invoked_subcommand is None:
        lab(context)


@app.command(context_settings=FORWARD_ARGUMENTS)
def lab(context: typer.Context) -> None:
    """Open the first lesson in JupyterLab. Further arguments go to Jupyter."""
    from jupyterlab.labapp import LabApp

    from .lesson_sync import prepare_lessons

    directory, messages = prepare_lessons()
    for line in messages:
        print(line, flush=True)
    os.chdir(directory)
    options = [
        f"--LabApp.default_url=/lab/tree/{FIRST_LESSON_PATH.as_posix()}",
        "--allow-root",  # the usual user in a container; Jupyter still requires its token
        *OFFLINE_LAB_OPTIONS,
    ]
    LabApp.launch_instance(argv=[*options, *context.args])


@app.command()
def ask(
    scenario: Annotated[str, typer.Argument(help=SCENARIO_HELP)],
    question: Annotated[str | None, typer.Argument(help="By default, the scenario's first.")] = None,
    framework: Annotated[str, typer.Option(help=f"One of: {', '.join(FRAMEWORKS)}.")] = DEFAULT_FRAMEWORK,
    lean: LeanOption = False,
    budget: Annotated[int, typer.Option(min=1, help="The maximum number of model calls.")] = DEFAULT_BUDGET,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Run one agent on one question. Exits with 0 only if it answers."""
    from rich.console import Console

    from .llm.embedded.server import start_server_in_background
    from .settings import load_settings

    if framework in FRAMEWORKS and (scenario in SCENARIOS or Path(scenario).is_file()):
        is_recorded = FRAMEWORKS[framework].is_recorded and scenario in SCENARIOS and not question
        with suppress(CourseError):  # the run reports an invalid setting, in JSON if that was requested
            if not ((settings := load_settings()).can_replay and is_recorded):
                start_server_in_background(settings)

    from .frameworks import runner
    from .views.timeline import timeline

    # Some libraries print advice when a call fails, and standard output is for the result alone.
    with redirect_stdout(sys.stderr), Console(stderr=True).status("The agent is working"):
        run = runner.ask(scenario, question, framework=framework, lean=lean, budget=budget)
    print(json.dumps(to_jsonable(run.to_record())) if as_json else timeline(run))
    raise typer.Exit(0 if run.status == "answered" else 1)


@app.command()
def compare(
    scenario: Annotated[list[str] | None, typer.Option(help=f"{SCENARIO_HELP} Repeat for several.")] = None,
    framework: Annotated[list[str] | None, typer.Option(help="Repeat for several. By default, all.")] = None,
    model: Annotated[list[str] | None, typer.Option(help="Repeat for several. By default, COURSE_MODEL.")] = None,
    tasks: Annotated[
        int | None, typer.Option(help="For each scenario. By default a whole list, or 1 generated.")
    ] = None,
    repeats: Annotated[int, typer.Option(help="How many times to run each task.")] = 1,
    seed: Annotated[int, typer.Option(help="Another seed gives other tasks.")] = 0,
    lean: LeanOption = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=32, help="Tasks at a time. By default 4; 1 for embedded, gguf and ollama.")
    ] = None,
    report: Annotated[Path | None, typer.Option(dir_okay=False, help="Also write an HTML page here.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """Grade the frameworks on the same tasks. If it is interrupted, run it again to resume."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from .comparison.runner import Comparison
    from .comparison.summary import summarize_results
    from .views.report import check_report_path, write_report
    from .views.scoreboard import format_failures, scoreboard

    with redirect_stdout(sys.stderr):  # a scenario file may print
        comparison = Comparison(
            scenario or SCENARIOS, framework or None, tasks, seed, lean, jobs, repeats=repeats, models=model
        )
    if report:
        check_report_path(report)  # before any paid model call
    progress_bar = Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True), transient=True
    )
    task_id = progress_bar.add_task("Comparing", total=len(comparison.specs))
    try:
        with redirect_stdout(sys.stderr), progress_bar:
            results = comparison.run(lambda count: progress_bar.update(task_id, completed=count), profiles=True)
    except (KeyboardInterrupt, CourseError) as error:
        if comparison.path.exists():
            print("The finished runs are kept. Run the same command again to resume.", file=sys.stderr, flush=True)
        if isinstance(error, KeyboardInterrupt):
            os._exit(130)  # a normal shutdown can abort while an agent's thread is in native code
        raise
    print(
        json.dumps(summarize_results(results))
        if as_json
        else f"{format_failures(results)}{scoreboard(results, by_story=True)}"
    )
    print(f"Every run is in {comparison.path}", file=sys.stderr)
    if report:
        write_report(results, report)
        print(f"The report is in {report}", file=sys.stderr)


@app.command()
def new(
    directory: Annotated[Path, typer.Argument(help="A new or empty directory.")],
    framework: Annotated[str, typer.Option(help=f"One of: {', '.join(FRAMEWORKS)}.")] = DEFAULT_FRAMEWORK,
    scenario: Annotated[str, typer.Option(help=SCENARIO_HELP)] = "travel",
) -> None:
    """Write a standalone project that serves a scenario's agent over HTTP. It never overwrites."""
    from .scaffold.project import create_project

    for message in create_project(directory.expanduser(), framework, scenario):
        print(message)
    print(f"The project is in {directory}. Run `uv run pytest` there, then see its README.md to start the service.")


@app.command()
def serve(
    budget: Annotated[
        int, typer.Option(min=1, help="The maximum number of model calls. A minute of idle time resets it.")
    ] = SERVE_BUDGET,
) -> None:
    """Run the relay alone, for any OpenAI-compatible client."""
    from .llm.endpoint import endpoint
    from .runs.registry import implicit_runs

    implicit_runs.budget = budget
    llm = endpoint()
    print(json.dumps({"base_url": llm.base_url, "api_key": llm.api_key, "model": llm.model}), flush=True)
    _wait_for_ctrl_c("The relay")


def _wait_for_ctrl_c(server_name: str) -> None:
    print(f"{server_name} is running. Press Ctrl+C to stop it.", file=sys.stderr)
    while not threading.Event().wait(1):  # in short waits, which Ctrl+C can end on Windows too
        pass


@app.command()
def doctor() -> None:
    """Check the installation, and run each framework once on the chosen model. Exits with 1 on any problem."""
    from .diagnostics import run_diagnostics
    from .views.doctor import render_findings

    states = set()
    output = sys.stdout
    with redirect_stdout(sys.stderr):
        for finding in run_diagnostics():
            print(render_findings([finding]), file=output, flush=True)
            states.add(finding.state)
    raise typer.Exit(1 if "Problem" in states else 0)


@app.command()
def traces(
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, any free one.", show_default=False)] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Open MLflow's pages on the traces that your notebooks have written."""
    from .tracing import serve_traces

    serve_traces(port, browser)


@app.command()
def mcp(
    http: Annotated[bool, typer.Option("--http", help="Serve on loopback, and print the address.")] = False,
) -> None:
    """Serve the course's mock tools over MCP, by default on standard input and output."""
    from .mcp_server import course_server, serve_over_http

    if not http:
        return course_server().run()
    print(serve_over_http(course_server()), flush=True)
    _wait_for_ctrl_c("The MCP server")


@app.command()
def download(
    export: Annotated[
        Path | None, typer.Option(file_okay=False, help="Then copy it here, such as to a USB stick.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option("--from", help="Take it from an exported directory, with no network.")
    ] = None,
) -> None:
    """Fetch the embedded model and prepare it."""
    from rich.progress import Progress

    from .llm.embedded import transfer
    from .llm.embedded.download import download_model
    from .llm.embedded.model import describe_download, get_weights_path
    from .settings import load_settings

    settings = load_settings()
    if not source and not get_weights_path(settings).is_file():
        print(describe_download(settings), flush=True)
    with Progress(transient=True) as progress:
        task_id = progress.add_task("Starting")

        def update_bar(stage: str, completed_count: int, total_count: int) -> None:
            progress.update(task_id, description=stage, completed=completed_count, total=total_count)

        path = transfer.import_model(settings, source, update_bar) if source else download_model(settings, update_bar)
        if export:
            path = transfer.export_model(path, export, update_bar)
    print(f"The model is ready: {path}")


@app.command(context_settings=FORWARD_ARGUMENTS)
def workshop(
    context: typer.Context,
    roster: Annotated[Path, typer.Option(help="A file with a user name on each line.")] = Path("roster.txt"),
    budget: Annotated[int, typer.Option(min=0, help="Live model calls for each learner.")] = CLASS_BUDGET,
    show_progress: Annotated[bool, typer.Option("--progress", help="Only show who has done what.")] = False,
) -> None:
    """Run a class on JupyterHub, as root. It makes an account for each learner. Further options go to the Hub."""
    if show_progress:
        from .classroom.progress import read_class_progress
        from .views.progress import render_class_progress

        return print(render_class_progress(read_class_progress(roster)))
    from .classroom.hub import start_hub

    start_hub(roster, budget, context.args)


@app.command()
def progress() -> None:
    """Show which exercises and quizzes you have done."""
    from .views import progress as view

    print(view.progress())


@app.command()
def record(
    lesson: Annotated[str | None, typer.Argument(help="A lesson's number or name. By default, all.")] = None,
) -> None:
    """For maintainers: record missing replies and refresh saved outputs."""
    from .recorder import record_course

    record_course(lesson)
