"""Copies the lessons for a learner, and updates the copy without overwriting modified files."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from ._internal.files import write_atomically
from .errors import CourseError
from .paths import COPY_DIRECTORY_NAME, FIRST_LESSON_PATH, MANIFEST_NAME, MATERIAL_DIRECTORY, find_course_directory

MATERIAL_PATTERNS = (
    "notebooks/[0-9][0-9]_*.ipynb",
    "solutions/[0-9][0-9]_*.ipynb",
    "docs/*.*",
    "README.md",
    "CHANGELOG.md",
    "LICENSE",
    ".env.example",
)


def prepare_lessons() -> tuple[Path, list[str]]:
    """Return the course directory and the status messages to print. A git clone is not modified."""
    directory = find_course_directory()
    if (directory / MANIFEST_NAME).is_file():
        return directory, copy_lessons(directory)
    if (directory / FIRST_LESSON_PATH).is_file():
        return directory, []
    return directory / COPY_DIRECTORY_NAME, copy_lessons(directory / COPY_DIRECTORY_NAME)


def copy_lessons(directory: Path, source_directory: Path = MATERIAL_DIRECTORY) -> list[str]:
    try:
        directory.mkdir(exist_ok=True)
        with FileLock(directory / f"{MANIFEST_NAME}.lock"):
            return list(_sync_files(source_directory, directory))
    except OSError as error:
        raise CourseError(
            f"Could not copy the lessons to {directory}: {error.strerror}. Start from another directory."
        ) from None


def _sync_files(source_directory: Path, directory: Path) -> Iterator[str]:
    manifest = _read_manifest(directory)
    if not manifest:
        _write_file(directory / MANIFEST_NAME, b"{}")  # first, so that an interrupted copy resumes on the next run
        yield f"Your copy of the lessons is in {directory}"
    source_hashes = {}
    for source_path in sorted(path for pattern in MATERIAL_PATTERNS for path in source_directory.glob(pattern)):
        relative_path, content = source_path.relative_to(source_directory).as_posix(), source_path.read_bytes()
        target_path, source_hash = directory / relative_path, _compute_hash(content)
        source_hashes[relative_path] = source_hash
        conflict_path = target_path.with_stem(f"{target_path.stem}.newer-{source_hash[:6]}")
        if not target_path.exists():
            _write_file(target_path, content)
            if manifest and relative_path not in manifest:
                yield f"Added: {relative_path}"
        elif (
            manifest.get(relative_path) != source_hash
            and (target_hash := _compute_hash(target_path.read_bytes())) != source_hash
        ):
            if target_hash == manifest.get(relative_path):
                _write_file(target_path, content)
                yield f"Updated: {relative_path}"
            elif not conflict_path.exists():
                _write_file(conflict_path, content)
        if conflict_path.exists() and target_path.read_bytes() != content:
            yield (
                f"{relative_path} has a newer version. Yours is modified, "
                f"so the new one was saved as {conflict_path.name}"
            )
    _write_file(directory / MANIFEST_NAME, json.dumps(manifest | source_hashes, indent=1).encode())


def _read_manifest(directory: Path) -> dict[str, str]:
    """If the manifest is unreadable, every file that differs counts as modified."""
    try:
        return dict(json.loads((directory / MANIFEST_NAME).read_bytes()))
    except FileNotFoundError, ValueError, TypeError:
        return {}


def _compute_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _write_file(path: Path, content: bytes) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)
