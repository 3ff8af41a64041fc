"""The wheel, installed with pip and used outside the checkout. Run `uv run pytest -m installed`."""

import json
import subprocess

import pytest

from course_utils.paths import CHECKOUT_DIRECTORY, COPY_DIRECTORY_NAME, FIRST_LESSON_PATH

pytestmark = pytest.mark.installed


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("jupyter")))


def read_lab_url(course):
    """Start `course lab`, and stop it once it has logged its URL."""
    with subprocess.Popen([course, "lab", "--no-browser"], stderr=subprocess.PIPE, text=True) as server:
        try:
            return next(line for line in server.stderr if "?token=" in line)
        finally:
            server.terminate()


def test_installed_requirements_are_consistent(installed_course):
    process = subprocess.run([installed_course.with_name("pip"), "check"], capture_output=True, text=True)
    assert process.returncode == 0, process.stdout


def test_installed_course_answers_from_recordings(installed_course):
    result = json.loads(subprocess.check_output([installed_course, "ask", "travel", "--json"]))
    assert (result["status"], result["source"]) == ("answered", "recorded")


def test_installed_course_copies_runnable_lessons_and_preserves_edits(installed_course, tmp_path):
    assert FIRST_LESSON_PATH.as_posix() in read_lab_url(installed_course)
    copy_directory = tmp_path / COPY_DIRECTORY_NAME
    for pattern in ("notebooks/*.ipynb", "solutions/*.ipynb", "docs/*.md"):
        assert {path.name for path in copy_directory.glob(pattern)} == {
            path.name for path in CHECKOUT_DIRECTORY.glob(pattern)
        }
    (copy_directory / FIRST_LESSON_PATH).write_text("my work")
    read_lab_url(installed_course)
    assert (copy_directory / FIRST_LESSON_PATH).read_text() == "my work"

    # This lesson reads the adapter, the stored comparison and the model card from the package.
    pytest_command = [installed_course.with_name("python"), "-m", "pytest", "--nbval", "--nbval-current-env"]
    subprocess.run([*pytest_command, "notebooks/19_teach_a_small_model.ipynb"], cwd=copy_directory, check=True)
