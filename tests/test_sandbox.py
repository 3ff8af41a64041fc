"""The sandbox for model-written code, alone and under a real CodeAgent."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import namedtuple
from contextvars import ContextVar
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path
from uuid import UUID

import nbformat
import numpy as np
import pandas as pd
import psutil
import pytest
from jupyter_client.manager import start_new_kernel
from pydantic import BaseModel, SecretStr
from smolagents import CodeAgent, LocalPythonExecutor, LogLevel, OpenAIServerModel
from smolagents.local_python_executor import InterpreterError

from course_utils import SandboxExecutor, ask, endpoint, watch
from course_utils.frameworks.runner import run_agent
from course_utils.frameworks.smolagents_code import sandbox, sandbox_values
from course_utils.paths import CHECKOUT_DIRECTORY
from course_utils.scenarios import SCENARIOS, scenario_named

SECRET = "made-up-secret-7391"
FORMAT_STRING_LEAK = "import random; print('{0._os.environ[DEMO_SECRET]}'.format(random))"
NONTERMINATING_CODE = ["while True: pass", "import time; time.sleep(60)", "while True: print('x' * 1000)"]


class OutOfStockError(ValueError):
    pass


class Size(Enum):
    LARGE = "large"


@dataclass(frozen=True)
class Shop:
    name: str
    opened: date
    _token: str = SECRET

    def get_token(self):
        return self._token


class Order(BaseModel):
    shops: list[Shop]
    password: SecretStr


SHOP = Shop("Quill", date(2020, 1, 2))
Point = namedtuple("Point", "x y")


def order_coffee():
    raise OutOfStockError("No beans.")


TOOLS = {
    "final_answer": lambda answer: answer,
    "negate": lambda number: -number,
    "order_coffee": order_coffee,
    "get_missing_key": lambda: {}["size"],
}


def create_executor(tools=None, **options):
    executor = SandboxExecutor(**options)
    executor.send_tools(TOOLS | (tools or {}))
    return executor


def format_action(code):
    return f"Thought: next.\n<code>\n{code}\n</code>"


def create_agent(executor=None, **options):
    llm = endpoint()
    model = OpenAIServerModel(llm.model, api_base=llm.base_url, api_key=llm.api_key)
    return CodeAgent([], model, executor=executor or SandboxExecutor(), verbosity_level=LogLevel.OFF, **options)


def list_workers(process_id=None):
    return [child for child in psutil.Process(process_id).children() if child.name().startswith("monty")]


@pytest.fixture(autouse=True)
def assert_no_worker_remains():
    yield
    assert list_workers() == []


def get_observation(executor, code):
    """What CodeAgent shows the model after a step."""
    try:
        result = executor(code)
    except InterpreterError as error:
        return str(executor.state.get("_print_outputs", "")), str(error)
    return result.logs, str(result.output), result.is_final_answer


@pytest.mark.parametrize(
    "code",
    [
        "",
        "print({'a': 1.0, 'b': \"it's\", 'c': None}, (1,), 'é')",
        "total = 1",
        "total = 1\ntotal += 2",
        "first, second = 1, 2",
        "for number in [1, 2]:\n    result = negate(number)\n    print(result)",
        "if False:\n    1\nelse:\n    2",
        "def get_total():\n    return total\ntotal = 2\nget_total()",
        "sqrt(4)",
        "max([1, 2], key=lambda number: negate(number)), min(1, 2, key=negate), max([], key=negate, default=3)",
        "sorted([1, 3, 2], key=negate), sorted('ab', key=len, reverse=True)",
        "list(map(negate, [1])), list(filter(negate, [0, 1])), list(filter(None, [0, 1]))",
        "next(number for number in [1, 2] if number > 1), next((number for number in []), None)",
        "print('a' * 30_000)\nprint('b' * 200_000)\nprint('c' * 10_000)",
        "print(1)\nfinal_answer(answer=[2])\nprint(3)",
        "try:\n    final_answer(1)\nexcept Exception:\n    print(2)",
        "print(1)\nfor _ in [1]:\n    order_coffee()",
        "try:\n    order_coffee()\nexcept ValueError as error:\n    print(error)",
        "get_missing_key()",
        "negate()",
        "undefined",
        "undefined()",
        "negate = 1",
        "{'name': 'Quill'}['rating']",
        "[{'name': 'Quill'}]['name']",
        "1 / 0",
        "total = (",
    ],
)
def test_observation_matches_smolagents_interpreter(code):
    interpreter = LocalPythonExecutor([])
    interpreter.send_tools(TOOLS)
    assert get_observation(create_executor(), code) == get_observation(interpreter, code)


@pytest.mark.parametrize("lean", [False, True])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_recorded_scenario_replays_in_sandbox(scenario, lean):
    run = ask(scenario, framework="smolagents-code", lean=lean)
    assert (run.status, run.source) == ("answered", "recorded"), run.error


@pytest.mark.parametrize(
    ("code", "error_type"),
    [
        (FORMAT_STRING_LEAK, "AttributeError"),
        ("import os; print(os.environ)", "RuntimeError"),
        ("import os; print(os.getenv('DEMO_SECRET'))", "RuntimeError"),
        ("print(open(path).read())", "PermissionError"),
        ("open(path, 'w').write('changed')", "PermissionError"),
        ("import pathlib; pathlib.Path(path).unlink()", "PermissionError"),
        ("import socket", "ModuleNotFoundError"),
        ("import subprocess", "ModuleNotFoundError"),
        ("print(negate.__globals__)", "AttributeError"),
    ],
)
def test_code_cannot_reach_host(code, error_type, monkeypatch, tmp_path):
    monkeypatch.setenv("DEMO_SECRET", SECRET)
    path = tmp_path / "secret.txt"
    path.write_text(SECRET)
    executor = create_executor()
    executor.send_variables({"path": str(path)})
    logs, error = get_observation(executor, code)
    assert error_type in error and SECRET not in logs + error and path.read_text() == SECRET


def test_ask_keeps_environment_out_of_requests(monkeypatch):
    monkeypatch.setenv("DEMO_SECRET", SECRET)
    script = [format_action(FORMAT_STRING_LEAK), format_action("final_answer('Done.')")]
    run = ask("coffee", framework="smolagents-code", script=script)
    request = str(run.exchanges[1].request)
    assert run.answer == "Done." and "AttributeError" in request and SECRET not in request


def test_every_code_agent_in_notebooks_has_sandbox():
    paths = [*CHECKOUT_DIRECTORY.glob("notebooks/*.ipynb"), *CHECKOUT_DIRECTORY.glob("solutions/*.ipynb")]
    sources = [cell.source for path in paths for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    sources = [source for source in sources if "CodeAgent(" in source]
    assert sources and all(source.count("CodeAgent(") == source.count("=SandboxExecutor(") for source in sources)


@pytest.mark.parametrize("code", [*NONTERMINATING_CODE, "while True:\n    try: time.sleep(1)\n    except: pass"])
def test_timeout_ends_step_and_restores_variables(code):
    executor = create_executor()
    executor("import time; total = 1")
    executor.timeout_seconds = 0.5
    with pytest.raises(InterpreterError, match=r"0\.5 seconds"):
        executor(f"total = 2\n{code}")
    assert len(executor.state["_print_outputs"]) < executor.max_print_length + 100
    executor.timeout_seconds = 30
    assert executor("total").output == 1


@pytest.mark.parametrize("code", ["'x' * 10**10", "items = []\nwhile True: items.append('x' * 1000 + str(len(items)))"])
def test_memory_limit_ends_step_and_restores_variables(code):
    executor = create_executor(max_memory_bytes=20_000_000)
    executor("total = 1")
    with pytest.raises(InterpreterError, match="20000000 bytes"):
        executor(code)
    assert executor("total").output == 1


def test_shared_references_cannot_expand_in_host():
    executor = create_executor()
    assert (
        str(sandbox_values.MAX_EXPORT_BYTES) in executor("tree = [1]\nfor _ in range(99): tree = [tree, tree]").output
    )
    with pytest.raises(InterpreterError, match="OverflowError"):
        executor("final_answer(tree)")


def test_endless_tool_calls_end_step():
    with pytest.raises(InterpreterError, match="1000"):
        create_executor()("while True: negate(1)")


def test_slow_tool_does_not_count_against_timeout():
    executor = create_executor({"wait": lambda: time.sleep(1.2)}, timeout_seconds=1)
    assert executor("wait(); wait(); 'done'").output == "done"


@pytest.mark.parametrize("name", ["timeout_seconds", "max_memory_bytes", "max_print_length"])
@pytest.mark.parametrize("value", [0, -1, float("inf"), float("nan")])
def test_invalid_limit_is_rejected(name, value):
    with pytest.raises(ValueError, match=name):
        SandboxExecutor(**{name: value})


def test_variables_persist_after_error_and_final_answer():
    executor = create_executor()
    executor.send_variables({"numbers": [1]})
    executor("import dataclasses\n@dataclasses.dataclass\nclass Box:\n    size: int\nalias = negate")
    with pytest.raises(InterpreterError, match="ZeroDivisionError"):
        executor("numbers.append(2)\n1 / 0")
    executor("numbers.append(3)\nfinal_answer('Done.')")
    assert executor("numbers, alias(Box(4).size)").output == ([1, 2, 3], -4)
    with pytest.raises(InterpreterError, match="numbers"):
        create_executor()("numbers")


def test_caught_final_answer_calls_no_more_tools():
    calls = []
    result = create_executor({"pay": calls.append})("try:\n    final_answer(1)\nexcept:\n    pay(2)")
    assert (result.output, result.is_final_answer, calls) == (1, True, [])


def test_tool_runs_on_callers_thread_with_its_context():
    variable = ContextVar("variable")
    variable.set("caller")
    executor = create_executor({"get_context": lambda: (variable.get(), threading.get_ident())})
    assert executor("get_context()").output == ("caller", threading.get_ident())


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"a": [1, 2.5, None, True, b"x", {3}]},) * 2,
        ([date(2020, 1, 2), datetime(2020, 1, 2, tzinfo=UTC), timedelta(days=1), Decimal("1.50")],) * 2,
        (Point(1, 2), (1, 2)),
        (Size.LARGE, "large"),
        (UUID(int=1), str(UUID(int=1))),
        ({SHOP}, [SHOP]),
        ([np.array([1.5]), np.False_, range(2)], [[1.5], False, [0, 1]]),
        (pd.DataFrame({"cups": [2]}), str(pd.DataFrame({"cups": [2]}))),
        (os, str(os)),
        (os.getcwd, str(os.getcwd)),
    ],
)
def test_tool_result_is_copied_as_plain_data(value, expected):
    assert create_executor({"get_value": lambda: value})("get_value()").output == expected


def test_record_exposes_public_fields_only():
    order = Order(shops=[SHOP], password=SECRET)
    executor = create_executor({"get_order": lambda: order, "is_original": lambda shop: shop is SHOP})
    logs = executor("order = get_order(); shop = order.shops[0]; print(order)").logs
    assert "Shop(name='Quill', opened=datetime.date(2020, 1, 2))" in logs and SECRET not in logs
    assert executor("shop.opened.year, is_original(shop), is_original(get_order().shops[0])").output == (
        2020,
        True,
        True,
    )
    for expression in ("._token", ".get_token()", ".__init__.__globals__"):
        for receiver in ("shop", "get_order().shops[0]"):
            with pytest.raises(InterpreterError, match="AttributeError"):
                executor(receiver + expression)
    executor("copy = get_order(); copy.shops.clear(); copy.shops = None")
    assert order.shops == [SHOP]


def test_code_agent_accepts_function_without_args_section():
    def get_shop(name: str) -> Shop:
        """Get a shop."""
        return replace(SHOP, name=name)

    config = replace(scenario_named("coffee").brief, tools=[get_shop])
    run = run_agent(config, "Coffee?", "smolagents-code", script=[format_action("final_answer(get_shop('Fern').name)")])
    assert (run.answer, [step.tool for step in run.steps]) == ("Fern", ["get_shop"]), run.error


def test_managed_agent_is_called_from_sandbox():
    manager = create_agent(managed_agents=[create_agent(name="adder", description="Adds numbers.")])
    actions = ["report = adder(task='Add 20 and 22.')", "final_answer(20 + 22)", "final_answer(report)"]
    with watch(script=map(format_action, actions)):
        assert "42" in manager.run("What is 20 + 22?")


@pytest.mark.parametrize("code", NONTERMINATING_CODE)
def test_run_stop_ends_code_within_one_second(code):
    runs, stop_times = [], []

    def stop_run():
        stop_times.append(time.monotonic())
        runs[0].stop()

    def schedule_stop() -> str:
        """Stop the run soon."""
        threading.Timer(0.2, stop_run).start()
        return "Scheduled."

    config = replace(scenario_named("coffee").brief, tools=[schedule_stop])
    script = [format_action(f"schedule_stop()\n{code}"), format_action("final_answer('Done.')")]
    run = run_agent(config, "Coffee?", "smolagents-code", on_start=runs.append, script=script)
    assert run.status == "stopped" and time.monotonic() - stop_times[0] < 1


@pytest.mark.parametrize("code", NONTERMINATING_CODE)
@pytest.mark.skipif(sys.platform == "win32", reason="os.kill cannot send SIGINT to this process on Windows")
def test_sigint_ends_code_within_one_second(code):
    interrupt_times = []

    def send_sigint():
        interrupt_times.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    executor = create_executor({"schedule_interrupt": threading.Timer(0.2, send_sigint).start})
    with pytest.raises(KeyboardInterrupt):
        executor(f"schedule_interrupt()\n{code}")
    assert time.monotonic() - interrupt_times[0] < 1
    assert executor("1 + 1").output == 2


def test_kernel_interrupt_ends_learners_agent_within_one_second():
    cell = f"""
