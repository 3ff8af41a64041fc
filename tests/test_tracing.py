"""Tracing patches every framework irreversibly, so it is tested in a subprocess."""

import json
import os
import re
import signal
import subprocess
import sys
from functools import partial

import pytest

from course_utils.frameworks.registry import FRAMEWORKS, get_adapter

from .helpers import COURSE_COMMAND, Handler, client, create_travel_reply, serve_handler

KEY = "secret-key-456"
PROGRAM = f"""
import json, sys, mlflow
from course_utils import ask, spans, start_tracing
from course_utils.errors import CourseError
from opentelemetry.trace import get_tracer

import strands  # a framework may be imported before start_tracing(), or after it
start_tracing()
start_tracing()  # as when a cell is run again
modules = list(sys.modules)
try:
    spans()
except CourseError as error:
    views = {{"none": str(error)}}
for framework in {list(FRAMEWORKS)}:
    ask("travel", framework=framework)
    views[framework] = repr(spans())
get_tracer("another.library").start_span("must not become a trace").end()

@mlflow.trace
def raise_error(text):
    raise ValueError(text)

try:
    raise_error("<script>alert(1)</script>")
except ValueError:
    views["markup"] = spans().html
traces = mlflow.search_traces(return_type="list", order_by=["timestamp_ms"])
types = [[span.span_type for span in trace.data.spans] for trace in traces]
print(json.dumps({{"views": views, "types": types, "modules": modules}}))
"""


@pytest.fixture(scope="module")
def tracing_result(tmp_path_factory):
    class ProviderHandler(Handler):
        def do_POST(self):
            body = json.loads(self.read())
            self.send_completion(create_travel_reply(body), body)

    directory = tmp_path_factory.mktemp("traced")
    (directory / "start").mkdir()
    home = directory / "mon café 100%"
    with serve_handler(ProviderHandler) as server:
        settings = {"MODEL": "custom:m", "BASE_URL": server.url, "API_KEY": KEY, "REPLAY": "auto", "HOME": str(home)}
        environment = os.environ | {f"COURSE_{name}": value for name, value in settings.items()}
        command = [sys.executable, "-c", PROGRAM]
        process = subprocess.run(command, env=environment, cwd=directory / "start", capture_output=True, text=True)
    assert process.stderr == "" and not list((directory / "start").iterdir())
    return json.loads(process.stdout) | {"home": home}


def test_each_framework_creates_one_trace_with_model_and_tool_spans(tracing_result):
    *runs, _ = tracing_result["types"]
    for types in dict(zip(FRAMEWORKS, runs, strict=True)).values():
        assert (types.count("CHAT_MODEL") or types.count("LLM")) == 3 and types.count("TOOL") >= 2


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_span_view_shows_tool_inputs_and_outputs(tracing_result, framework):
    view = tracing_result["views"][framework]
    assert re.search(r'get_weather \(TOOL, \d+ ms\)\n +\| in: {"city": "Ljubljana"}\n +\| out: {.city', view), view
    assert len(re.findall(r"\((CHAT_MODEL|LLM),", view)) == 3


def test_start_tracing_does_not_import_deferred_frameworks(tracing_result):
    deferred_modules = {get_adapter(name).traced_module for name in FRAMEWORKS}
    assert deferred_modules.intersection(tracing_result["modules"]) == {"strands"}  # which the program imported


def test_span_view_escapes_errors_and_explains_missing_trace(tracing_result):
    assert "failed: ValueError: &lt;script&gt;" in tracing_result["views"]["markup"]
    assert "<script>" not in tracing_result["views"]["markup"] and "start_tracing()" in tracing_result["views"]["none"]


def test_trace_store_excludes_provider_key(tracing_result):
    store_content = b"".join(path.read_bytes() for path in tracing_result["home"].rglob("*") if path.is_file())
    assert b"Ljubljana" in store_content and KEY.encode() not in store_content


@pytest.mark.skipif(os.name == "nt", reason="It stops the server with a POSIX signal.")
def test_mlflow_server_serves_traces_from_any_directory(tracing_result, tmp_path):
    environment = os.environ | {"COURSE_HOME": str(tracing_result["home"])}
    command = [*COURSE_COMMAND, "traces", "--no-browser"]
    # A shell's background job ignores SIGINT, and the server would inherit that and never stop.
    restore_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True, preexec_fn=restore_sigint
    ) as server:
        try:
            url, experiment = re.search(
                r"(http://127.0.0.1:\d+)/#/experiments/(\d+)", server.stdout.readline()
            ).groups()
            locations = [{"type": "MLFLOW_EXPERIMENT", "mlflow_experiment": {"experiment_id": experiment}}]
            search_result = client.post(
                f"{url}/ajax-api/3.0/mlflow/traces/search", json={"locations": locations}
            ).json()
        finally:
            server.send_signal(signal.SIGINT)
    assert len(search_result["traces"]) == len(tracing_result["types"]) and not list(tmp_path.iterdir())
