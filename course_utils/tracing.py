"""Traces every framework into one MLflow store in `COURSE_HOME`, and serves MLflow's own pages for it."""

import logging
import os
import socket
import subprocess
import sys
import time
import webbrowser
from functools import cache
from pathlib import Path

import httpx
from filelock import FileLock
from sqlalchemy import URL
from wrapt import register_post_import_hook

from .errors import CourseError
from .frameworks.base import FrameworkAdapter
from .frameworks.registry import FRAMEWORKS, get_adapter
from .settings import load_settings

EXPERIMENT_NAME = "Agents, Side by Side"


def start_tracing() -> None:
    """Enable tracing of every later agent run in this process."""
    # A trace is in the store when its run returns, so it is readable immediately and survives a kernel crash.
    os.environ.setdefault("MLFLOW_ENABLE_ASYNC_TRACE_LOGGING", "false")
    _open_store()
    _instrument_frameworks()


def serve_traces(port: int, open_browser: bool) -> None:
    """Run MLflow's server on loopback, until it is interrupted."""
    if load_settings().class_relay:
        raise CourseError("MLflow's pages have no sign-in, so the whole class could read them. Use spans() instead.")
    experiment_id = _open_store()
    try:
        with socket.create_server(("127.0.0.1", port)) as listener:
            port = listener.getsockname()[1]
    except OSError:
        raise CourseError(f"Port {port} is in use or not allowed. Omit --port to get a free one.") from None
    options = ["--backend-store-uri", _get_store_uri(), "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    environment_overrides = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}  # job workers are not needed to view traces
    command = [sys.executable, "-m", "mlflow", "server", *options, "--uvicorn-opts", "--log-level warning"]
    with (
        (_get_trace_directory() / "server.log").open("wb") as log,
        subprocess.Popen(
            command, cwd=_get_trace_directory(), env=os.environ | environment_overrides, stdout=log, stderr=log
        ) as server,
    ):
        try:
            _wait_until_ready(server, f"http://127.0.0.1:{port}/health")
            url = f"http://127.0.0.1:{port}/#/experiments/{experiment_id}/traces"
            print(f"Your traces are at {url}\nPress Ctrl+C to stop.", flush=True)
            if open_browser:
                webbrowser.open(url)
            server.wait()
        finally:
            server.terminate()


def _get_trace_directory() -> Path:
    return load_settings().create_directory("traces")


def _get_store_uri() -> str:
    return URL.create("sqlite", database=str(_get_trace_directory() / "mlflow.db")).render_as_string()


def _open_store() -> str:
    import mlflow

    logging.getLogger("mlflow").setLevel(logging.WARNING)
    with FileLock(_get_trace_directory() / "opening.lock"):  # two notebooks must not both create the tables
        mlflow.set_tracking_uri(_get_store_uri())
        if mlflow.get_experiment_by_name(EXPERIMENT_NAME) is None:
            mlflow.create_experiment(EXPERIMENT_NAME, artifact_location=(_get_trace_directory() / "artifacts").as_uri())
        return str(mlflow.set_experiment(EXPERIMENT_NAME).experiment_id)


@cache
def _instrument_frameworks() -> None:
    import litellm  # noqa: F401  # MLflow would load it to price the first model call, adding seconds to that trace

    for name in FRAMEWORKS:
        _enable_tracing_on_import(get_adapter(name))


def _enable_tracing_on_import(adapter: FrameworkAdapter) -> None:
    if adapter.traced_module:  # the hook runs at once if the module is already imported
        register_post_import_hook(lambda module: adapter.enable_tracing(), adapter.traced_module)
    else:
        adapter.enable_tracing()


def _wait_until_ready(server: subprocess.Popen[bytes], health_url: str) -> None:
    while server.poll() is None:
        try:
            httpx.get(health_url, trust_env=False)
            return
        except httpx.TransportError:
            time.sleep(0.3)
    raise CourseError(f"MLflow's server stopped. Its log is {_get_trace_directory() / 'server.log'}")
