"""Recorded model replies, keyed by request."""

import hashlib
import json
import re
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from .._internal.files import write_atomically
from .._internal.json_types import Json
from ..runs.log import Exchange, text_of
from .embedded.model import get_fingerprint

TRANSPORT_FIELDS = ("model", "stream", "stream_options")
PROMPT_DATE = re.compile(r"(?<=The current date and time is: )\d{4}-\d\d-\d\d")
INDENTATION = re.compile(r"^[ \t]+", re.MULTILINE)


class RecordingStore(ABC):
    """The relay's interface to the course's recordings and to a user's cassette."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def find_exchange(self, request: Json, model: str) -> Exchange | None: ...

    @abstractmethod
    def add_exchange(self, exchange: Exchange) -> None: ...


class RecordingDirectory(RecordingStore):
    """The embedded model's recordings: one file for each, named by the key of its request."""

    def find_exchange(self, request: Json, model: str) -> Exchange | None:
        path = self.path / f"{compute_request_key(request)}.json"
        return Exchange(request, json.loads(path.read_bytes())["reply"], "recorded", model) if path.is_file() else None

    def add_exchange(self, exchange: Exchange) -> None:
        recording = {
            "model": get_fingerprint(),
            "in_reply_to": text_of(exchange.request["messages"][-1]),  # for a reader; only the key is matched
            "reply": {name: exchange.reply[name] for name in ("id", "object", "created", "model", "choices", "usage")},
        }
        with write_atomically(self.path / f"{compute_request_key(exchange.request)}.json") as path:
            path.write_text(json.dumps(recording, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")

    def delete_unused_recordings(self, used_keys: set[str]) -> int:
        unused_paths = [path for path in self.path.glob("*.json") if path.stem not in used_keys]
        for path in unused_paths:
            path.unlink()
        return len(unused_paths)


COURSE_RECORDINGS = RecordingDirectory(Path(__file__).with_name("recorded"))


def compute_request_key(request: Json) -> str:
    """Hash the messages, tools, options and model fingerprint. The key does not depend on the date."""
    content = json.dumps([get_fingerprint(), normalize_request(request)], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:24]


def normalize_request(request: Json) -> Json:
    messages = [_normalize_prompt(item) if item.get("role") == "system" else item for item in request["messages"]]
    fields = {name: value for name, value in request.items() if name not in TRANSPORT_FIELDS}
    return fields | {"tools": _normalize_prompt(request.get("tools")), "messages": messages}


def _normalize_prompt(value: Any) -> Any:
    """Remove the date that a stock prompt holds, and indentation, which depends on where a docstring was written."""
    if isinstance(value, str):
        return INDENTATION.sub("", PROMPT_DATE.sub("", value))
    if isinstance(value, list):
        return [_normalize_prompt(item) for item in value]
    if isinstance(value, dict):
        return {name: _normalize_prompt(item) for name, item in value.items()}
    return value
