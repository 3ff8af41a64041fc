"""`course record`: runs the lessons on the embedded model, stores its replies, and saves the lessons' outputs."""

import os
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from ._internal.files import write_atomically
from .errors import CourseError
from .frameworks.registry import FRAMEWORKS
from .frameworks.runner import ask
from .llm.recordings import COURSE_RECORDINGS
from .paths import CHECKOUT_DIRECTORY, MATERIAL_DIRECTORY
from .runs.registry import watch
from .scenarios import SCENARIOS, scenario_named
from .settings import load_settings

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


def record_course(lesson: str | None) -> None:
    """Record one lesson; or all lessons and what `course ask` needs, and then delete the unused recordings."""
    if MATERIAL_DIRECTORY != CHECKOUT_DIRECTORY:
        raise CourseError("Recordings are made in a clone of the course, and this is an installed copy.")
    paths = [
        path for part in ("notebooks", "solutions") for path in sorted((CHECKOUT_DIRECTORY / part).glob("*.ipynb"))
    ]
    paths = [path for path in paths if lesson is None or path.name.startswith(Path(lesson).stem.zfill(2))]
    if not paths:
        raise CourseError(f"No lesson's name starts with {lesson!r}.")

    with TemporaryDirectory() as directory:
        log_path = Path(directory) / "used-keys.txt"
        log_path.touch()
        overrides = {
            "model": "embedded",
            "tools": "mock",
            "replay": "auto",
            "model_options": "{}",
            "recording_log": str(log_path),
        }
        failed_runs = [] if lesson else _record_scenarios(overrides)
        for path in paths:
            print(f"Running {path.relative_to(CHECKOUT_DIRECTORY)}", flush=True)
            _execute_notebook(path, overrides)
        notebooks = {path: _replay_notebook(path, overrides, log_path) for path in paths}
        for path, notebook in notebooks.items():
            _save_notebook(notebook, path)
        if not lesson:
            deleted_count = COURSE_RECORDINGS.delete_unused_recordings(set(log_path.read_text().split()))
            print(f"Deleted {deleted_count} unused recordings.")
    if failed_runs:
        raise CourseError(f"The model's answer is wrong in: {', '.join(failed_runs)}. It is recorded as it was given.")


def _record_scenarios(overrides: dict[str, str]) -> list[str]:
    failed_runs = []
    frameworks = [name for name, framework in FRAMEWORKS.items() if framework.is_recorded]
    # Grouped by framework, so that the server reads each long stock prompt once.
    for framework, lean, name in product(frameworks, (False, True), SCENARIOS):
        with watch(settings=load_settings(**overrides), budget=100):
            run = ask(name, framework=framework, lean=lean)
        if isinstance(run.failure, CourseError) and run.status == "failed":
            raise run.failure  # the model is unavailable, so nothing may be saved or deleted
        grade = scenario_named(name).grade(run)
        print(f"{name}, {run.title}, {run.source}: {grade!r}", flush=True)
        if not grade:
            failed_runs.append(f"{name} with {run.title}")
    return failed_runs


def _replay_notebook(path: Path, overrides: dict[str, str], log_path: Path) -> nbformat.NotebookNode:
    """Return the outputs that a learner will see. `ask` does not raise a model's error, so the log is checked."""
    notebook = _execute_notebook(path, overrides | {"replay": "only"})
    if set(log_path.read_text().split()) - {file.stem for file in COURSE_RECORDINGS.path.iterdir()}:
        raise CourseError(
            f"{path.name} made a request that has no recording, so nothing was saved. Run `course download` if the "
            "model is missing. Otherwise the request differs from run to run, or the model failed on it."
        )
    return notebook


def _execute_notebook(path: Path, overrides: dict[str, str]) -> nbformat.NotebookNode:
    notebook: nbformat.NotebookNode = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, record_timing=False, store_widget_state=False, coalesce_streams=True)
    environment = os.environ | {f"COURSE_{name.upper()}": value for name, value in overrides.items()}
    try:
        client.execute(cwd=path.parent, env=environment)
    except CellExecutionError as error:
        raise CourseError(f"{path.name} failed and was left as it was. {error.ename}: {error.evalue}") from None
    return notebook


def _save_notebook(notebook: nbformat.NotebookNode, path: Path) -> None:
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_MIME_TYPE, None)  # it has no kernel, so its static form shows instead
    with write_atomically(path) as temporary_path:
        nbformat.write(notebook, temporary_path)
