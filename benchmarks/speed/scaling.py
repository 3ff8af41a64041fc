"""Times the course's own operations at their usual size and at ten times that size.

Each `_prepare_` function takes a scale factor and returns the operation to time.
"""

import shutil
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import httpx

from course_utils import endpoint, timeline, watch, wire
from course_utils.comparison.results import Results
from course_utils.comparison.runner import Comparison
from course_utils.frameworks.base import AgentConfig
from course_utils.frameworks.runner import run_agent
from course_utils.llm.recordings import COURSE_RECORDINGS
from course_utils.llm.scripts import call
from course_utils.runs.run import Run
from course_utils.scenarios import scenario_named
from course_utils.settings import Settings
from course_utils.views.report import render_report

from ..provider import MockProvider
from .timing import measure_median_seconds

type Operation = Callable[[], object]
RELAY_CALL_COUNT = 100


def time_scaling() -> None:
    print(f"{'Operation':<52}{'usual':>10}{'at 10x':>10}{'time':>7}{'memory':>8}")
    with TemporaryDirectory() as directory:
        settings = Settings(replay="only", home=Path(directory))
        _print_scaling("A run on recordings, as they grow in number", partial(_prepare_replay, settings))
        _print_scaling("A timeline of 15 steps", lambda scale: partial(timeline, _create_run(settings, 15 * scale)))
        _print_scaling("The wire view of 15 steps", lambda scale: partial(wire, _create_run(settings, 15 * scale)))
        _print_scaling("A run and both views, with a tool result of 20 kB", partial(_prepare_long_result, settings))
        settings = MockProvider().create_settings(home=Path(directory))
        run_comparison = partial(_run_comparison, settings)
        _print_scaling("Comparing 10 tasks on an instant model", lambda scale: partial(run_comparison, 10 * scale))
        _print_scaling(
            "The report of 10 failed tasks", lambda scale: partial(render_report, run_comparison(10 * scale))
        )
        small_seconds, large_seconds = (measure_median_seconds(partial(run_comparison, n), 1) for n in (100, 1000))
        print(f"Comparing 100 and 1,000 tasks: {small_seconds:.1f} s and {large_seconds:.1f} s", flush=True)
        _print_relay_overhead(settings)


def _print_scaling(title: str, prepare_operation: Callable[[int], Operation]) -> None:
    base_seconds, base_bytes = _measure_operation(prepare_operation(1))
    scaled_seconds, scaled_bytes = _measure_operation(prepare_operation(10))
    durations = f"{1000 * base_seconds:7.1f} ms{1000 * scaled_seconds:7.0f} ms"
    print(f"{title:<52}{durations}{scaled_seconds / base_seconds:6.1f}x{scaled_bytes / base_bytes:7.1f}x", flush=True)


def _measure_operation(operation: Operation) -> tuple[float, int]:
    seconds = measure_median_seconds(operation, repeats=3)
    tracemalloc.start()
    operation()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak_bytes


def _prepare_replay(settings: Settings, scale: int) -> Operation:
    directory = shutil.copytree(COURSE_RECORDINGS.path, settings.home / f"recordings-{scale}")
    for path in list(directory.iterdir()):
        for index in range(scale - 1):
            shutil.copy(path, path.with_stem(f"{path.stem}-{index}"))
    scenario = scenario_named("coffee")
    replay_run = partial(run_agent, scenario.brief, scenario.lesson_task.question, "langchain", settings=settings)
    return mock.patch.object(COURSE_RECORDINGS, "path", directory)(lambda: replay_run())


def _create_run(settings: Settings, step_count: int) -> Run:
    script = [call("get_weather", {"city": f"Town {index}"}) for index in range(step_count)]
    config = scenario_named("travel").brief
    return run_agent(config, "Go.", "by-hand", script=script, budget=step_count, settings=settings)


def _prepare_long_result(settings: Settings, scale: int) -> Operation:
    def read_page() -> str:
        """Read the page."""
        return "word " * 4000 * scale

    def run_and_render_views() -> object:
        script = [call("read_page"), "Done."]
        run = run_agent(AgentConfig("Read.", [read_page]), "Go.", "langchain", script=script, settings=settings)
        return timeline(run), wire(run)

    return run_and_render_views


def _run_comparison(settings: Settings, task_count: int) -> Results:
    return Comparison(["coffee"], ["langchain"], tasks=task_count, settings=settings).run()


def _print_relay_overhead(settings: Settings) -> None:
    for kilobytes in (1, 100):
        body = {"messages": [{"role": "user", "content": "word " * 200 * kilobytes}]}
        with watch(budget=RELAY_CALL_COUNT, settings=settings), httpx.Client(trust_env=False) as client:
            llm = endpoint()
            post_request = partial(client.post, json=body, headers={"Authorization": f"Bearer {llm.api_key}"})
            relayed_seconds, direct_seconds = (
                measure_median_seconds(partial(post_request, f"{base_url}/chat/completions"), RELAY_CALL_COUNT)
                for base_url in (llm.base_url, settings.base_url)
            )
        print(f"Added by the relay to a call of {kilobytes} kB: {1000 * (relayed_seconds - direct_seconds):.1f} ms")
