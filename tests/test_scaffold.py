"""`course new`. Generated code runs in subprocesses that cannot import the course."""

import json
import os
import re
import socket
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from textwrap import dedent

import pytest
from packaging.requirements import Requirement

from course_utils import endpoint
from course_utils._internal.privacy import PRIVACY_DEFAULTS
from course_utils.errors import CourseError
from course_utils.frameworks.registry import DEFAULT_FRAMEWORK, FRAMEWORKS, get_adapter
from course_utils.paths import CHECKOUT_DIRECTORY
from course_utils.scaffold import data_files, project
from course_utils.scaffold.project import create_project
from course_utils.scenarios import SCENARIOS, scenario_named

from .helpers import COURSE_COMMAND, client, run_cli
from .isolation import ORIGINAL_ENVIRONMENT

# The course's .pth file has already imported it and set the privacy defaults.
REMOVE_COURSE = f"""
import os, sys
sys.modules.update({{name: None for name in [*sys.modules, "course_utils"] if name.startswith("course_utils")}})
for name in {list(PRIVACY_DEFAULTS)}:
    os.environ.pop(name, None)
"""
# One process for both, because importing a framework takes longer than the rest.
TEST_THEN_SERVE = """
import pytest, runpy
if pytest.main(["-q", "--disable-plugin-autoload"]) == 0:
    runpy.run_module("agent_service", run_name="__main__")
"""
GET_STOCK = '''
def get_stock(sku: str) -> int:
    """Get the stock."""
    return STOCK[sku]
'''
SCENARIO_LINE = '\nSCENARIO = Scenario("shop", "Help.", [get_stock])\n'
IMPORT_LINE = "from course_utils import Scenario, Task\n"


@pytest.fixture
def generate(tmp_path, monkeypatch):
    """Write a user's files, of which shop.py is the scenario, and generate `tmp_path / "project"` from them."""
    source_directory = tmp_path / "mes outils"
    source_directory.mkdir()
    monkeypatch.chdir(source_directory)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def generate_project(source, other_files=None, framework=DEFAULT_FRAMEWORK):
        for name, content in {"shop.py": source, **(other_files or {})}.items():
            (source_directory / name).parent.mkdir(parents=True, exist_ok=True)
            (source_directory / name).write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return "\n".join(create_project(tmp_path / "project", framework, "shop.py"))

    original_names = set(sys.modules)
    yield generate_project
    for name in set(sys.modules) - original_names:
        if str(tmp_path) in repr(vars(sys.modules[name]).get("__spec__")):
            del sys.modules[name]


@pytest.fixture
def directory(tmp_path):
    return tmp_path / "project"


def evaluate(directory, expression):
    program = f"{REMOVE_COURSE}\nimport json\nfrom scenario import *\nprint(json.dumps({expression}))"
    return json.loads(subprocess.check_output([sys.executable, "-B", "-c", program], cwd=directory))


