"""The names and files of an earlier release still work. Commit b96e8ae wrote the files in data/version-0.1.0."""

import ast
import inspect
import shutil
from pathlib import Path
from pkgutil import resolve_name

import pytest
from bs4 import BeautifulSoup

import course_utils
from course_utils import progress, scoreboard
from course_utils.comparison.results import load
from course_utils.lesson_sync import prepare_lessons
from course_utils.paths import CHECKOUT_DIRECTORY, FIRST_LESSON_PATH
from course_utils.views.report import failure_timeline, render_report

DATA_DIRECTORY = Path(__file__).with_name("data")
RELEASE_DIRECTORY = DATA_DIRECTORY / "version-0.1.0"
RELEASED_NAMES = (DATA_DIRECTORY / "released-names.txt").read_text(encoding="utf-8").split()
# The attributes of these classes are released. The classes' own names and modules are not.
RENAMED_CLASSES = {
    "course_utils.scenarios.scenario.Brief": "course_utils.frameworks.base.AgentConfig",
    "course_utils.scenarios.scenario.Task": "course_utils.scenarios.task.Task",
}


def list_instance_attributes(cls):
    """Return the fields that `cls` declares, and the attributes that its methods assign to `self`."""
    nodes = ast.walk(ast.parse(inspect.getsource(cls)))
    assignments = [node for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)]
    return {*inspect.get_annotations(cls), *(node.attr for node in assignments if ast.unparse(node.value) == "self")}


def normalize_whitespace(view):
    return " ".join(repr(view).split())


@pytest.mark.parametrize("name", RELEASED_NAMES)
def test_released_name_resolves(name):
    parent_name, _, attribute = name.rpartition(".")
    parent = resolve_name(RENAMED_CLASSES.get(parent_name, parent_name))
    if inspect.isclass(parent):
        assert hasattr(parent, attribute) or attribute in list_instance_attributes(parent)
    else:
        resolve_name(name)


@pytest.fixture
def old_results():
    return load(RELEASE_DIRECTORY / "comparison.jsonl")


def test_old_comparison_loads_with_trials_and_profiles(old_results):
    assert [(trial.framework, trial.failure, trial.run["status"]) for trial in old_results.trials] == [
        ("by-hand", "", "answered"),
        ("by-hand", "", "answered"),
        ("langchain", "wrong calls", "answered"),
        ("langchain", "error", "failed"),
    ]
    assert [profile.lines_of_code for profile in old_results.profiles] == [30, 14]


def test_old_comparison_renders_scoreboard(old_results):
    text = normalize_whitespace(scoreboard(old_results))
    assert "| By hand | 2/2 |" in text and "| LangChain | 0/2 |" in text
    assert "| 8 | 3.8 | 30 |" in text  # the profile: step time, import time and line count


def test_old_comparison_renders_failed_trials(old_results):
    timeline_text = repr(failure_timeline(old_results, old_results.trials[2]))
    assert 'update_router(phone_number="555")' in timeline_text and "must have ten digits" in timeline_text
    tool_failure, empty_answer = BeautifulSoup(render_report(old_results), "html.parser")("details")
    assert "Let me check." in tool_failure.text and "ended without an answer" in empty_answer.text


def test_old_progress_files_are_read(home):
    shutil.copytree(RELEASE_DIRECTORY / "progress", home / "progress")
    text = normalize_whitespace(progress())
    assert "[x] 00.1 [ ] 00.2" in text and text.count("[x] quiz") == 1


def test_old_lesson_copy_is_upgraded_without_losing_edits(tmp_path, monkeypatch):
    directory = shutil.copytree(RELEASE_DIRECTORY / "copy", tmp_path / "copy")
    edited_notebook, unedited_name = (directory / FIRST_LESSON_PATH).read_bytes(), "notebooks/01_tools.ipynb"
    monkeypatch.chdir(directory)
    assert prepare_lessons()[0] == directory
    assert b"my_answer" in edited_notebook and (directory / FIRST_LESSON_PATH).read_bytes() == edited_notebook
    (conflict_path,) = directory.rglob("*.newer-*")
    assert conflict_path.read_bytes() == (CHECKOUT_DIRECTORY / FIRST_LESSON_PATH).read_bytes()
    assert (directory / unedited_name).read_bytes() == (CHECKOUT_DIRECTORY / unedited_name).read_bytes()


@pytest.mark.parametrize("name", course_utils.__all__)
def test_exported_name_has_a_signature_that_jupyter_can_show(name):
    """An annotation that is imported only for type checking makes `inspect.signature` raise NameError."""
    assert isinstance(inspect.signature(getattr(course_utils, name)), inspect.Signature)
