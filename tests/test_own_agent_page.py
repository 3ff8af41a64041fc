"""Runs the code blocks of docs/your-own-agent.md, from the installed wheel in an empty directory."""

import json
import re
import shlex
import subprocess

import pytest

from course_utils.frameworks.registry import FRAMEWORKS
from course_utils.paths import CHECKOUT_DIRECTORY

from .conftest import select_server
from .helpers import Handler, create_completion, format_final_answer, format_tool_call, serve_handler

pytestmark = pytest.mark.installed

PAGE = (CHECKOUT_DIRECTORY / "docs" / "your-own-agent.md").read_text(encoding="utf-8")
# For each message of the page's tasks: the correct calls, then the answer.
TURNS = {
    "How many M8 bolts are left?": [("get_stock", {"sku": "M8"}), "There are 140."],
    "Which SKUs have fewer than 50 bolts in stock?": [("list_low_stock", {"threshold": 50}), "M6 and M10."],
    "Order 200 M6 bolts.": [("place_order", {"sku": "M6", "quantity": 200}), "The order is PO-7001."],
    "If fewer than 50 M10 bolts are left, order 100.": [
        ("get_stock", {"sku": "M10"}),
        ("place_order", {"sku": "M10", "quantity": 100}),
        "The order is PO-7001.",
    ],
    "If fewer than 50 M8 bolts are left, order 100.": [("get_stock", {"sku": "M8"}), "No order is needed."],
    "How many M10 bolts do we have?": [("get_stock", {"sku": "M10"}), "There are 35."],
    "Order 60 more of them.": [("place_order", {"sku": "M10", "quantity": 60}), "The order is PO-7001."],
}


class InventoryModel(Handler):
    """A stand-in that plays the page's tasks correctly, in the format of the framework that sent the request."""

    def do_POST(self):
        request = json.loads(self.read())
        tools = {tool["function"]["name"]: tool["function"] for tool in request.get("tools") or []}
        framework = "langchain" if tools else "smolagents-code"
        if "final_answer" in tools:
            framework = "beeai" if "response" in tools["final_answer"]["parameters"]["properties"] else "smolagents"
        history = json.dumps(request["messages"])
        question = max(TURNS, key=history.rfind)
        reply_count = history.rpartition(question)[2].count('"role": "assistant"')
        match TURNS[question][min(reply_count, len(TURNS[question]) - 1)]:
            case (tool, arguments):
                reply = format_tool_call(framework, tool, **arguments)
            case answer:
                reply = format_final_answer(framework, answer)
        self.send_completion(create_completion(reply), request)


@pytest.fixture
def run_command(installed_course, tmp_path, home, monkeypatch):
    """Write the page's files. Return a function that runs the page's one command that starts with `prefix`."""
    monkeypatch.chdir(tmp_path)
    for source, name in re.findall(r"```python\n(# (\S+\.py)\n.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).write_text(source, encoding="utf-8")
    commands = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).splitlines()

    def run_page_command(prefix, *extra_arguments):
        ((program, *arguments),) = [shlex.split(command) for command in commands if command.startswith(prefix)]
        command = [installed_course.with_name(program), *arguments, *extra_arguments]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True)

    return run_page_command


@pytest.fixture
def inventory_model(monkeypatch):
    with serve_handler(InventoryModel) as server:
        select_server(server, monkeypatch)
        yield server


def test_ask_answers_first_task(run_command, inventory_model):
    process = run_command("course ask")
    assert process.returncode == 0
    assert "get_stock(" in process.stdout and "140" in process.stdout


def test_comparison_passes_every_task_in_every_framework(run_command, inventory_model, tmp_path):
    rows = json.loads(run_command("course compare", "--json").stdout)
    assert {row["framework"]: (row["passed"], row["tasks"]) for row in rows} == dict.fromkeys(FRAMEWORKS, (6, 6))
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(framework.title in report for framework in FRAMEWORKS.values())


def test_regression_test_records_then_replays_without_model(run_command, tmp_path, monkeypatch):
    with serve_handler(InventoryModel) as server:
        select_server(server, monkeypatch)
        assert run_command("pytest").returncode == 0
    assert (tmp_path / "stock.json").is_file()
    assert run_command("pytest").returncode == 0

    scenario_path = tmp_path / "inventory.py"
    scenario_path.write_text(scenario_path.read_text().replace('"M8": 140', '"M8": 99'))
    process = run_command("pytest")
    assert process.returncode == 1 and "CassetteError" in process.stdout


def test_new_writes_project_that_passes_its_tests(run_command, installed_course, tmp_path):
    assert run_command("course new").returncode == 0
    project_directory = tmp_path / "inventory-service"
    assert {".env.example", ".gitignore", ".python-version"} <= {path.name for path in project_directory.iterdir()}
    subprocess.run([installed_course.with_name("pytest"), "-q"], cwd=project_directory, check=True)
