"""Runs a `CodeAgent`'s code in Monty, a Python interpreter with no access to files, the network or the environment.

Each step gets its own worker process, and the variables pass from step to step as a serialized session. The worker
suspends at each tool call, and the tool runs in this process, on the caller's thread.
"""

import ast
import os
import signal
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from uuid import UUID

import pydantic_monty as monty
from smolagents.local_python_executor import CodeOutput, InterpreterError, PythonExecutor
from smolagents.utils import truncate_content

from .sandbox_source import PRELUDE, instrument_statement
from .sandbox_values import export_value, import_value

POLL_INTERVAL_SECONDS = 0.05


class SandboxExecutor(PythonExecutor):
    """A sandbox for `CodeAgent(..., executor=SandboxExecutor())`. The limits apply to each step.

    Args:
        timeout_seconds: How long the code may compute or sleep. Time spent in tools does not count.
        max_memory_bytes: The size of the code's heap, including the variables of earlier steps.
        max_print_length: The number of printed characters to keep. The middle of a longer output is dropped.
        should_stop: Polled while the code runs. When it returns true, the step ends with an error.
    """

    def __init__(
        self,
        *,
        timeout_seconds: float = 30,
        max_memory_bytes: int = 100_000_000,
        max_print_length: int = 50_000,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        limits = {
            "timeout_seconds": timeout_seconds,
            "max_memory_bytes": max_memory_bytes,
            "max_print_length": max_print_length,
        }
        for name, value in limits.items():
            if not 0 < value < float("inf"):
                raise ValueError(f"{name} must be finite and greater than 0, got {value!r}.")
        self.timeout_seconds = timeout_seconds
        self.max_memory_bytes = max_memory_bytes
        self.max_print_length = max_print_length
        self.should_stop = should_stop
        self.tools: dict[str, Callable[..., Any]] = {}
        self.state = {"_print_outputs": ""}  # where CodeAgent reads the printed output of a step that failed
        self._pending_variables: dict[str, Any] = {}
        self._records: dict[UUID, Any] = {}
        self._session_dump: bytes | None = None

    def send_tools(self, tools: dict[str, Callable[..., Any]]) -> None:
        self.tools = dict(tools)

    def send_variables(self, variables: dict[str, Any]) -> None:
        self._pending_variables |= {name: import_value(value, self._records) for name, value in variables.items()}

    def __call__(self, code_action: str) -> CodeOutput:
        self.state["_print_outputs"] = ""
        statements = _parse_statements(code_action)
        with _start_worker(self, self._records) as worker:
            try:
                if self._session_dump is None:
                    worker.evaluate_code(PRELUDE)
                else:
                    worker.wait_for_request(partial(worker.session.load_session, self._session_dump))
                worker.evaluate_code("_outputs = [None]", self._pending_variables)
                output, is_final_answer = self._run_statements(worker, statements, code_action)
            except _CodeError:
                self._save_session(worker)
                raise
            finally:
                self.state["_print_outputs"] = truncate_content(worker.printed_text, self.max_print_length)
            self._save_session(worker)
        return CodeOutput(output, self.state["_print_outputs"], is_final_answer)

    def _run_statements(self, worker: _Worker, statements: list[ast.stmt], code: str) -> tuple[Any, bool]:
        """Run `statements` separately, because smolagents' error quotes the top-level statement that failed."""
        source = code
        try:
            for statement in statements:
                source = ast.get_source_segment(code, statement) or code
                _reject_tool_assignment(statement, self.tools)
                worker.evaluate_code(instrument_statement(statement, is_last=statement is statements[-1]))
            try:
                return export_value(worker.evaluate_code("_outputs.pop()"), self._records), False
            except (OverflowError, RecursionError) as error:
                return f"Not shown: {error}", False
        except _FinalAnswer as answer:
            return answer.args[0], True
        except _CodeError as error:
            raise _CodeError(f"Code execution failed at line '{source}' due to: {error}") from None

    def _save_session(self, worker: _Worker) -> None:
        if worker.is_idle:
            self._session_dump = worker.wait_for_request(worker.session.dump)
            self._pending_variables = {}


class _CodeError(InterpreterError):
    """The code raised an exception. Unlike after a limit or a stop, the session is intact."""


class _FinalAnswer(BaseException):
    """The code called `final_answer`. The argument is the answer."""


@contextmanager
def _start_worker(executor: SandboxExecutor, records: dict[UUID, Any]) -> Iterator[_Worker]:
    limits: monty.ResourceLimits = {
        "max_memory": executor.max_memory_bytes,
        "max_feed_duration_secs": executor.timeout_seconds + 1,  # ends the worker's loop even if this process is killed
    }
    with (
        monty.Monty(min_processes=0, max_processes=1) as pool,
        pool.checkout(limits=limits, os_policy={"sleep": "call_host"}, assert_message_annotations=False) as session,
        ThreadPoolExecutor(max_workers=1) as thread_pool,
    ):
        yield _Worker(executor, records, session, thread_pool)


class _Worker:
    """The worker process of one step."""

    def __init__(
        self,
        executor: SandboxExecutor,
        records: dict[UUID, Any],
        session: monty.MontySession,
        thread_pool: ThreadPoolExecutor,
    ) -> None:
        self.session = session
        self.printed_text = ""
        self.is_idle = True
        self._executor = executor
        self._records = records
        self._thread_pool = thread_pool
        self._deadline = time.monotonic() + executor.timeout_seconds
        self._error_texts: dict[str, str] = {}  # from an exception's message in Monty to its text in smolagents

    def evaluate_code(self, code: str, inputs: dict[str, Any] | None = None) -> Any:
        try:
            start_request = partial(
                self.session.feed_start, code, inputs=inputs, print_callback=self._append_printed_text
            )
            snapshot = self.wait_for_request(start_request)
            while not isinstance(snapshot, monty.MontyComplete):
                snapshot = self.wait_for_request(self._handle_suspension(snapshot))
            return snapshot.output
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            cause, message = error.exception(), error.display("msg")
            if message.startswith("Could not index"):
                raise _CodeError(f"InterpreterError: {message}") from None
            raise _CodeError(self._error_texts.get(message, f"{type(cause).__name__}: {cause}")) from None

    def wait_for_request[Result](self, request: Callable[[], Result]) -> Result:
        """Monty's calls block signals, so `request` runs on another thread while this one stays interruptible."""
        self._check_stop_and_deadline()
        process_id = self.session.worker_pid
        future = self._thread_pool.submit(request)
        try:
            while not wait([future], POLL_INTERVAL_SECONDS).done:
                self._check_stop_and_deadline()
        finally:
            if process_id and not future.done():
                with suppress(OSError):  # the worker has just exited
                    os.kill(process_id, getattr(signal, "SIGKILL", signal.SIGTERM))  # Windows has no SIGKILL
        match future.exception():
            case monty.MontyError() as error if isinstance(error.exception(), MemoryError):
                limit = self._executor.max_memory_bytes
                raise InterpreterError(f"Code execution exceeded the memory limit of {limit} bytes") from None
            case monty.MontyCrashedError() as error:
                raise InterpreterError(f"The sandbox's worker process crashed: {error}") from None
        return future.result()

    def _check_stop_and_deadline(self) -> None:
        if self._executor.should_stop():
            raise InterpreterError("Code execution was stopped")
        if time.monotonic() > self._deadline:
            timeout = self._executor.timeout_seconds
            raise InterpreterError(f"Code execution exceeded the maximum execution time of {timeout} seconds")

    def _handle_suspension(self, snapshot: Any) -> Callable[[], Any]:
        """Serve the lookup or call in `snapshot`, and return the request that resumes the code."""
        match snapshot:
            case monty.NameLookupSnapshot(object_id=None, variable_name=name):
                if name in self._executor.tools:
                    return partial(snapshot.resume, value=_create_function_reference(name))
                self._describe_undefined_name(name, f"The variable `{name}` is not defined.")
            case monty.FunctionSnapshot(is_os_function=True, function_name="time.sleep" | "asyncio.sleep"):
                end_time = time.monotonic() + snapshot.args[0]
                while (remaining_seconds := end_time - time.monotonic()) > 0:
                    self._check_stop_and_deadline()
                    time.sleep(min(remaining_seconds, POLL_INTERVAL_SECONDS))
                return partial(snapshot.resume, {"return_value": None})
            case monty.FunctionSnapshot(is_os_function=False, object_id=None, function_name=name):
                if name in self._executor.tools:
                    return partial(snapshot.resume, self._call_tool(snapshot))
                self._describe_undefined_name(
                    name,
                    f"Forbidden function evaluation: '{name}' is not among the explicitly allowed tools or "
                    "defined/imported in the preceding code",
                )
            case monty.FunctionSnapshot(is_os_function=False, function_name=name):
                error = AttributeError(f"A tool's result has only its public fields, and no method {name!r}.")
                return partial(snapshot.resume, {"exception": error})
        return partial(snapshot.resume_auto)  # nothing is mounted or exposed, so Monty refuses the request

    def _describe_undefined_name(self, name: str, description: str) -> None:
        self._error_texts[f"name '{name}' is not defined"] = f"InterpreterError: {description}"

    def _call_tool(self, call: monty.FunctionSnapshot) -> monty.ExternalResult:
        self._check_stop_and_deadline()
        start_time = time.monotonic()
        try:
            args, kwargs = export_value((call.args, call.kwargs), self._records)
            result = self._executor.tools[call.function_name](*args, **kwargs)
            if call.function_name != "final_answer":
                return {"return_value": import_value(result, self._records)}
        except Exception as error:
            # Monty reduces an exception to its built-in base class and its message.
            for message in (str(error), *(arg for arg in error.args if isinstance(arg, str))):
                self._error_texts[message] = f"{type(error).__name__}: {error}"
            return {"exception": error}
        finally:
            self._deadline += time.monotonic() - start_time
        # Unwind the code so that its variables can be saved. It may catch the exception, but it is not resumed again.
        with suppress(monty.MontyRuntimeError):
            snapshot = self.wait_for_request(partial(call.resume, {"exc_type": "SystemExit"}))
            self.is_idle = isinstance(snapshot, monty.MontyComplete)
        raise _FinalAnswer(result)

    def _append_printed_text(self, _stream: str, text: str) -> None:
        limit = self._executor.max_print_length
        self.printed_text += text
        if len(self.printed_text) > 2 * limit:
            self.printed_text = self.printed_text[:limit] + self.printed_text[-limit:]


def _parse_statements(code: str) -> list[ast.stmt]:
    try:
        return ast.parse(code).body
    except SyntaxError as error:
        raise InterpreterError(
            f"Code parsing failed on line {error.lineno} due to: {type(error).__name__}: {error}\n"
            f"{error.text}{' ' * (error.offset or 0)}^"
        ) from None


def _reject_tool_assignment(statement: ast.stmt, tools: Mapping[str, object]) -> None:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id in tools:
            raise _CodeError(
                f"InterpreterError: Cannot assign to name '{node.id}': doing this would erase the existing tool!"
            )


def _create_function_reference(name: str) -> Callable[[], None]:
    """Monty sends only a function's name to the sandbox, and reports a call under that name."""

    def ignore_call() -> None: ...

    ignore_call.__name__ = name
    return ignore_call
