"""Downloads the model, on explicit request only. An interrupted download resumes."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
from filelock import FileLock
from huggingface_hub import get_hf_file_metadata, hf_hub_url

from ...errors import CourseError
from ...settings import Settings
from .convert import convert_weights
from .model import EMBEDDED_MODEL, get_weights_path, parse_hub_file, require_weights

type ProgressCallback = Callable[[str, int, int], None]  # stage, completed, total


@dataclass(frozen=True)
class RemoteFile:
    url: str
    path: Path
    size: int
    etag: str  # for a large file, the SHA-256 of its content

    @property
    def partial_path(self) -> Path:
        return self.path.with_name(f"{self.path.name}.{self.etag[:12]}.partial")

    @property
    def downloaded_bytes(self) -> int:
        return next((path.stat().st_size for path in (self.path, self.partial_path) if path.exists()), 0)


def download_model(settings: Settings, on_progress: ProgressCallback) -> Path:
    """Download and convert the selected local model, unless it exists, and return its path."""
    if settings.class_relay:
        raise CourseError("There is nothing to download. In this class, your teacher's model answers live.")
    target_path, hub_file = get_weights_path(settings), parse_hub_file(settings)
    if target_path.is_file() or (settings.provider == "gguf" and not hub_file):
        return require_weights(settings)
    try:
        target_path.parent.mkdir(parents=True, exist_ok=True)
        on_progress("Waiting for the download lock", 0, 1)
        with FileLock(settings.home / "models" / "download.lock"):
            if target_path.is_file():  # another kernel downloaded it while this one waited
                return target_path
            if hub_file:
                _download_files([_resolve_file(*hub_file, target_path)], 0, on_progress)
                return target_path
            spec, source_directory = EMBEDDED_MODEL, target_path.parent / "source"
            files = [
                _resolve_file(spec.repository, name, source_directory / name, spec.revision)
                for name in spec.source_files
            ]
            _download_files(files, spec.weights_gb * 1e9, on_progress)
            convert_weights(source_directory, target_path, partial(on_progress, "Converting"))
            shutil.rmtree(source_directory)
            return target_path
    except OSError as error:
        raise CourseError(f"Could not write the model in {target_path.parent}: {error}. Check COURSE_HOME.") from None


def _resolve_file(repository: str, name: str, path: Path, revision: str | None = None) -> RemoteFile:
    try:
        url = hf_hub_url(repository, name, revision=revision)
        metadata = get_hf_file_metadata(url, token=False)
    except Exception as error:  # the Hub's client raises errors of several unrelated types
        cause = str(error).strip().partition("\n")[0]
        raise CourseError(f"Could not get {repository}/{name} from the Hugging Face Hub: {cause}") from None
    return RemoteFile(url, path, metadata.size or 0, metadata.etag or "")


def _download_files(files: list[RemoteFile], reserved_bytes: float, on_progress: ProgressCallback) -> None:
    directory = files[0].path.parent
    directory.mkdir(exist_ok=True)
    required_bytes = sum(file.size - file.downloaded_bytes for file in files) + reserved_bytes
    if required_bytes > (free_bytes := shutil.disk_usage(directory).free):
        raise CourseError(
            f"The model needs {required_bytes / 1e9:.1f} GB of free disk, and {directory} has "
            f"{free_bytes / 1e9:.1f} GB. Free some space, or set COURSE_HOME to a directory on another disk."
        )
    for file in files:
        if not file.path.exists():
            _download_file(file, on_progress)
            _verify_and_commit_file(file)


def _download_file(file: RemoteFile, on_progress: ProgressCallback) -> None:
    if file.downloaded_bytes >= file.size:
        return
    headers = {"Range": f"bytes={file.downloaded_bytes}-", "Accept-Encoding": "identity"}
    try:
        with httpx.stream("GET", file.url, headers=headers, follow_redirects=True, timeout=60) as response:
            response.raise_for_status()
            with file.partial_path.open("ab" if response.status_code == 206 else "wb") as output:  # 206: range served
                for chunk in response.iter_bytes(1 << 20):
                    output.write(chunk)
                    on_progress(f"Downloading {file.path.name} ({file.size / 1e6:,.0f} MB)", output.tell(), file.size)
    except httpx.HTTPError as error:
        raise CourseError(f"The download failed ({type(error).__name__}). Start it again to resume.") from None


def _verify_and_commit_file(file: RemoteFile) -> None:
    with file.partial_path.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    if file.downloaded_bytes != file.size or (len(file.etag) == len(digest) and file.etag != digest):
        file.partial_path.unlink()
        raise CourseError(f"{file.path.name} failed its integrity check and was deleted. Download it again.")
    file.partial_path.replace(file.path)