def read_files(directory):
    paths = filter(Path.is_file, directory.rglob("*"))
    return {path.relative_to(directory).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def read_dependencies(directory):
    settings = tomllib.loads((directory / "pyproject.toml").read_text())
    return settings["project"]["dependencies"], settings["tool"]["uv"]["constraint-dependencies"]


@contextmanager
def start_service(command, directory, base_url, api_key, model):
    """Yield a function from a question to the response. The settings are in .env, as the README instructs."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    settings = f"MODEL_BASE_URL={base_url}\nMODEL_API_KEY={api_key}\nMODEL_NAME={model}\nSERVICE_PORT={port}\n"
    (directory / ".env").write_text((directory / ".env.example").read_text() + settings)
    environment = {name: value for name, value in os.environ.items() if name not in PRIVACY_DEFAULTS}
    with subprocess.Popen(command, cwd=directory, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            for line in process.stderr:
                log += line
                if "Uvicorn running" in line:
                    break
            assert f"Uvicorn running on http://127.0.0.1:{port}" in log
            url = f"http://127.0.0.1:{port}/sessions"
            url += f"/{client.post(url).json()['session_id']}/turns"
            headers = {"Content-Type": "application/json"}
            yield lambda question: client.post(url, content=json.dumps({"question": question}), headers=headers)
        finally:
            process.terminate()


def test_project_passes_its_tests_and_answers_over_http(framework, directory, request):
    """A recording matches only if the project sends exactly the requests that the course's agent sent."""
    if not FRAMEWORKS[framework].is_recorded:
        request.getfixturevalue("fake_provider")
    create_project(directory, framework, "travel")
    agent_path = CHECKOUT_DIRECTORY.joinpath(*FRAMEWORKS[framework].package.split("."), "agent.py")
    assert (directory / "agent_service" / agent_path.parent.name / "agent.py").read_bytes() == agent_path.read_bytes()
    assert "course_utils" not in str(read_files(directory))
    llm, command = endpoint(), [sys.executable, "-c", REMOVE_COURSE + TEST_THEN_SERVE]
    with start_service(command, directory, llm.base_url, llm.api_key, llm.model) as post_question:
        assert post_question("\ud800").status_code == 422
        assert "Ljubljana" in post_question(scenario_named("travel").lesson_task.question).json()["answer"]


@pytest.mark.installed
@pytest.mark.parametrize("framework", ["langchain", "smolagents-code", "openai-agents"])
def test_project_installs_without_course_and_answers_through_course_serve(framework, directory, fake_provider):
    assert run_cli("new", directory, "--framework", framework).returncode == 0
    environment = {name: value for name, value in ORIGINAL_ENVIRONMENT.items() if name != "UV_PROJECT_ENVIRONMENT"}
    subprocess.run(["uv", "sync", "--quiet"], cwd=directory, env=environment, check=True)
    python = directory / ".venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    program = "import importlib.util; print(importlib.util.find_spec('course_utils'))"
    assert subprocess.check_output([python, "-c", program], cwd=directory, text=True).strip() == "None"
    subprocess.run([python, "-m", "pytest", "-q"], cwd=directory, check=True)
    with subprocess.Popen([*COURSE_COMMAND, "serve"], stdout=subprocess.PIPE) as relay:
        try:
            connection = json.loads(relay.stdout.readline())
            with start_service([python, "-m", "agent_service"], directory, **connection) as post_question:
                assert "Ljubljana" in post_question("Where in Europe should I go?").json()["answer"]
        finally:
            relay.kill()


def test_unreachable_model_gives_502(directory):
    create_project(directory, "by-hand", "support")
    command = [sys.executable, "-m", "agent_service"]
    with socket.socket() as closed_socket:
        closed_socket.bind(("127.0.0.1", 0))
        base_url = f"http://127.0.0.1:{closed_socket.getsockname()[1]}/v1"
        with start_service(command, directory, base_url, "secret-key-123", "my-model") as post_question:
            response = post_question("Hello")
    assert response.status_code == 502
    assert "MODEL_BASE_URL" in response.text and "secret-key-123" not in response.text


def test_missing_setting_is_named_without_key(directory):
    create_project(directory, "by-hand", "travel")
    environment = os.environ | {"MODEL_API_KEY": "secret-key-123", "MODEL_NAME": "my-model"}
    command = [sys.executable, "-m", "agent_service"]
    process = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)
    assert process.returncode == 1
    assert "MODEL_BASE_URL" in process.stderr and "secret" not in process.stderr and "Traceback" not in process.stderr


def test_project_pins_only_its_own_framework(directory):
    create_project(directory, "pydantic-ai", "travel")
    dependencies, constraints = read_dependencies(directory)
    tested_pins = {
        line.partition(" ;")[0] for line in (CHECKOUT_DIRECTORY / "requirements.txt").read_text().splitlines()
    }
    assert {re.sub(r"\[.*]", "", line) for line in dependencies + constraints} <= tested_pins
    names = {Requirement(line).name for line in dependencies + constraints}
    assert {"pydantic-ai-slim", "openai", "starlette"} <= names
    other_requirements = [get_adapter(name).requirements[0] for name in FRAMEWORKS if name != "pydantic-ai"]
    assert not names & {Requirement(line).name for line in other_requirements}


