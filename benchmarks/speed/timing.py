"""Timing and isolation helpers that the suites share."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from tempfile import TemporaryDirectory


def measure_median_seconds(operation: Callable[[], object], repeats: int = 1) -> float:
    durations = []
    for _ in range(repeats):
        start_time = time.perf_counter()
        operation()
        durations.append(time.perf_counter() - start_time)
    return median(durations)


@contextmanager
def create_cold_environment() -> Iterator[dict[str, str]]:
    """The environment for child processes: an empty COURSE_HOME and an empty bytecode cache."""
    with TemporaryDirectory() as directory:
        yield os.environ | {
            "COURSE_MODEL": "embedded",
            "COURSE_REPLAY": "only",
            "COURSE_TOOLS": "mock",
            "COURSE_HOME": directory,
            "PYTHONPYCACHEPREFIX": f"{directory}/bytecode",
            "PYTHONDONTWRITEBYTECODE": "",
        }
