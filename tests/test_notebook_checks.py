"""pytest fails on a faulty notebook cell, and CELL_BUDGET limits the model calls of each cell."""

import re
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook, new_output

from course_utils.paths import CHECKOUT_DIRECTORY
from course_utils.runs.registry import CELL_BUDGET

NOTEBOOKS = sorted([*CHECKOUT_DIRECTORY.glob("notebooks/*.ipynb"), *CHECKOUT_DIRECTORY.glob("solutions/*.ipynb")])
BUTTON_SOURCE = "import ipywidgets\nbutton, out = ipywidgets.Button(), ipywidgets.Output()\n"
FAULTY_CELLS = {
    "exception": "1 / 0",
    "unknown magic": "%no_such_magic",
    "changed output": "print('new')",
    "callback": BUTTON_SOURCE + "button.on_click(lambda _: 1 / 0)\nbutton.click()",
    "captured callback": BUTTON_SOURCE + "button.on_click(out.capture()(lambda _: 1 / 0))\nbutton.click()",
    "thread": "import threading\nthread = threading.Thread(target=lambda: 1 / 0)\nthread.start()\nthread.join()",
    # Raises only the audit event of a DNS lookup, and suppresses the OSError as libraries do.
    "network": "import sys\ntry:\n    sys.audit('socket.getaddrinfo', 'example.invalid')\nexcept OSError:\n    pass",
}


def test_pytest_fails_each_faulty_cell(tmp_path):
    sources = ["print('old')", *FAULTY_CELLS.values(), "is_valid = True"]
    cells = [new_code_cell(source, execution_count=number) for number, source in enumerate(sources, start=1)]
    for cell in cells:
        cell.outputs = [new_output("stream", text="old\n")] if cell.source.startswith("print") else []
    nbformat.write(new_notebook(cells=cells), tmp_path / "faulty.ipynb")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-c",
        CHECKOUT_DIRECTORY / "pyproject.toml",
        "-v",
        "--numprocesses=0",
        "-p",
        "no:cacheprovider",
        tmp_path,
    ]
    process = subprocess.run(command, capture_output=True, text=True)
    outcomes = re.findall(r"Cell \d+ (PASSED|FAILED)", process.stdout)
    assert process.returncode == 1
    assert outcomes == ["PASSED", *["FAILED"] * len(FAULTY_CELLS), "PASSED"], process.stdout


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_saved_outputs_are_complete_and_have_no_errors_or_local_paths(path):
    """nbval compares nothing for a cell that was saved without being executed, or that has a skip marker."""
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    outputs = [output for cell in cells for output in cell.outputs]
    assert notebook.metadata.kernelspec.name == "python3"
    assert all(cell.execution_count for cell in cells)
    assert not re.search("nbval[-_]|raises-exception", str(cells), re.IGNORECASE)
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    assert not re.search(r"127\.0\.0\.1|site-packages|Live replies", str(outputs))


def test_cell_budget_limits_agents_outside_watch(provider):
    tool_call = {"id": "1", "type": "function", "function": {"name": "get_weather", "arguments": '{"city": "Oslo"}'}}
    provider.reply[1]["choices"][0]["message"]["tool_calls"] = [tool_call]
    setup_source = """
from langchain.agents import create_agent
from langchain_nvidia_ai_endpoints import ChatNVIDIA
from course_utils import endpoint
from course_utils.tools.weather import get_weather
llm = endpoint()
agent = create_agent(ChatNVIDIA(base_url=llm.base_url, api_key=llm.api_key, model=llm.model), [get_weather])
"""
    run_source = "try:\n    agent.invoke({'messages': ['Go']})\nexcept Exception as error:\n    print(error)"
    notebook = new_notebook(cells=[new_code_cell(source) for source in (setup_source, run_source, run_source)])
    NotebookClient(notebook).execute()
    assert len(provider.requests) == 2 * CELL_BUDGET
    assert all(f"budget of {CELL_BUDGET} model calls" in cell.outputs[0].text for cell in notebook.cells[1:])


@pytest.mark.parametrize(
    "path", [path for path in NOTEBOOKS if path.parent.name == "notebooks"], ids=lambda path: path.stem
)
def test_lesson_starts_with_kernel_help_and_installs_no_package(path):
    first_cell, *cells = nbformat.read(path, as_version=4).cells
    assert "No module named" in first_cell.source and "uv run course" in first_cell.source
    sources = "\n".join(cell.source for cell in cells)
    assert not re.search(r"^\s*(%|!(?!\[))|pip install", sources, re.MULTILINE)
