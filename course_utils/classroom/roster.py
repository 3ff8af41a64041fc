"""The teacher's list of learners: a user name on each line."""

import re
from collections import Counter
from pathlib import Path

from ..errors import CourseError

MAX_LEARNER_COUNT = 500
USER_NAME_PATTERN = re.compile(r"[a-z][a-z0-9._-]{0,19}")  # a longer name overflows a kernel's socket path


def read_roster(path: Path) -> list[str]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise CourseError(f"Could not read {path}: {error.strerror}. Write one user name on each line.") from None
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not UTF-8 text (it may be UTF-16). Save it again as UTF-8.") from None
    # JupyterHub also lowercases the user name at login.
    names = [name for line in lines if (name := line.partition("#")[0].strip().lower())]
    if not 1 <= len(names) <= MAX_LEARNER_COUNT:
        raise CourseError(f"{path} names {len(names)} learners. Give from 1 to {MAX_LEARNER_COUNT}, one on each line.")
    for name, count in Counter(names).items():
        if not USER_NAME_PATTERN.fullmatch(name):
            raise CourseError(
                f"{name!r} in {path} cannot be a user name. Start with a letter, and use at most 20 of a to z, "
                "digits, dots, - and _, such as ada.lovelace."
            )
        if count > 1:
            raise CourseError(f"{name} is in {path} {count} times. Give each learner a name of their own.")
    return names
