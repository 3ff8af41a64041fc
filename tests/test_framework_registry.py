"""A framework is its own package and one `FRAMEWORKS` entry. No other module depends on its name."""

import ast
import json
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from course_utils import ask, playground
from course_utils.cli import app
from course_utils.frameworks.registry import FRAMEWORKS, Framework
from course_utils.paths import CHECKOUT_DIRECTORY

from .helpers import create_travel_reply

EXAMPLE_DIRECTORY = Path(__file__).with_name("data") / "frameworks"
FRAMEWORK_NAMES = {*FRAMEWORKS, *(entry.package.rpartition(".")[2] for entry in FRAMEWORKS.values())}


@pytest.fixture
def minimal_framework(provider, home, monkeypatch):
    monkeypatch.setitem(FRAMEWORKS, "minimal", Framework("Minimal loop", "minimal_framework", is_recorded=False))
    monkeypatch.syspath_prepend(EXAMPLE_DIRECTORY)
    monkeypatch.setenv("PYTHONPATH", str(EXAMPLE_DIRECTORY), prepend=os.pathsep)  # for the profile's subprocess
    return "minimal"


def test_ask_runs_registered_framework(minimal_framework, provider):
    provider.reply = lambda request: (200, create_travel_reply(request))
    run = ask("travel", framework=minimal_framework)
    assert (run.title, run.status) == ("Minimal loop", "answered")
    assert [step.tool for step in run.steps] == ["top_destinations", "get_weather"]


def test_compare_includes_and_profiles_registered_framework(minimal_framework, monkeypatch):
    for name in set(FRAMEWORKS) - {minimal_framework}:  # each profile takes seconds
        monkeypatch.delitem(FRAMEWORKS, name)
    result = CliRunner().invoke(app, ["compare", "--scenario", "travel", "--tasks", "1", "--json"])
    assert result.exit_code == 0, f"{result.exception!r}\n{result.stderr}"
    (row,) = json.loads(result.stdout)
    assert (row["framework"], row["model_calls"]) == (minimal_framework, 1)
    assert row["survives"] == {"Garbled call": False, "Unknown tool": False, "Failing tool": False}
    assert row["lines_of_code"] > 0 and "openai" in row["versions"]


def test_playground_offers_registered_framework(minimal_framework):
    widget = playground("travel", ())
    assert widget.frameworks[minimal_framework].description == "Minimal loop"
    widget.frameworks[minimal_framework].value = True
    widget.run_button.click()
    widget.worker.join(60)
    assert [(run.title, run.status) for run in widget.runs] == [("Minimal loop", "answered")]


def list_operands(node):
    """Return the expressions that `node` compares with or uses as keys."""
    match node:
        case ast.Compare(left=left, comparators=comparators):
            return [item for operand in (left, *comparators) for item in getattr(operand, "elts", [operand])]
        case ast.Subscript(slice=key) | ast.MatchValue(value=key):
            return [key]
        case ast.Call(func=ast.Attribute(attr="get" | "pop" | "startswith" | "endswith"), args=[key, *_]):
            return getattr(key, "elts", [key])
    return []


def find_framework_branches(source):
    """Return the line number and the name of each operand that is a framework's name."""
    operands = [operand for node in ast.walk(ast.parse(source)) for operand in list_operands(node)]
    return [(node.lineno, node.value) for node in operands if getattr(node, "value", None) in FRAMEWORK_NAMES]


@pytest.mark.parametrize(
    "source",
    [
        'name == "beeai"',
        '"beeai" != name',
        'name in ("other", "beeai")',
        'prompts["beeai"]',
        'prompts.get("beeai")',
        'name.startswith("beeai")',
        'match name:\n case "other" | "beeai": pass',
    ],
)
def test_branch_on_framework_name_is_detected(source):
    assert [name for _, name in find_framework_branches(source)] == ["beeai"]


@pytest.mark.parametrize("package", ["course_utils", "training", "benchmarks"])
def test_no_module_branches_on_framework_name(package):
    framework_directories = [CHECKOUT_DIRECTORY.joinpath(*entry.package.split(".")) for entry in FRAMEWORKS.values()]
    paths = [path for path in (CHECKOUT_DIRECTORY / package).rglob("*.py") if path.parent not in framework_directories]
    branches = [
        f"{path.relative_to(CHECKOUT_DIRECTORY).as_posix()}:{line_number}: {name}"
        for path in paths
        if path != CHECKOUT_DIRECTORY / "course_utils/frameworks/registry.py"
        for line_number, name in find_framework_branches(path.read_bytes())
    ]
    assert paths and not branches, "\n".join(branches)
