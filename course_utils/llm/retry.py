"""Sends a request to a backend, with its rate limit, its timeout and exponential backoff."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress
from email.utils import parsedate_to_datetime
from itertools import count

from .._internal.json_types import Json
from ..errors import (
    BlockedRequestError,
    ConnectionClosedError,
    ModelConnectionError,
    ModelServerError,
    NonRetryableModelError,
    RetryableModelError,
)
from ..runs.run import Run
from .rate_limiter import RateLimiter

RETRY_TIMEOUT_SECONDS = 90  # long enough for a per-minute limit to reset
INITIAL_DELAY_SECONDS = 1.0
MAX_DELAY_SECONDS = 15
MAX_SERVER_ERROR_RETRIES = 2  # an HTTP 500 may be caused by the request, and then waiting longer cannot help

rate_limiters = defaultdict[str, RateLimiter](RateLimiter)  # by base URL


async def send_with_retry(
    request: Json, run: Run, has_sent_text: Callable[[], bool]
) -> AsyncIterator[tuple[int, Json]]:
    """Yield the attempt's index with each chunk of a streamed reply, or with a whole reply."""
    total_delay, server_error_count = 0.0, 0
    for attempt in count():
        delay = min(INITIAL_DELAY_SECONDS * 2**attempt, MAX_DELAY_SECONDS)
        try:
            async for item in _send_single_attempt(request, run):
                yield attempt, item
            return
        except ModelServerError as error:
            is_deterministic = run.backend.is_restartable and not isinstance(error, ConnectionClosedError)
            # Text that the client has received cannot be replaced.
            if has_sent_text() or is_deterministic or server_error_count == MAX_SERVER_ERROR_RETRIES:
                raise
            server_error_count += 1
        except ModelConnectionError:
            if attempt or not run.backend.is_restartable:
                raise
        except RetryableModelError as error:
            if has_sent_text():
                raise ModelServerError(str(error)) from None
            delay = max(delay, _parse_retry_after(error.retry_after))
            if total_delay + delay > RETRY_TIMEOUT_SECONDS:
                raise NonRetryableModelError(
                    f"{error} The next try would be in {delay:.0f} s, and the course waits at most "
                    f"{RETRY_TIMEOUT_SECONDS} s in all. Try again later, or change COURSE_MODEL."
                ) from None
        total_delay += delay
        run.wait_seconds += delay
        await asyncio.sleep(delay)


async def _send_single_attempt(request: Json, run: Run) -> AsyncIterator[Json]:
    backend, start_time = run.backend, time.perf_counter()
    if backend.requests_per_minute:
        await asyncio.sleep(rate_limiters[backend.provider.base_url].reserve_slot(backend.requests_per_minute))
    await backend.start()
    run.wait_seconds += time.perf_counter() - start_time
    try:
        async with aclosing(backend.send_request(request)) as items:
            while item := await asyncio.wait_for(anext(items, None), backend.timeout):
                yield item
    except TimeoutError:
        raise BlockedRequestError(
            f"{backend.provider.name} sent no reply for {backend.timeout:g} s. Try again, or raise COURSE_TIMEOUT."
        ) from None


def _parse_retry_after(header: str) -> float:
    """The header holds a number of seconds or a date."""
    with suppress(ValueError):
        return max(0, float(header))
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0
