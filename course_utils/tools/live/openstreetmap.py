"""Requests to OpenStreetMap's free servers, kept within their usage policies.

Read https://operations.osmfoundation.org/policies/nominatim/ before you use or copy this.
"""

import hashlib
import json
import time
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..._internal.files import write_atomically
from ...settings import load_settings
from .web import ServiceError, fetch_json

MIN_INTERVAL_SECONDS = 1.0
CACHE_TTL_SECONDS = 7 * 24 * 3600


def fetch_json_with_rate_limit(service: str, method: str, url: str, **options: Any) -> Any:
    """Serializes requests across the user's processes, MIN_INTERVAL_SECONDS apart, and caches each response."""
    cache_directory = load_settings().create_directory("openstreetmap")
    cache_path = cache_directory / f"{hashlib.sha256(repr([url, options]).encode()).hexdigest()[:24]}.json"
    with FileLock(cache_directory / "lock"):
        if _get_age_seconds(cache_path) < CACHE_TTL_SECONDS:
            return json.loads(cache_path.read_bytes())
        time.sleep(max(MIN_INTERVAL_SECONDS - _get_age_seconds(cache_directory / "last-request"), 0))
        try:
            reply = fetch_json(service, method, url, **options)
        finally:
            (cache_directory / "last-request").touch()
        if isinstance(reply, dict) and "remark" in reply:  # Overpass sends partial results, with HTTP 200
            raise ServiceError(f"{service} did not finish: {reply['remark']}")
        with write_atomically(cache_path) as path:
            path.write_text(json.dumps(reply), encoding="utf-8")
        return reply


def _get_age_seconds(path: Path) -> float:
    return abs(time.time() - path.stat().st_mtime) if path.exists() else float("inf")