from smolagents import CodeAgent, LogLevel, OpenAIServerModel
from course_utils import SandboxExecutor, endpoint, watch
llm = endpoint()
model = OpenAIServerModel(llm.model, api_base=llm.base_url, api_key=llm.api_key)
agent = CodeAgent([], model, executor=SandboxExecutor(), verbosity_level=LogLevel.OFF)
try:
    with watch(script=[{format_action("while True: pass")!r}] * 2) as run:
        agent.run("Loop.")
except KeyboardInterrupt:
    outcome = "interrupted", run.model_calls
"""
    manager, client = start_new_kernel()
    try:
        client.execute(cell, user_expressions={"outcome": "outcome"})
        deadline = time.monotonic() + 60
        while not list_workers(manager.provisioner.pid):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        time.sleep(0.3)
        start_time = time.monotonic()
        manager.interrupt_kernel()
        while (reply := client.get_shell_msg(timeout=10))["msg_type"] != "execute_reply":
            pass
        assert time.monotonic() - start_time < 1
        assert reply["content"]["user_expressions"]["outcome"]["data"]["text/plain"] == "('interrupted', 1)"
        assert list_workers(manager.provisioner.pid) == []
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_worker_crash_is_reported_and_next_step_runs():
    executor = create_executor({"kill_worker": lambda: list_workers()[0].kill()})
    executor("total = 1")
    with pytest.raises(InterpreterError):
        executor("kill_worker()\nwhile True: pass")
    assert executor("total").output == 1


def test_copied_module_runs_without_course_or_activated_environment(tmp_path):
    shutil.copytree(Path(sandbox.__file__).parent, tmp_path / "project")
    code = (
        "import sys\n"
        "sys.modules |= {name: None for name in ['course_utils', *sys.modules] if name.startswith('course_utils')}\n"
        "from project.sandbox import SandboxExecutor\n"
        "print(SandboxExecutor()('6 * 7').output)"
    )
    environment = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"} | {"PATH": ""}
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True)
    assert output.strip() == "42"
