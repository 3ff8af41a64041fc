"""Every framework's protocol against a real Ollama server. Run `course download`, then `pytest -m ollama`.

The server has the embedded model's weights and adapter. The tests do not grade its answers.
"""

import json
import os
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import httpx
import pytest
from openai import OpenAI

from course_utils import ask, endpoint, watch
from course_utils.frameworks.base import AgentConfig
from course_utils.frameworks.runner import run_agent
from course_utils.llm.embedded.model import ADAPTER, require_weights
from course_utils.runs.log import text_of
from course_utils.settings import load_settings
from course_utils.tools.weather import generate_weather, get_weather

from .helpers import TOOL_CALLING_FRAMEWORKS, client
from .isolation import ORIGINAL_ENVIRONMENT

pytestmark = pytest.mark.ollama
MODEL_ID = "course-test"
STARTUP_TIMEOUT_SECONDS = 60
# chat-template.jinja in Go's syntax. Ollama reads the tag of a tool call from its `if .ToolCalls` block.
TEMPLATE_PATH = Path(__file__).with_name("data") / "ollama-template.gotmpl"
QUESTION = "What is the weather in Oslo?"


def create_modelfile():
    with mock.patch.dict(os.environ, ORIGINAL_ENVIRONMENT | {"COURSE_MODEL": "embedded"}, clear=True):
        weights_path = require_weights(load_settings())
    template = TEMPLATE_PATH.read_text(encoding="utf-8")
    return f'FROM "{weights_path}"\nADAPTER "{ADAPTER}"\nTEMPLATE """{template}"""\nPARAMETER num_predict 80\n'


def wait_until_listening(server, url):
    deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            return client.get(url)
        time.sleep(0.2)
    pytest.fail(f"ollama serve did not listen at {url}. Its exit status is {server.returncode}.")


@pytest.fixture(scope="module", autouse=True)
def ollama_server():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        host = f"127.0.0.1:{listener.getsockname()[1]}"
    with TemporaryDirectory() as directory:  # pytest would keep its own directory, with the copy of the weights
        Path(directory, "Modelfile").write_text(create_modelfile(), encoding="utf-8")
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OLLAMA_")}
        environment |= {"HOME": directory, "OLLAMA_MODELS": f"{directory}/models"}
        environment |= {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
        with subprocess.Popen(["ollama", "serve"], env=environment) as server:
            try:
                wait_until_listening(server, f"http://{host}")
                subprocess.run(["ollama", "create", MODEL_ID], cwd=directory, env=environment, check=True)
                settings = {"COURSE_MODEL": f"ollama:{MODEL_ID}", "COURSE_BASE_URL": f"http://{host}/v1"}
                with mock.patch.dict(os.environ, settings, COURSE_REPLAY="off"):
                    yield
            finally:
                server.terminate()


def test_framework_completes_tool_round_trip(framework):
    config = AgentConfig("Use the tool. Answer in one short sentence.", [get_weather], lean=True)
    # Ollama ignores tool_choice=required, so an agent that needs a final_answer call may use a third model call.
    run = run_agent(config, QUESTION, framework, budget=3)
    assert run.status == "answered", run.error
    call_exchange, result_exchange, *_ = run.exchanges
    assert (run.source, run.steps[0].tool, run.steps[0].outcome) == ("live", "get_weather", "returned")
    assert bool(call_exchange.message.get("tool_calls")) == (framework in TOOL_CALLING_FRAMEWORKS)
    assert generate_weather("Oslo")["conditions"] in text_of(result_exchange.request["messages"][-1])
    assert result_exchange.prompt_tokens > call_exchange.prompt_tokens > 0
    assert all(exchange.completion_tokens > 0 for exchange in run.exchanges)


@pytest.mark.parametrize("is_streamed", [False, True])
def test_openai_client_receives_tool_call_and_token_counts(is_streamed):
    parameters = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    function = {"name": "get_weather", "description": "Get a city's weather.", "parameters": parameters}
    request = {"model": MODEL_ID, "messages": [{"role": "user", "content": QUESTION}], "temperature": 0}
    request["tools"] = [{"type": "function", "function": function}]
    with watch() as run:
        completions = OpenAI(base_url=endpoint().base_url, api_key=endpoint().api_key).chat.completions
        if is_streamed:
            messages = [
                choice.delta for chunk in completions.create(**request, stream=True) for choice in chunk.choices
            ]
        else:
            messages = [completions.create(**request).choices[0].message]
    (call,) = [call for message in messages for call in message.tool_calls or []]
    assert (call.function.name, json.loads(call.function.arguments)) == ("get_weather", {"city": "Oslo"})
    assert run.prompt_tokens > 0 and run.completion_tokens > 0


def test_unknown_model_error_names_model_id(monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "ollama:not-installed")
    run = ask("travel", framework="by-hand")
    assert run.status == "failed" and "not-installed" in run.error and "COURSE_MODEL" in run.error