@pytest.mark.parametrize(
    ("name", "argument"),
    list(zip(SCENARIOS, ["1 Elm St", "Europe", "Quillfeather", "202-555-0143"], strict=True)),
)
def test_built_in_scenario_keeps_its_instructions_and_mock_results(directory, name, argument):
    create_project(directory, DEFAULT_FRAMEWORK, name)
    scenario = scenario_named(name)
    actual = evaluate(directory, f"[AGENT_INSTRUCTIONS, AGENT_TOOLS[0]({argument!r})]")
    assert actual == [scenario.instructions, scenario.tools[0](argument)]
    assert not re.search(r"mock_or_live|@mock_tool|generate_task|\.live", str(read_files(directory)))


def test_command_writes_into_empty_working_directory_and_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_cli("new", ".").returncode == 0
    files = read_files(tmp_path)
    assert {".env.example", ".gitignore", ".python-version", "agent_service/langchain/agent.py"} <= files.keys()
    for target in (".", "README.md", "README.md/child"):
        with pytest.raises(CourseError):
            create_project(Path(target), DEFAULT_FRAMEWORK, "support")
    assert read_files(tmp_path) == files


def test_help_does_not_import_scaffold():
    program = "import sys, course_utils.cli; print(*sys.modules)"
    assert "course_utils.scaffold" not in subprocess.check_output([sys.executable, "-c", program], text=True)


@pytest.mark.parametrize(("framework", "scenario"), [("crewai", "travel"), ("adk", "tea"), ("adk", "missing.py")])
def test_unknown_framework_or_scenario_writes_nothing(directory, framework, scenario):
    with pytest.raises(CourseError, match=r"crewai|tea|missing\.py"):
        create_project(directory, framework, scenario)
    assert not directory.exists()


def test_failed_write_removes_created_files_and_directories(tmp_path):
    with pytest.raises(CourseError, match=r"a\.py"):
        project._write_files(tmp_path / "new" / "project", {"src/a.py": b"", "src/a.py/b.py": b""})
    assert list(tmp_path.iterdir()) == []


