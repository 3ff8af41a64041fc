"""`course record` deletes files, so it runs on a temporary checkout that has its own copy of the package."""

import os
import shutil
import subprocess
import sys

import nbformat
import pytest

from course_utils import ask
from course_utils.llm.recordings import COURSE_RECORDINGS, RecordingDirectory, compute_request_key
from course_utils.paths import CHECKOUT_DIRECTORY, PACKAGE_DIRECTORY
from course_utils.runs.log import Exchange
from course_utils.scenarios import SCENARIOS

from .helpers import create_completion

STORE_PATH = COURSE_RECORDINGS.path.relative_to(CHECKOUT_DIRECTORY)
FIRST_NOTEBOOK, SECOND_NOTEBOOK = "notebooks/00_start_here.ipynb", "solutions/01_tools.ipynb"
PROGRAM = """
from pathlib import Path

from course_utils.cli import main
from course_utils.frameworks.registry import FRAMEWORKS
from course_utils.paths import CHECKOUT_DIRECTORY

assert CHECKOUT_DIRECTORY.samefile(Path.cwd()), f"course_utils is in {CHECKOUT_DIRECTORY}, not the temporary checkout"
for name in set(FRAMEWORKS) - {"by-hand"}:
    del FRAMEWORKS[name]
main()
"""
CELL_TEMPLATE = """
import httpx
from course_utils import endpoint

llm = endpoint()
headers = {{"Authorization": f"Bearer {{llm.api_key}}"}}
response = httpx.post(f"{{llm.base_url}}/chat/completions", headers=headers, json={request}, trust_env=False)
print(response.json()["choices"][0]["message"]["content"])
"""


def create_request(question):
    return {"messages": [{"role": "user", "content": question}]}


def write_notebook(path, source):
    path.parent.mkdir(exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), path)


def read_output(path):
    return "".join(output.text for output in nbformat.read(path, as_version=4).cells[0].outputs)


def read_files(checkout):
    paths = [*checkout.glob("*/*.ipynb"), *(checkout / STORE_PATH).iterdir()]
    return {path.relative_to(checkout).as_posix(): path.read_bytes() for path in paths}


def list_recording_keys(checkout):
    return {path.stem for path in (checkout / STORE_PATH).iterdir()}


def run_record(checkout, *arguments):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(checkout), os.environ["PYTHONPATH"]])}
    command = [sys.executable, "-c", PROGRAM, "record", *arguments]
    return subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def scenario_keys():
    runs = [ask(name, framework="by-hand", lean=lean) for name in SCENARIOS for lean in (False, True)]
    return {compute_request_key(exchange.request) for run in runs for exchange in run.exchanges}


@pytest.fixture
def checkout(tmp_path, home, scenario_keys):
    """Two notebooks, and recordings for them, for one framework's scenarios and for an unused request. No model."""
    directory = tmp_path / "checkout"
    shutil.copytree(
        PACKAGE_DIRECTORY, directory / PACKAGE_DIRECTORY.name, ignore=shutil.ignore_patterns(STORE_PATH.name)
    )
    store = RecordingDirectory(directory / STORE_PATH)
    for question in ("first", "second", "unused"):
        store.add_exchange(
            Exchange(create_request(question), create_completion(f"{question} reply"), "live", "embedded")
        )
    for key in scenario_keys:
        shutil.copy(COURSE_RECORDINGS.path / f"{key}.json", store.path)
    for name, question in ((FIRST_NOTEBOOK, "first"), (SECOND_NOTEBOOK, "second")):
        write_notebook(directory / name, CELL_TEMPLATE.format(request=create_request(question)))
    return directory


def test_recording_all_lessons_saves_outputs_and_deletes_only_unused_recordings(checkout, scenario_keys):
    process = run_record(checkout)
    assert process.returncode == 0, process.stderr
    lesson_keys = {compute_request_key(create_request(question)) for question in ("first", "second")}
    assert list_recording_keys(checkout) == scenario_keys | lesson_keys
    assert read_output(checkout / FIRST_NOTEBOOK) == "first reply\n"
    assert read_output(checkout / SECOND_NOTEBOOK) == "second reply\n"


def test_recording_one_lesson_changes_only_its_notebook(checkout):
    original_files = read_files(checkout)
    process = run_record(checkout, "1")
    assert process.returncode == 0, process.stderr
    assert read_output(checkout / SECOND_NOTEBOOK) == "second reply\n"
    assert {name for name, _ in read_files(checkout).items() ^ original_files.items()} == {SECOND_NOTEBOOK}


def assert_fails_without_changes(checkout, expected_text, *arguments):
    original_files = read_files(checkout)
    process = run_record(checkout, *arguments)
    assert read_files(checkout) == original_files
    assert process.returncode == 1 and expected_text in process.stderr


def test_failing_notebook_changes_nothing(checkout, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))  # without startup/kernel.py, which fails on any error
    write_notebook(checkout / SECOND_NOTEBOOK, "1 / 0")
    assert_fails_without_changes(checkout, "ZeroDivisionError")


def test_missing_model_for_scenario_changes_nothing(checkout, scenario_keys):
    (checkout / STORE_PATH / f"{min(scenario_keys)}.json").unlink()
    assert_fails_without_changes(checkout, "course download")


def test_missing_model_for_notebook_changes_nothing(checkout):
    """`ask` stores a model error in its run and does not raise, so the cell succeeds."""
    write_notebook(checkout / SECOND_NOTEBOOK, 'from course_utils import ask\nask("travel", "Unrecorded").status')
    assert_fails_without_changes(checkout, "course download")


def test_unknown_lesson_changes_nothing(checkout):
    assert_fails_without_changes(checkout, "99", "99")
