"""Reads each learner's completed exercises from their progress files."""

from pathlib import Path

from ..exercises.progress import read_completed_ids
from .hub import require_root
from .roster import read_roster

LEARNER_DATA_PATH = Path(".local/share/agents-side-by-side")  # COURSE_HOME, relative to a learner's home directory


def read_class_progress(roster_path: Path) -> dict[str, set[str]]:
    names = read_roster(roster_path)
    require_root()
    from .accounts import get_home_directory, list_learners  # which only Unix can import

    enrolled_names = list_learners()
    return {
        name: read_completed_ids(get_home_directory(name) / LEARNER_DATA_PATH) if name in enrolled_names else set()
        for name in names
    }
