"""What every framework's `agent.py` must do, so that a comparison differs only in the framework."""

import json
import shutil
import subprocess
import sys
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

import pytest

from course_utils import ask, endpoint, frameworks, watch
from course_utils._internal.privacy import PRIVACY_DEFAULTS
from course_utils.frameworks.base import AgentConfig
from course_utils.frameworks.registry import FRAMEWORKS, get_adapter
from course_utils.frameworks.runner import run_agent
from course_utils.llm.scripts import call
from course_utils.runs.log import REASONING_FIELDS, text_of
from course_utils.tools.weather import generate_weather

from .helpers import TOOL_CALLING_FRAMEWORKS, format_final_answer, format_tool_call, start_conversation

PROTOCOL_FIELDS = {"model", "messages", "tools", "tool_choice", "stream", "stream_options", "stop"}


@dataclass
class Order:
    reference: str
    due_date: date


class Warehouse:
    stock_count = 140

    def get_stock(self, sku: str) -> dict:
        """Get the stock of an item."""
        return {"sku": sku, "stock_count": self.stock_count}


def add_numbers(numbers: list[int], offset: int = 1000, label: str | None = None):
    """Add numbers."""
    return [label or "unlabelled", sum(numbers) + offset]


def get_delivery_date() -> date:
    """Get the next delivery date."""
    return date(2031, 5, 17)


def get_order(reference: str) -> Order:
    """Get an order."""
    return Order(reference.upper(), date(2032, 6, 18))


def list_skus(prefix: str, limit: int = 2) -> tuple[str, ...]:
    """List items.

    Args:
        prefix: The start of the SKU.
    """
    return tuple(f"{prefix}-{index}" for index in range(limit))


def cancel_order(reference: str) -> None:
    """Cancel an order."""


async def fetch_price(sku: str) -> float:
    """Fetch the price of an item."""
    return 12.75


PLAIN_CALLS = [  # the tool, the model's arguments, and text that the model must receive
    (Warehouse().get_stock, {"sku": "M8"}, "140"),
    (add_numbers, {"numbers": [200, 34]}, "1234"),
    (add_numbers, {"numbers": [200], "offset": 56, "label": None}, "256"),
    (get_delivery_date, {}, "2031"),
    (get_order, {"reference": "ab-7"}, "AB-7"),
    (list_skus, {"prefix": "M"}, "M-1"),
    (cancel_order, {"reference": "ab-7"}, ""),
]


def test_request_options_are_equal_in_every_framework(framework):
    script = [format_tool_call(framework, "get_weather", city="Oslo"), format_final_answer(framework, "Mild.")]
    run = ask("travel", framework=framework, script=script)
    assert run.model_calls == 2
    for exchange in run.exchanges:
        options = {name: value for name, value in exchange.request.items() if value is not None}
        assert options.pop("parallel_tool_calls", True) is True  # the API's default
        assert {name: options[name] for name in options.keys() - PROTOCOL_FIELDS} == {"temperature": 0}


@pytest.mark.parametrize("framework", TOOL_CALLING_FRAMEWORKS)
def test_all_parallel_calls_run_and_reach_the_model(framework):
    cities = ("Oslo", "Lima", "Pune")
    reply = {"tool_calls": [call("get_weather", {"city": city})["tool_calls"][0] for city in cities]}
    run = ask("travel", framework=framework, script=[reply, format_final_answer(framework, "Mild.")])
    assert ([step.result for step in run.steps], run.answer) == ([generate_weather(city) for city in cities], "Mild.")
    history = str(run.exchanges[1].request["messages"][1:])
    assert all(str(generate_weather(city)["temperature_c"]) in history for city in cities)


@pytest.mark.parametrize("field", REASONING_FIELDS)
def test_reasoning_is_not_in_the_answer(framework, field):
    reply = format_final_answer(framework, "Mild.")
    reply = {"content": reply} if isinstance(reply, str) else reply
    assert ask("travel", framework=framework, script=[reply | {field: "Let me think."}]).answer == "Mild."


def test_history_is_kept_between_turns(framework):
    calls = [format_tool_call(framework, "get_weather", city=f"Town {index}") for index in range(24)]
    script = [*calls[:12], format_final_answer(framework, "Mild."), *calls[12:], format_final_answer(framework, "No.")]
    run = ask("travel", ["First question?", "Second question?"], framework=framework, script=script, budget=26)
    history = str(run.exchanges[-1].request["messages"])
    assert run.answer == "No."
    assert all(text in history for text in ("First question?", "Town 0", "Mild.", "Second question?"))


def test_model_can_recover_from_repeated_tool_errors(framework):
    invalid_calls = [format_tool_call(framework, "top_destinations", region=f"Moon {index}") for index in range(4)]
    invalid_calls += [format_tool_call(framework, "top_destinations", place=f"Moon {index}") for index in range(2)]
    valid_call = format_tool_call(framework, "top_destinations", region="Asia")
    run = ask("travel", framework=framework, script=[*invalid_calls, valid_call, format_final_answer(framework, "Go.")])
    assert (run.answer, run.steps[-1].outcome) == ("Go.", "returned"), run.error


