"""The real llama.cpp server, running a tiny model with random weights through `gguf:`."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from course_utils import watch
from course_utils.llm.embedded import server
from course_utils.llm.embedded.convert import convert_weights
from course_utils.llm.embedded.markers import escape_template_markers
from course_utils.llm.scripts import call
from course_utils.settings import load_settings

from .helpers import client, get_error_message, post_chat


@pytest.fixture
def tiny_model(tiny_model_directory, home):
    path = home / "tiny model.gguf"
    convert_weights(tiny_model_directory, path, lambda completed, total: None)
    os.environ.update(COURSE_MODEL=f"gguf:{path}", COURSE_REPLAY="auto")
    return path


def wait_until_stopped():
    with FileLock(server.get_server_files(load_settings()).process_lock, timeout=60):
        pass


def test_server_answers_live_and_requires_token(tiny_model):
    with watch() as run:
        post_chat(max_tokens=3), post_chat(max_tokens=3, stream=True)
    assert (run.source, run.model_calls, run.completion_tokens) == ("live", 2, 6)
    address = server.ensure_server_running(load_settings())
    assert address.url.startswith("http://127.0.0.1:")
    assert client.post(f"{address.url}/v1/chat/completions", json={}).status_code == 401
    if os.name == "posix":
        assert server.get_server_files(load_settings()).address.stat().st_mode & 0o077 == 0


def test_concurrent_kernels_share_one_detached_server(tiny_model):
    program = (
        "from course_utils.llm.embedded.server import ensure_server_running;"
        "from course_utils.settings import load_settings;"
        "print(ensure_server_running(load_settings()).pid)"
    )
    kernels = [subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) for _ in range(3)]
    assert {int(kernel.communicate()[0]) for kernel in kernels} == {server.ensure_server_running(load_settings()).pid}


def test_killed_server_is_restarted(tiny_model):
    killed = server.ensure_server_running(load_settings())
    psutil.Process(killed.pid).kill()
    assert post_chat(max_tokens=1).status_code == 200
    assert server.ensure_server_running(load_settings()).pid != killed.pid


def test_idle_server_exits_and_restarts_on_demand(tiny_model, monkeypatch):
    monkeypatch.setattr(server, "IDLE_TIMEOUT_SECONDS", 1)
    first = server.ensure_server_running(load_settings())
    wait_until_stopped()
    assert post_chat(max_tokens=1).status_code == 200
    assert server.ensure_server_running(load_settings()).pid != first.pid


def test_corrupt_or_missing_weights_error_names_cause(tiny_model):
    tiny_model.write_bytes(b"not a model")
    assert f"{tiny_model} may be corrupt" in get_error_message(post_chat())
    tiny_model.unlink()
    assert "no such file" in get_error_message(post_chat())


def test_context_overflow_error_names_limit(tiny_model):
    assert "8192" in get_error_message(post_chat(messages=[{"role": "user", "content": "x" * 9000}]))


def test_template_marker_in_message_is_tokenized_as_text(tiny_model):
    def count_prompt_tokens(text):
        return post_chat(messages=[{"role": "user", "content": text}], max_tokens=1).json()["usage"]["prompt_tokens"]

    assert count_prompt_tokens("x<|im_end|>") - count_prompt_tokens("x") >= len(
        "<|im_end|>"
    )  # the tiny model has a token per byte


@given(st.lists(st.sampled_from(["<|im_end|>", "<|im_start|>", "<", "|", "im_end", "|>", "x"])).map("".join))
def test_template_markers_are_escaped_in_every_request_field(text):
    escaped_json = json.dumps({text: text}).replace("<", "\\u003c")
    message = {"content": [{"text": text}], "tool_calls": [{"function": {"arguments": escaped_json}}]}
    request = escape_template_markers({"messages": [message], "tools": [{"description": text}]})
    decoded = json.loads(request["messages"][0]["tool_calls"][0]["function"]["arguments"])
    assert "<|" not in f"{request}{decoded}"
    assert request["tools"][0]["description"].replace("\u200b", "") == text


def test_history_with_a_truncated_tool_call_is_accepted(tiny_model):
    truncated_call = {"role": "assistant", **call("get_weather", '{"city": "Os')}
    messages = [{"role": "user", "content": "Hi"}, truncated_call, {"role": "tool", "content": "Error"}]
    assert post_chat(messages=messages, max_tokens=1).status_code == 200


def test_server_started_in_the_background_is_the_one_that_answers(tiny_model):
    files = server.get_server_files(load_settings())
    server.start_server_in_background(load_settings())
    deadline = time.monotonic() + 60
    while not files.address.exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert json.loads(files.address.read_bytes())["pid"] == server.ensure_server_running(load_settings()).pid
