"""Loopback servers and helper functions that several test files use."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from course_utils import endpoint
from course_utils.frameworks.registry import FRAMEWORKS, get_adapter
from course_utils.llm.scripts import create_scripted_reply
from course_utils.llm.streaming import split_into_chunks
from course_utils.tools.weather import generate_weather

HELLO_MESSAGES = [{"role": "user", "content": "Hello"}]
COURSE_COMMAND = [sys.executable, "-c", "from course_utils.cli import main; main()"]
RECORDED_FRAMEWORKS = [name for name, entry in FRAMEWORKS.items() if entry.is_recorded]
# A code agent is scripted with source code, and every other agent with a message that has `tool_calls`.
TOOL_CALLING_FRAMEWORKS = [name for name in FRAMEWORKS if isinstance(get_adapter(name).format_tool_call("f", {}), dict)]
client = httpx.Client(trust_env=False, timeout=600)


def post_chat(llm=None, **body):
    llm = llm or endpoint()
    headers = {"Authorization": f"Bearer {llm.api_key}"}
    return client.post(f"{llm.base_url}/chat/completions", headers=headers, json={"messages": HELLO_MESSAGES} | body)


def get_error_message(response):
    return response.json()["error"]["message"]


def run_cli(*arguments, **environment):
    return subprocess.run([*COURSE_COMMAND, *arguments], env=os.environ | environment, capture_output=True, text=True)


def format_tool_call(framework, tool, **arguments):
    return get_adapter(framework).format_tool_call(tool, arguments)


def format_malformed_call(framework, tool):
    return get_adapter(framework).format_tool_call(tool, '{"city": "Os')


def format_final_answer(framework, text):
    return get_adapter(framework).format_final_answer(text)


def start_conversation(framework, config):
    """Return a function from the next question to its answer."""
    adapter = get_adapter(framework)
    return partial(adapter.run_turn, adapter.create_agent(config, endpoint()))


def create_completion(message, finish_reason=None):
    """Return a provider's non-streaming response for one scripted `message`."""
    reply = create_scripted_reply(iter([message])) | {"id": "1", "created": 1, "model": "my-model"}
    reply["choices"][0]["finish_reason"] = finish_reason or reply["choices"][0]["finish_reason"]
    return reply | {"usage": {"prompt_tokens": 7, "completion_tokens": 2, "total_tokens": 9}}


def create_travel_reply(request):
    """Return the next reply of the travel scenario, in the format of the framework that sent `request`."""
    tools = {tool["function"]["name"]: tool["function"] for tool in request.get("tools") or []}
    framework = "langchain" if tools else "smolagents-code"
    if "final_answer" in tools:
        framework = "beeai" if "response" in tools["final_answer"]["parameters"]["properties"] else "smolagents"
    history = str(request["messages"][1:])
    if "car-free" not in history:
        return create_completion(format_tool_call(framework, "top_destinations", region="Europe"))
    if "temperature_c" not in history:
        return create_completion(format_tool_call(framework, "get_weather", city="Ljubljana"))
    return create_completion(
        format_final_answer(framework, f"Go to Ljubljana. It is {generate_weather('Ljubljana')['temperature_c']} C.")
    )


def encode_events(chunks):
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks).encode()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def read(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def send_completion(self, reply, request):
        self.send(
            200, *((encode_events(split_into_chunks(reply)), "text/event-stream") if request.get("stream") else [reply])
        )

    def send(self, status, content, content_type="application/json", **headers):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)


@contextmanager
def serve_handler(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        server.url = f"http://127.0.0.1:{server.server_port}"
        yield server
        server.shutdown()
