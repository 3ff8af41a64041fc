"""Stores progress as one empty file per exercise or question id, so concurrent notebooks need no lock."""

from pathlib import Path

from .._internal.files import require_writable_directory
from ..settings import load_settings


def mark_completed(item_id: str) -> None:
    if Path.cwd().name != "solutions":  # running a solution notebook does not count as progress
        directory = _get_home_directory() / "progress"
        require_writable_directory(directory, "Your answer is correct, but it cannot be stored. Check COURSE_HOME.")
        (directory / f"{item_id}.done").touch()


def load_completed_ids() -> set[str]:
    return read_completed_ids(_get_home_directory())


def read_completed_ids(home_directory: Path) -> set[str]:
    return {path.stem for path in home_directory.glob("progress/*.done")}


def _get_home_directory() -> Path:
    settings = load_settings()
    # While recording, use a separate directory to keep the maintainer's progress out of saved outputs.
    return settings.recording_log.parent if settings.recording_log else settings.home
