"""HTTP requests to external services. A failure raises ServiceError with an actionable message."""

import math
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any
from urllib.parse import quote, urlsplit

import httpx

from ..._internal.concurrency import run_in_thread
from ..._internal.files import write_atomically
from ...settings import load_settings

TIMEOUT_SECONDS = 45  # Overpass may queue a request for 15 s, and then work on it for 25
# By HTTP status: 403 and 406 mean that this client is blocked, and the others that the server is overloaded.
BACKOFF_SECONDS = {403: 600, 406: 600, 429: 30, 503: 30, 504: 30}
MAX_BACKOFF_SECONDS = 24 * 3600
USER_AGENT = f"agents-side-by-side/{version('agents-side-by-side')} (a course on AI agents, run by its learners)"


class ServiceError(RuntimeError):
    pass


def call_with_timeout[Result](service: str, function: Callable[[], Result]) -> Result:
    """For a library that has no overall timeout of its own."""
    try:
        return run_in_thread(function).result(TIMEOUT_SECONDS)
    except TimeoutError:
        raise ServiceError(f"{service} did not answer within {TIMEOUT_SECONDS:g} s.") from None


def fetch_json(service: str, method: str, url: str, **options: Any) -> Any:
    """After a status in BACKOFF_SECONDS, none of the user's processes sends to that host until the delay has passed."""
    backoff_path = load_settings().home / "backoff" / quote(urlsplit(url).netloc, safe="")
    if backoff_path.exists() and (delay := float(backoff_path.read_text()) - time.time()) > 0:
        raise ServiceError(f"{service} refused an earlier request. Try again in {math.ceil(delay)} seconds.")
    try:
        response = httpx.request(method, url, headers={"User-Agent": USER_AGENT}, timeout=TIMEOUT_SECONDS, **options)
    except httpx.HTTPError as error:
        raise ServiceError(f"{service} could not be reached: {error or type(error).__name__}.") from None
    if response.status_code in BACKOFF_SECONDS:
        retry_after = _parse_retry_after(response.headers.get("Retry-After", ""))
        delay = min(max(BACKOFF_SECONDS[response.status_code], retry_after), MAX_BACKOFF_SECONDS)
        with write_atomically(backoff_path) as temporary_path:
            temporary_path.write_text(str(time.time() + delay))
    try:
        body = response.json()
    except ValueError:
        body = None  # an overloaded server responds with HTML
    if response.is_success and body is not None:
        return body
    reason = body.get("reason") if isinstance(body, dict) else None
    fallback = "the reply is not JSON" if response.is_success else response.reason_phrase
    raise ServiceError(f"{service} failed with HTTP {response.status_code}: {reason or fallback}.")


def _parse_retry_after(header: str) -> float:
    """The header holds seconds or an HTTP date. Returns 0 if it is neither."""
    try:
        return int(header) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - time.time()
    except ValueError:
        return 0
