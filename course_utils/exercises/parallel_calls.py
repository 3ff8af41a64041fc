"""Calls a learner's function from several threads, to expose a race condition or a lock that is never released."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from threading import Barrier
from typing import Any

from .._internal.concurrency import resolve_awaitable, run_in_thread

WRITE_SECONDS = 0.1  # the delay that a check adds to a side effect, so that unsynchronized calls overlap
DEADLOCK_TIMEOUT_SECONDS = 5


def call_in_parallel(*functions: Callable[[], Any]) -> list[Future[Any]]:
    """Start all `functions` at the same moment, and return their completed futures."""
    barrier = Barrier(len(functions))

    def call(function: Callable[[], Any]) -> Any:
        barrier.wait()
        return resolve_awaitable(function())

    futures = [run_in_thread(partial(call, function)) for function in functions]
    if wait(futures, DEADLOCK_TIMEOUT_SECONDS).not_done:
        raise TimeoutError(f"No result after {DEADLOCK_TIMEOUT_SECONDS} seconds. Is a lock never released?")
    return futures


def add_timeout(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return `function`, changed to raise `TimeoutError` where a deadlock would hang the kernel."""
    return lambda *args: call_in_parallel(partial(function, *args))[0].result()


def repeat_in_parallel(function: Callable[..., Any], *args: Any) -> list[Any]:
    """Return the results of three simultaneous calls."""
    return [future.result() for future in call_in_parallel(*[partial(function, *args)] * 3)]
