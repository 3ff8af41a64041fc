"""Times live tasks on the course's server, and on the same model at 8 bits with llama.cpp's default settings.

Run `uv run python -m benchmarks.live_speed` on an idle Linux or macOS machine, after `uv run course download`.
It downloads the original weights again, to create the 8-bit file. Each framework's time includes starting a server.
"""

import os
import resource
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import xllamacpp
from gguf import GGMLQuantizationType

from course_utils import ask
from course_utils.comparison.trials import TrialSpec, run_trials
from course_utils.llm.embedded.convert import convert_weights
from course_utils.llm.embedded.daemon import create_server_options
from course_utils.llm.embedded.model import require_weights
from course_utils.llm.embedded.server import get_server_files
from course_utils.scenarios import SCENARIOS, scenario_named
from course_utils.settings import Settings, load_settings
from training.base_model import download_source_files

FRAMEWORKS = ("langchain", "beeai", "smolagents")
SEED = 7
_running_servers: list[xllamacpp.Server] = []  # a server stops when it is garbage collected


def get_embedded_weights_path() -> Path:
    return require_weights(load_settings(model="embedded"))


@contextmanager
def serve_with_course_settings(home: Path) -> Iterator[Settings]:
    """The first request starts the server, as it does for a learner."""
    settings = load_settings(model="embedded", home=home, replay="off", tools="mock")
    files = get_server_files(settings)
    try:
        yield settings
    finally:
        files.address.unlink(missing_ok=True)
        while files.is_server_running():
            time.sleep(0.1)


@contextmanager
def serve_with_default_settings(weights_path: Path) -> Iterator[Settings]:
    token = secrets.token_urlsafe()
    with ProcessPoolExecutor(1, get_context("spawn")) as server_process:
        url = server_process.submit(start_default_server, weights_path, token).result()
        yield load_settings(model="custom:timed", base_url=url, api_key=token, tools="mock")


def start_default_server(weights_path: Path, token: str) -> str:
    """Set only the options that define the model: the adapter, the template, and temperature 0."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # discards llama.cpp's log
    options, course_options = xllamacpp.CommonParams(), create_server_options(get_embedded_weights_path(), token, -1)
    options.model.path, options.sampling.temp = str(weights_path), 0.0
    for name in ("hostnames", "api_keys", "chat_template", "lora_adapters", "n_predict"):
        setattr(options, name, getattr(course_options, name))
    _running_servers.append(server := xllamacpp.Server(options))
    return str(server.listening_address)


def get_peak_memory_gb() -> float:
    """The largest peak of any server that has exited so far."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def time_tasks(name: str, serve_model: Callable[[], AbstractContextManager[Settings]]) -> float:
    total_seconds, passed_count = 0.0, 0
    for framework in FRAMEWORKS:
        start_time = time.perf_counter()
        with serve_model() as settings:
            scenarios = map(scenario_named, SCENARIOS)
            specs = [TrialSpec(scenario, framework, 0, scenario.tasks(1, SEED)[0], settings) for scenario in scenarios]
            for trial in run_trials(specs, jobs=1):
                passed_count += not trial.failure
                outcome = trial.failure or "passed"
                print(f"{name}, {framework}, {trial.scenario}: {trial.run['seconds']:.1f} s, {outcome}", flush=True)
            total_seconds += time.perf_counter() - start_time
    score = f"{passed_count}/{len(FRAMEWORKS) * len(SCENARIOS)} passed"
    print(f"{name}: {total_seconds:.0f} s, {score}, peak memory {get_peak_memory_gb():.2f} GB", flush=True)
    return total_seconds


def convert_to_8_bits(output_path: Path) -> None:
    def select_dtype(name: str) -> GGMLQuantizationType:
        return GGMLQuantizationType.F32 if "norm" in name else GGMLQuantizationType.Q8_0

    convert_weights(download_source_files(), output_path, lambda completed, total: None, select_dtype)


def compare_settings(home: Path) -> None:
    (home / "models").mkdir()
    (home / "models" / get_embedded_weights_path().name).symlink_to(get_embedded_weights_path())
    for framework in FRAMEWORKS:  # so that no timing includes an import
        ask("travel", framework=framework, script=[], budget=1)
    # The cache holds only system prompts, so the first pass gives the second no question or answer.
    cold_seconds = time_tasks("Empty disk cache", partial(serve_with_course_settings, home))
    warm_seconds = time_tasks("Warm disk cache", partial(serve_with_course_settings, home))
    convert_to_8_bits(weights_path := home / "8-bit.gguf")
    default_seconds = time_tasks("8 bits, default settings", partial(serve_with_default_settings, weights_path))
    print(f"Times as fast: {default_seconds / warm_seconds:.2f} warm, {default_seconds / cold_seconds:.2f} empty.")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary_directory:
        compare_settings(Path(temporary_directory))
