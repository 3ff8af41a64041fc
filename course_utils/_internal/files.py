"""File writes that are atomic, or fail with an error that names the directory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from ..errors import CourseError


@contextmanager
def write_atomically(target_path: Path) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `target` if the block succeeds."""
    target_path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = target_path.with_name(target_path.name + ".partial")
    try:
        yield temporary_path
        temporary_path.replace(target_path)
    finally:
        temporary_path.unlink(missing_ok=True)


def require_writable_directory(directory: Path, advice: str = "") -> None:
    try:
        directory.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=directory, buffering=0) as probe_file:
            probe_file.write(b"0")  # a full disk still accepts an empty file
    except OSError as error:
        raise CourseError(f"{directory} cannot be written to: {error.strerror}. {advice}".strip()) from None
