import pytest

from course_utils.errors import CourseError
from course_utils.lesson_sync import copy_lessons
from course_utils.llm.embedded.model import EMBEDDED_MODEL
from course_utils.paths import FIRST_LESSON_PATH, MANIFEST_NAME
from course_utils.settings import load_settings

from .helpers import run_cli

SECOND_LESSON = "notebooks/01_tools.ipynb"


@pytest.fixture
def install_release(tmp_path):
    """Copies a release whose two lessons contain `first` and `second`, and returns the status messages."""

    def copy_release(first, second):
        (tmp_path / "material" / "notebooks").mkdir(parents=True, exist_ok=True)
        for name, text in ((FIRST_LESSON_PATH, first), (SECOND_LESSON, second)):
            (tmp_path / "material" / name).write_text(text)
        return copy_lessons(tmp_path / "mes leçons", tmp_path / "material")

    return copy_release


def read_lessons(tmp_path):
    return sorted(path.read_text() for path in tmp_path.glob("mes leçons/notebooks/*"))


def test_repeated_copy_preserves_edits_silently(install_release, tmp_path):
    install_release("first", "second")
    (tmp_path / "mes leçons" / FIRST_LESSON_PATH).write_text("my work")
    assert install_release("first", "second") == []
    assert read_lessons(tmp_path) == ["my work", "second"]


def test_upgrade_replaces_only_unmodified_lessons(install_release, tmp_path):
    install_release("first", "second")
    (tmp_path / "mes leçons" / FIRST_LESSON_PATH).write_text("my work")
    conflict, updated = install_release("first 2", "second 2")
    assert (
        conflict.startswith("notebooks/00_start_here.ipynb has a newer version")
        and updated == f"Updated: {SECOND_LESSON}"
    )
    assert read_lessons(tmp_path) == ["first 2", "my work", "second 2"]

    (conflict_path,) = tmp_path.glob("mes leçons/notebooks/*.newer-*.ipynb")
    conflict_path.write_text("more work")
    assert install_release("first 2", "second 2") == [conflict]
    install_release("first 3", "second 2")
    assert read_lessons(tmp_path) == ["first 3", "more work", "my work", "second 2"]


def test_conflict_is_not_reported_once_the_learner_has_the_newer_version(install_release, tmp_path):
    install_release("first", "second")
    (tmp_path / "mes leçons" / FIRST_LESSON_PATH).write_text("my work")
    assert install_release("first 2", "second")
    (tmp_path / "mes leçons" / FIRST_LESSON_PATH).write_text("first 2")
    assert install_release("first 2", "second") == []


@pytest.mark.parametrize("manifest", ["", "[1]", "{}"])
def test_invalid_manifest_prevents_overwrites(install_release, tmp_path, manifest):
    install_release("first", "second")
    (tmp_path / "mes leçons" / MANIFEST_NAME).write_text(manifest)
    install_release("first 2", "second")
    assert read_lessons(tmp_path) == ["first", "first 2", "second"]


def test_parent_env_file_applies_until_copy_has_its_own(install_release, tmp_path, monkeypatch):
    monkeypatch.delenv("COURSE_MODEL")
    (tmp_path / ".env").write_text("COURSE_MODEL=custom:above")
    install_release("first", "second")
    monkeypatch.chdir(tmp_path / "mes leçons" / "notebooks")
    assert load_settings().model == "custom:above"
    (tmp_path / "mes leçons" / ".env").write_text("COURSE_MODEL=custom:own")
    assert load_settings().model == "custom:own"


def test_copy_fails_when_target_is_a_file(install_release, tmp_path):
    (tmp_path / "mes leçons").write_text("a file")
    with pytest.raises(CourseError, match="Could not copy the lessons"):
        install_release("first", "second")


def test_model_export_round_trips_and_corrupt_copy_is_rejected(home, tmp_path):
    weights, usb_directory = home / "models" / EMBEDDED_MODEL.weights_file_name, tmp_path / "clé USB"
    weights.parent.mkdir(parents=True)
    weights.write_bytes(b"weights" * 1_000_000)
    assert ".sha256" in run_cli("download", "--from", usb_directory).stderr
    assert run_cli("download", "--export", usb_directory).returncode == 0

    imported_path = tmp_path / "laptop" / "models" / EMBEDDED_MODEL.weights_file_name
    assert run_cli("download", "--from", usb_directory, COURSE_HOME=str(tmp_path / "laptop")).returncode == 0
    (usb_directory / EMBEDDED_MODEL.weights_file_name).write_bytes(b"weights")
    assert "checksum" in run_cli("download", "--from", usb_directory, COURSE_HOME=str(tmp_path / "laptop")).stderr
    assert imported_path.read_bytes() == weights.read_bytes()
