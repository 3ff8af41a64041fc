"""A cassette: the recordings of one `with` block, in one file, for a regression test with any model."""

import json
from os import PathLike
from os.path import commonprefix
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from .._internal.files import require_writable_directory, write_atomically
from .._internal.json_types import Json
from ..errors import CassetteError
from ..runs.log import Exchange
from .recordings import RecordingStore, normalize_request

FORMAT_VERSION = 1
EXCERPT_LENGTH = 160
MISSING_PLACEHOLDER = "(nothing)"


class Recording(BaseModel):
    source: Literal["recorded", "scripted"]
    request: Json
    reply: Json


class CassetteFile(BaseModel):
    format: int
    model: str
    recordings: list[Recording]


class Cassette(RecordingStore):
    """Replays if `path` exists, and otherwise records."""

    def __init__(self, path: str | PathLike[str]) -> None:
        super().__init__(Path(path).expanduser().absolute())
        self.is_replaying = self.path.exists()
        self.content = (
            self._read_file() if self.is_replaying else CassetteFile(format=FORMAT_VERSION, model="", recordings=[])
        )
        self.model_error: Exception | None = None
        self._unplayed_recordings = dict(enumerate(self.content.recordings, start=1))

    def begin_recording(self, model: str, replay: str) -> None:
        if replay == "only":
            raise CassetteError(f"{self.path} does not exist, and COURSE_REPLAY=only forbids recording it.")
        require_writable_directory(self.path.parent)
        self.content.model = model

    def find_exchange(self, request: Json, model: str) -> Exchange | None:
        """Any unplayed recording may match, because parallel agents send their requests in any order."""
        if not self.is_replaying:
            return None
        normalized_request = normalize_request(request)
        for call_number, recording in self._unplayed_recordings.items():
            if normalize_request(recording.request) == normalized_request:
                del self._unplayed_recordings[call_number]
                return Exchange(request, recording.reply, recording.source, model)
        if not self._unplayed_recordings:
            raise self._create_mismatch_error(
                f"The agent made more than the {len(self.content.recordings)} recorded model calls."
            )
        call_number, recording = next(iter(self._unplayed_recordings.items()))
        difference = describe_difference(normalize_request(recording.request), normalized_request, "request")
        raise self._create_mismatch_error(f"Model call {call_number} differs at {difference}")

    def add_exchange(self, exchange: Exchange) -> None:
        if not self.is_replaying:
            source: Literal["recorded", "scripted"] = "scripted" if exchange.source == "scripted" else "recorded"
            self.content.recordings.append(Recording(source=source, request=exchange.request, reply=exchange.reply))

    def close(self, has_succeeded: bool) -> None:
        """Write a new file, or check that an existing one was replayed completely."""
        if isinstance(self.model_error, CassetteError):  # the agent may have suppressed it
            raise self.model_error
        if not has_succeeded:
            return
        if self._unplayed_recordings:
            call_count = len(self.content.recordings)
            replayed_count = call_count - len(self._unplayed_recordings)
            raise self._create_mismatch_error(
                f"The agent made {replayed_count} of the {call_count} recorded model calls."
            )
        if not self.is_replaying and self.content.recordings and not self.model_error:
            with write_atomically(self.path) as path:
                text = json.dumps(self.content.model_dump(), indent=1, ensure_ascii=False)
                path.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")

    def _read_file(self) -> CassetteFile:
        try:
            content = json.loads(self.path.read_bytes())
            if content["format"] > FORMAT_VERSION:
                raise CassetteError(f"{self.path} was written by a newer version of the course. Upgrade to play it.")
            return CassetteFile.model_validate(content)
        except OSError as error:
            raise CassetteError(f"Could not read the cassette {self.path}: {error.strerror}.") from None
        except ValueError, LookupError, TypeError:
            message = f"{self.path} is damaged, or is not a cassette. Restore it, or delete it to record it again."
            raise CassetteError(message) from None

    def _create_mismatch_error(self, difference: str) -> CassetteError:
        advice = "If the change is intended, delete the file to record it again."
        return CassetteError(f"The run does not match the cassette {self.path}.\n{difference}\n{advice}")


def describe_difference(recorded_value: Any, current_value: Any, path: str) -> str:
    """Return the path of the first value that differs, and both versions of it."""
    if isinstance(recorded_value, list) and isinstance(current_value, list):
        recorded_value, current_value = dict(enumerate(recorded_value)), dict(enumerate(current_value))
    if isinstance(recorded_value, dict) and isinstance(current_value, dict):
        key = next(
            key
            for key in recorded_value | current_value
            if recorded_value.get(key, MISSING_PLACEHOLDER) != current_value.get(key, MISSING_PLACEHOLDER)
        )
        role = f" ({recorded_value['role']} message)" if "role" in recorded_value else ""
        child_path = f"{path}[{key}]" if isinstance(key, int) else f"{path}{role}.{key}"
        return describe_difference(
            recorded_value.get(key, MISSING_PLACEHOLDER), current_value.get(key, MISSING_PLACEHOLDER), child_path
        )
    texts = [
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for value in (recorded_value, current_value)
    ]
    start_index = max(0, len(commonprefix(texts)) - EXCERPT_LENGTH // 2)  # noqa: RUF071
    recorded_value, current_value = (
        "..." * bool(start_index) + text[start_index : start_index + EXCERPT_LENGTH] for text in texts
    )
    return f"{path}:\n  recorded: {recorded_value!r}\n  now:      {current_value!r}"
