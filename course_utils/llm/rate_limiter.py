"""A sliding-window rate limiter for one process's requests."""

import time
from collections import deque

WINDOW_SECONDS = 61.0  # a minute, and a margin for network latency


class RateLimiter:
    def __init__(self) -> None:
        self._start_times: deque[float] = deque()

    def reserve_slot(self, requests_per_minute: int) -> float:
        """Return the seconds until the caller may send its request. Slots are first in, first out."""
        start_time = now = time.monotonic()
        while self._start_times and self._start_times[0] < now - WINDOW_SECONDS:
            self._start_times.popleft()
        if len(self._start_times) >= requests_per_minute:
            start_time = max(now, self._start_times[-requests_per_minute] + WINDOW_SECONDS)
        self._start_times.append(start_time)
        return start_time - now
