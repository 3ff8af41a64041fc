"""Times each lesson on recordings, in order, against a kernel that only imports the same libraries."""

import ast
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from course_utils.paths import CHECKOUT_DIRECTORY

from .timing import create_cold_environment

REPORT_MODULES_SOURCE = """import psutil, sys
print(([name for name in sys.modules if not name.startswith("course_utils")], psutil.Process().memory_info().rss))"""
IMPORT_MODULES_SOURCE = """import contextlib, importlib, course_utils  # course_utils disables the libraries' telemetry
for name in {}:
    with contextlib.suppress(Exception):
        importlib.import_module(name)"""


def time_lessons() -> None:
    print(f"{'Lesson':<28}{'cold':>8}{'warm':>8}{'imports':>9}{'limit':>9}{'memory':>9}")
    with create_cold_environment() as environment:
        for path in sorted(CHECKOUT_DIRECTORY.glob("notebooks/*.ipynb")):
            cold_seconds, _ = _time_cells(path.parent, environment, _read_code_cells(path))
            warm_seconds, report = _time_cells(
                path.parent, environment, [*_read_code_cells(path), REPORT_MODULES_SOURCE]
            )
            modules, memory_bytes = ast.literal_eval(report)
            import_seconds, _ = _time_cells(path.parent, environment, [IMPORT_MODULES_SOURCE.format(modules)])
            max_seconds = 1.5 * import_seconds + 2
            columns = f"{cold_seconds:7.1f}s{warm_seconds:7.1f}s{import_seconds:8.1f}s{max_seconds:8.1f}s"
            warning = "  too slow" if warm_seconds > max_seconds else ""
            print(f"{path.stem:<28}{columns}{memory_bytes / 1e6:6.0f} MB{warning}", flush=True)


def _read_code_cells(path: Path) -> list[str]:
    return [cell.source for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def _time_cells(directory: Path, environment: dict[str, str], sources: list[str]) -> tuple[float, str]:
    """The seconds from starting a kernel to the end of the last cell, and what that cell printed."""
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    client = NotebookClient(notebook, shutdown_kernel="immediate")
    start_time = time.perf_counter()
    client.execute(cwd=directory, env=environment)
    return time.perf_counter() - start_time, "".join(output.get("text", "") for output in notebook.cells[-1].outputs)
