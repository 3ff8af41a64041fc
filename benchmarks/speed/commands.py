"""Times each command as a new process. A server is timed until it prints its address."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from course_utils.frameworks.registry import FRAMEWORKS

from ..provider import MockProvider
from .timing import create_cold_environment

COURSE_EXECUTABLE = Path(sys.executable).with_name("course")
COMMANDS = [
    "--help",
    "progress",
    *(f"ask coffee --framework {name}" for name, framework in FRAMEWORKS.items() if framework.is_recorded),
    "ask coffee --lean",
    "doctor",
]
SERVER_READY_MARKERS = {
    "serve": "base_url",
    "mcp --http": "http://",
    "lab --no-browser": "?token=",
    "traces --no-browser": "http://",
}


def time_commands() -> None:
    print(f"{'course ...':<56}{'cold':>8}{'warm':>8}")
    with create_cold_environment() as environment:
        for command in [*COMMANDS, *SERVER_READY_MARKERS]:
            _print_timings(command, environment)
        settings = MockProvider().create_settings()
        environment |= {"COURSE_MODEL": settings.model, "COURSE_BASE_URL": settings.base_url, "COURSE_REPLAY": "off"}
        _print_timings("compare --framework langchain --report report.html", environment, environment["COURSE_HOME"])


def _print_timings(command: str, environment: dict[str, str], directory: str | None = None) -> None:
    cold_seconds, warm_seconds = (_time_command(command, environment, directory) for _ in range(2))
    print(f"{command:<56}{cold_seconds:7.2f}s{warm_seconds:7.2f}s", flush=True)


def _time_command(command: str, environment: dict[str, str], directory: str | None) -> float:
    start_time, arguments = time.perf_counter(), [str(COURSE_EXECUTABLE), *command.split()]
    if command not in SERVER_READY_MARKERS:
        subprocess.run(arguments, env=environment, cwd=directory, capture_output=True, check=True)
        return time.perf_counter() - start_time
    with subprocess.Popen(
        arguments, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    ) as server:
        next(line for line in server.stdout or [] if SERVER_READY_MARKERS[command] in line)
        seconds = time.perf_counter() - start_time
        os.killpg(server.pid, signal.SIGTERM)
    return seconds
