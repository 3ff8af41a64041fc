"""Measures a framework alone. The replies are scripted, so the model's latency and accuracy have no effect."""

import inspect
import json
import subprocess
import sys
import time
from dataclasses import asdict
from statistics import median

from .._internal.json_types import Json
from ..errors import CourseError
from ..frameworks.registry import FRAMEWORKS, Framework, get_adapter
from ..frameworks.runner import ask
from ..llm.endpoint import endpoint
from ..llm.recordings import TRANSPORT_FIELDS
from ..runs.run import Run
from ..scenarios import scenario_named
from .results import Profile
from .signatures import measure_signatures

STEP_COUNT, REPEAT_COUNT = 10, 5
NON_OPTION_FIELDS = ("messages", "tools", *TRANSPORT_FIELDS)


def measure_profile(framework: str) -> Profile:
    """Measure in a new process, where nothing has been imported yet."""
    command = [sys.executable, "-P", "-m", __name__, framework, FRAMEWORKS[framework].package]
    process = subprocess.run(command, capture_output=True, errors="replace")
    if process.returncode:
        raise CourseError(f"{framework} could not be measured: {process.stderr.strip()[-400:]}")
    return Profile(**json.loads(process.stdout.splitlines()[-1]))


def _measure_profile_in_process(framework: str) -> Profile:
    adapter, config, llm = get_adapter(framework), scenario_named("travel").brief, endpoint()
    start_time = time.perf_counter()
    adapter.create_agent(config, llm)  # some frameworks import their client only when the first agent is built
    import_seconds = time.perf_counter() - start_time

    def run_script(*replies: str | Json) -> Run:
        return ask("travel", framework=framework, script=[*replies, adapter.format_final_answer("Mild.")])

    calls = [adapter.format_tool_call("get_weather", {"city": f"Town {index}"}) for index in range(STEP_COUNT)]
    step_ms = 1000 * median(run_script(*calls).seconds - run_script().seconds for _ in range(REPEAT_COUNT)) / STEP_COUNT
    faults = {
        "Garbled call": adapter.format_tool_call("get_weather", '{"city": "Os'),
        "Unknown tool": adapter.format_tool_call("get_forecast", {"city": "Oslo"}),
        "Failing tool": adapter.format_tool_call("get_weather", {"city": "?"}),
    }
    recovery_by_fault = {name: run_script(fault, calls[0]).status == "answered" for name, fault in faults.items()}
    lines = map(str.strip, inspect.getsource(adapter.agent_module).splitlines())
    line_count = sum(bool(line) and not line.startswith(("#", '"""')) for line in lines)
    request = run_script().exchanges[0].request
    options = {name: value for name, value in request.items() if name not in NON_OPTION_FIELDS and value is not None}
    return Profile(
        framework,
        round(import_seconds, 2),
        round(step_ms, 1),
        line_count,
        recovery_by_fault,
        measure_signatures(adapter),
        options,
    )


if __name__ == "__main__":
    FRAMEWORKS[sys.argv[1]] = Framework(sys.argv[1], sys.argv[2])  # the parent may have registered it at run time
    print(json.dumps(asdict(_measure_profile_in_process(sys.argv[1]))))
