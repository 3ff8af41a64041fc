"""Exports and imports the converted model with a checksum, for machines with no network."""

import hashlib
import os
from pathlib import Path

from filelock import FileLock

from ..._internal.files import write_atomically
from ...errors import CourseError
from ...settings import Settings
from .download import ProgressCallback
from .model import get_weights_path

CHUNK_BYTES = 1 << 22


def export_model(weights_path: Path, directory: Path, on_progress: ProgressCallback) -> Path:
    target_path = directory / weights_path.name
    try:
        with write_atomically(target_path) as temporary_path:
            digest = _copy_and_hash_file(weights_path, temporary_path, on_progress)
        with _get_checksum_path(target_path).open("wb", buffering=0) as checksum_file:
            checksum_file.write(f"{digest}  {target_path.name}\n".encode())
            os.fsync(checksum_file.fileno())
    except OSError as error:
        raise CourseError(f"Could not write the model in {directory}: {error.strerror}.") from None
    return target_path


def import_model(settings: Settings, directory: Path, on_progress: ProgressCallback) -> Path:
    target_path = get_weights_path(settings)
    source_path = directory / target_path.name
    if not (source_path.is_file() and _get_checksum_path(source_path).is_file()):
        raise CourseError(
            f"{directory} does not contain both {source_path.name} and its .sha256 file. Pass the directory that "
            "`course download --export` wrote, with the same version of the course and the same COURSE_MODEL."
        )
    try:
        with FileLock(settings.home / "models" / "download.lock"), write_atomically(target_path) as temporary_path:
            if (
                _copy_and_hash_file(source_path, temporary_path, on_progress).encode()
                not in _get_checksum_path(source_path).read_bytes()
            ):
                raise CourseError(
                    f"{source_path} does not match its checksum, so it was not imported. Export it again."
                )
    except OSError as error:
        raise CourseError(
            f"Could not copy the model from {directory} to {target_path.parent}: {error.strerror}."
        ) from None
    return target_path


def _get_checksum_path(weights_path: Path) -> Path:
    return weights_path.with_name(weights_path.name + ".sha256")


def _copy_and_hash_file(source_path: Path, target_path: Path, on_progress: ProgressCallback) -> str:
    """Return the SHA-256 of the copied bytes, so that a slow drive is read only once."""
    digest, total_bytes = hashlib.sha256(), source_path.stat().st_size
    with source_path.open("rb") as input_file, target_path.open("wb") as output_file:
        while chunk := input_file.read(CHUNK_BYTES):
            digest.update(chunk)
            output_file.write(chunk)
            on_progress(f"Copying {source_path.name}", output_file.tell(), total_bytes)
        output_file.flush()
        os.fsync(output_file.fileno())  # a removable drive may be unplugged as soon as the command exits
    return digest.hexdigest()