def test_extraction_keeps_own_code_and_comments_and_drops_tasks(generate, directory):
    source = dedent('''\
        # Copyright Café Ltd
        """The shop."""

        from __future__ import annotations

        import random, math  # two modules
        from functools import partial

        from course_utils import Scenario, Task, reported

        # Counted in May.
        STOCK = {"é": 1}; SKUS = ["M6", "M8"]
        for sku in SKUS:
            STOCK[sku] = 10  # a guess
        QUESTIONS = ["Hello?"]
        QUESTIONS.append("Goodbye?")
        # The tasks.
        TASKS = []
        for sku in SKUS:
            TASKS.append(Task(random.choice(QUESTIONS) + sku))


        @reported
        def get_stock(unit: int, sku: str) -> int:
            """Get the stock."""
            return math.floor(STOCK[sku] / unit)  # whole boxes


        def find_problems(task, run):
            yield "Wrong."


        SCENARIO = Scenario("shop", f"We sell {len(STOCK)} items.", [partial(get_stock, 5)], TASKS, scorers=[find_problems])

        if __name__ == "__main__":
            print(get_stock(1, "M6"))
        ''')  # noqa: E501
    generate(source.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (directory / "scenario.py").read_bytes().decode() == dedent('''\
        # Copyright Café Ltd
        """The shop."""

        from __future__ import annotations

        import math  # two modules
        from functools import partial

        # Counted in May.
        STOCK = {"é": 1}
        SKUS = ["M6", "M8"]
        for sku in SKUS:
            STOCK[sku] = 10  # a guess


        def get_stock(unit: int, sku: str) -> int:
            """Get the stock."""
            return math.floor(STOCK[sku] / unit)  # whole boxes


        AGENT_INSTRUCTIONS = f"We sell {len(STOCK)} items."
        AGENT_TOOLS = [partial(get_stock, 5)]
        ''')


@pytest.mark.parametrize(
    "state",
    [
        "STOCK = {}\ndef fill():\n    STOCK['M8'] = 140\nfill()",
        "STOCK = None\ndef fill():\n    global STOCK\n    STOCK = {'M8': 140}\nfill()",
        "STOCK = {}\ndef fill():\n    STOCK['M8'] = 140\n    return ['M8']\nSKUS = fill()\nTASKS = [Task(SKUS)]",
        "STOCK = {}\nalias = STOCK\nalias['M8'] = 140",
        "STOCK = {}\nalias = STOCK\nalias['M8'] = 140\nTASKS = [Task(list(alias))]",
        "try:\n    import not_installed\nexcept ImportError:\n    STOCK = {'M8': 140}",
        "import logging\nlog = logging.getLogger()\nSTOCK = {'M8': 140 * bool(log)}\nlog.debug(Task('Hi'))",
        "import os\nSTOCK = {'M8': 140 * bool(os)}\nos.environ['FIRST_TASK'] = Task('Hi').question",
        "STOCK = {}\ndef register(function):\n    STOCK['M8'] = 140\n    return function\n"
        "@register\ndef bolt():\n    pass\nTASKS = [Task(bolt.__name__)]",
        "from math import *\nSTOCK = {'M8': floor(140.5)}",
        "from course_utils.runs.reporting import *\nSTEP = Step('a', {})\nSTOCK = reported(abs) and {'M8': 140}",
        "STOCK = {'M8': 140}\nif __name__ == '__main__':\n    STOCK['M8'] = Task('Hi')",
    ],
)
def test_extraction_keeps_statements_that_fill_state(generate, directory, state):
    generate(IMPORT_LINE + state + GET_STOCK + SCENARIO_LINE)
    assert evaluate(directory, "AGENT_TOOLS[0]('M8')") == 140


@pytest.mark.parametrize(
    "definition",
    [
        "import course_utils as cu\nSCENARIO = cu.Scenario('shop', 'Help.', tools=[cu.reported(get_stock)])",
        "SCENARIO = Scenario(\n    'shop',\n    'He'\n    'lp.',\n    [\n        get_stock,  # first\n    ],\n)",
        "def build():\n    return Scenario('shop', 'Help.', [get_stock])\nSCENARIO = build()",
        "CONFIG = dict(instructions='Help.', tools=[get_stock])\nSCENARIO: Scenario = Scenario('shop', **CONFIG)",
        "import dataclasses\nfrom course_utils.scenarios import scenario_named\nBASE = scenario_named('travel')\n"
        "SCENARIO = dataclasses.replace(BASE, instructions='Help.', tools=[get_stock, *BASE.tools])",
    ],
)
def test_extraction_accepts_other_definitions_of_scenario(generate, directory, definition):
    generate(f"{IMPORT_LINE}STOCK = {{'M8': 140}}{GET_STOCK}{definition}")
    assert evaluate(directory, "[AGENT_INSTRUCTIONS, AGENT_TOOLS[0]('M8')]") == ["Help.", 140]


def test_extraction_copies_imported_modules_data_files_and_dependencies(generate, directory):
    source = """
        import warehouse
        from course_utils import Scenario
        from course_utils.tools import travel
        from course_utils.tools.weather import get_weather
        from questions import TASKS
        from supplier import place_order

        shelf = warehouse.Shelf()
        SCENARIO = Scenario("shop", "Help.", [shelf.get_stock, place_order, get_weather, travel.top_destinations], TASKS)
    """  # noqa: E501
    warehouse = '''
        from pathlib import Path
        import yaml
        from course_utils import reported as report

        class Shelf:
            @report
            def get_stock(self, sku: str) -> int:
                """Get the stock."""
                return yaml.safe_load((Path(__file__).parent / "data" / "stock.yaml").read_text())[sku]
    '''
    orders = '''
        # coding: latin-1
        from . import PREFIX

        def place_order(sku: str) -> str:
            """Place an order."""
            from google.protobuf import message
            from .numbering import NUMBER
            return f"{PREFIX}-{NUMBER}-é"
    '''
    other_files = {
        "warehouse.py": warehouse,
        "supplier/__init__.py": "PREFIX = 'PO'\nfrom .place_order import place_order",
        "supplier/place_order.py": dedent(orders).lstrip().encode("latin-1"),
        "supplier/numbering.py": "NUMBER = 7",
        "questions.py": "import pandas\nfrom course_utils import Task\nTASKS = [Task(open('question.txt').read())]",
        "question.txt": "Hello?",
        "data/stock.yaml": "M8: 140",
    }
    assert "data/stock.yaml" in generate(source, other_files)
    results = evaluate(directory, "[tool(text) for tool, text in zip(AGENT_TOOLS, ['M8', 'M8', 'Oslo', 'Asia'])]")
    assert [*results[:2], results[2]["city"], results[3][0]["city"]] == [140, "PO-7-é", "Oslo", "Kanazawa"]
    assert not list(directory.glob("question*"))
    dependencies = set(read_dependencies(directory)[0])
    assert {f"pyyaml=={version('pyyaml')}", f"protobuf=={version('protobuf')}"} <= dependencies
    assert not re.search("pandas|google", str(dependencies))


def test_imports_that_cannot_be_provided_are_named(generate):
    state = (
        "import importlib\nSTOCK = lambda name: importlib.import_module(name)\ndef load():\n    import not_installed"
    )
    messages = generate(IMPORT_LINE + state + GET_STOCK + SCENARIO_LINE)
    assert "not_installed" in messages and "shop.py, line 3" in messages


def test_project_tests_call_no_tool_and_no_setup(generate, directory):
    source = '''
        from functools import partial
        from course_utils import Scenario

        def erase(table: str = "orders", *, suffix: str = "") -> None:
            """Erase a table."""
            open("erased", "w").close()

        SCENARIO = Scenario("shop", "Help.", [partial(erase, suffix="!")], setup=erase)
    '''
    assert "RUN_SETUP" in generate(source, framework="smolagents")
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "-k", "runs_tool or ends_loop"]
    subprocess.run(command, cwd=directory, check=True)
    assert not (directory / "erased").exists()
    with start_service([sys.executable, "-m", "agent_service"], directory, endpoint().base_url, "", "my-model"):
        assert (directory / "erased").exists()