# LlamaIndex sends only the exception's message, which cannot be told from a result.
@pytest.mark.parametrize("framework", [name for name in TOOL_CALLING_FRAMEWORKS if name != "llamaindex"])
def test_error_text_on_the_wire_is_read_as_raised(framework):
    def get_stock(sku: str) -> int:
        """Get the stock of an item."""
        return {"M8": 140}[sku]

    calls = [call("get_stock", arguments) for arguments in ({"sku": "M9"}, {"item": "M8"}, {"sku": "M8"})]
    with watch(script=[*calls, format_final_answer(framework, "Done.")]) as run:
        start_conversation(framework, AgentConfig("Help.", (get_stock,)))("How many?")
    assert [step.outcome for step in run.steps] == ["raised", "raised", "relayed"]


@pytest.mark.parametrize("through_runner", [False, True])
def test_plain_functions_are_accepted_as_tools(framework, through_runner):
    calls = list(PLAIN_CALLS)
    if through_runner or not framework.startswith("smolagents"):  # its run_turn is synchronous
        calls.append((fetch_price, {"sku": "M8"}, "12.75"))
    config = AgentConfig("Help.", list(dict.fromkeys(tool for tool, _, _ in calls)))
    script = [format_tool_call(framework, tool.__name__, **arguments) for tool, arguments, _ in calls]
    with watch(script=[*script, format_final_answer(framework, "Done.")]) as run:
        if through_runner:
            assert run_agent(config, "Go.", framework).answer == "Done."
        else:
            assert start_conversation(framework, config)("Go.") == "Done."
    results = [text_of(exchange.request["messages"][-1]) for exchange in run.exchanges[1:]]
    for (tool, _, expected_text), result in zip(calls, results, strict=True):
        assert expected_text in result and "error" not in result.lower(), tool.__name__


def test_agent_without_tools_receives_its_instructions_verbatim(framework):
    instructions = 'Greet {name} and reply as {"text": "{{ greeting }}"}.'
    run = run_agent(AgentConfig(instructions, ()), "Hi", framework, script=[format_final_answer(framework, "Hello.")])
    assert run.answer == "Hello.", run.error
    assert instructions in text_of(run.exchanges[0].request["messages"][0])
    assert run.exchanges[0].request.get("tools") != []  # some providers reject an empty list


def test_agent_imports_no_other_framework_and_prints_nothing(framework):
    adapter = get_adapter(framework)
    script = [adapter.format_tool_call("get_weather", arguments) for arguments in ({"city": "?"}, {"place": "Oslo"})]
    program = f"""
import json, sys
from course_utils import ask
from course_utils.frameworks.registry import FRAMEWORKS, get_adapter
list(map(get_adapter, FRAMEWORKS))
script = {[*script, adapter.format_final_answer("Mild.")]!r}
statuses = [ask("travel", framework={framework!r}, script=replies).status for replies in (script, script[:1])]
print(json.dumps([statuses, list(sys.modules)]))
"""
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert process.stderr == ""
    statuses, modules = json.loads(process.stdout)
    assert statuses == ["answered", "failed"]
    packages = {"langchain_core", "llama_index", "smolagents", "beeai_framework"}
    packages |= {get_adapter(name).traced_module for name in FRAMEWORKS if name != "by-hand"}
    assert len(packages.intersection(modules)) == 1


def test_agents_run_without_the_course_or_its_privacy_defaults(tmp_path):
    """The isolation plugin fails this test if an agent leaves its framework's telemetry on."""
    shutil.copytree(Path(frameworks.__file__).parent, tmp_path / "standalone")
    packages = [entry.package.rpartition(".")[2] for entry in FRAMEWORKS.values()]
    with watch(script=[format_final_answer(name, "Hello.") for name in FRAMEWORKS], budget=len(FRAMEWORKS)):
        program = f"""
import asyncio, importlib, inspect, os, sys
sys.modules["course_utils"] = None  # any import of it raises
for name in {list(PRIVACY_DEFAULTS)}:  # the course's .pth file sets them at startup
    os.environ.pop(name, None)
async def main():
    for package in {packages}:
        module = importlib.import_module(f"standalone.{{package}}.agent")
        answer = module.Conversation("Help.", [], **{asdict(endpoint())}).run_turn("Hi")
        print(await answer if inspect.isawaitable(answer) else answer)
asyncio.run(main())
"""
        command = [sys.executable, "-c", program]
        process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (process.stdout, process.stderr) == ("Hello.\n" * len(FRAMEWORKS), "")


@pytest.mark.parametrize(
    "text", ["Ljubljana is mild.", "I used get_weather: it is mild.", '{"name": "Ljubljana", "temperature_c": 21}']
)
def test_smolagents_takes_plain_text_as_its_final_answer(text):
    run = ask("travel", framework="smolagents", script=[call("get_weather", {"city": "Ljubljana"}), text])
    assert (run.status, run.answer, run.model_calls) == ("answered", text, 2)


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        '{"name": "get_wea',
        '{"name": "get_weather", "arguments": {"city": "Os',
        '{"tool": "get_weather", "city": "Oslo"}',
        'Action:\n{"name": "get_forecast", "arguments": {}}',
        "<tool_call>get_forecast",
        'get_weather(city="Oslo")',
    ],
)
def test_smolagents_rejects_an_empty_reply_or_a_malformed_text_call(text):
    run = ask("travel", framework="smolagents", script=[text, "Mild."])
    assert (run.answer, run.model_calls) == ("Mild.", 2)


def test_smolagents_runs_a_valid_call_written_as_text():
    text = '{"name": "get_weather", "arguments": {"city": "Oslo"}}'
    run = ask("travel", framework="smolagents", script=[text, "Mild."])
    assert ([step.result for step in run.steps], run.answer) == ([generate_weather("Oslo")], "Mild.")
