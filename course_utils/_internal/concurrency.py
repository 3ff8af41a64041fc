"""Daemon threads and a shared event loop. Unlike a thread pool, neither keeps the interpreter from exiting."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextvars import copy_context
from functools import cache
from threading import Thread, current_thread
from typing import Any

LOOP_THREAD_NAME = "agents"


def run_in_thread[Result](function: Callable[[], Result]) -> Future[Result]:
    """Call `function` on a daemon thread, with the caller's context variables."""
    future = Future[Result]()

    def resolve_future() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=resolve_future, daemon=True, context=copy_context()).start()
    return future


def resolve_awaitable(value: Any) -> Any:
    """Return `value`, or block until its result is ready if it is awaitable. It works inside a running event loop."""
    if not inspect.isawaitable(value):
        return value
    if current_thread().name == LOOP_THREAD_NAME:  # a synchronous tool is blocking the shared loop
        return run_in_thread(lambda: asyncio.run(_await_value(value))).result()
    future = asyncio.run_coroutine_threadsafe(_await_value(value), _get_shared_loop())
    try:
        return future.result()
    finally:
        future.cancel()  # an interrupted cell must not leave its agent running


async def _await_value(value: Awaitable[Any]) -> Any:
    return await value


@cache
def _get_shared_loop() -> asyncio.AbstractEventLoop:
    """One loop for all runs, because an HTTP client's connections belong to the loop that opened them."""
    # LiteLLM abandons its idle logging task when it is used from another loop, and asyncio would log that.
    logging.getLogger("asyncio").addFilter(lambda record: "LoggingWorker._worker_loop" not in record.getMessage())
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name=LOOP_THREAD_NAME, daemon=True).start()
    return loop