def test_keys_and_oversized_files_are_named_and_not_copied(generate, directory, monkeypatch):
    monkeypatch.setattr(data_files, "MAX_DATA_BYTES", 1000)
    other_files = {
        ".env": "SHOP_API_KEY=correct-horse-battery",
        "credentials.json": "{}",
        "config.ini": "value = correct-horse-battery",
        "large.csv": "0" * 1001,
        "../outside.csv": "0",
    }
    state = f"import os\nSTOCK = [os.getenv('SHOP_API_KEY'), {list(other_files)}]"
    messages = generate(IMPORT_LINE + state + GET_STOCK + SCENARIO_LINE, other_files)
    files = read_files(directory)
    assert all(Path(name).name in messages and Path(name).name not in files for name in other_files)
    assert "correct-horse" not in str(files)
    assert "SHOP_API_KEY=\n" in files[".env.example"]


@pytest.mark.parametrize(
    ("state", "other_files", "expected"),
    [
        ("from course_utils import endpoint\nSTOCK = {'M8': endpoint}", {}, r"get_stock.*endpoint.*shop\.py, line 2"),
        ("STOCK = {}\nfor task in [Task('M8')]:\n    STOCK[task.question] = 1", {}, r"get_stock.*Task"),
        ("from db import STOCK", {"db.py": "from course_utils import ask\nSTOCK = ask"}, r"get_stock.*db\.py, line 1"),
        ("STOCK = open('stock' + '.csv').read()", {"stock.csv": ""}, r"get_stock.*stock\.csv"),
        (f"STOCK = {{}}\nHEADER = 'sk-{'a1' * 12}'", {}, r"shop\.py, line 3"),
        (f"# api_key = '{'a1' * 12}'\nSTOCK = {{}}", {}, r"scenario\.py"),
        ("from scenario import STOCK", {"scenario.py": "STOCK = {}"}, r"scenario\.py"),
        ("STOCK = {}\ndef load():\n    import db", {"db.py": "def ("}, r"db\.py"),
        ("import fastapi\nSTOCK = fastapi", {"fastapi.py": ""}, r"fastapi\.py"),
        ("import sys\nsys.path.append('lib')\nfrom db import STOCK", {"lib/db.py": "STOCK = {}"}, r"db\.py"),
    ],
)
def test_unextractable_scenario_is_rejected_with_cause(generate, directory, state, other_files, expected):
    with pytest.raises(CourseError, match=expected):
        generate(IMPORT_LINE + state + GET_STOCK + SCENARIO_LINE, other_files)
    assert not directory.exists()
