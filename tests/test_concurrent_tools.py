"""The lessons' tools with side effects, under parallel calls. The tests run the lessons' own cells."""

import nbformat
import pytest
from nbclient import NotebookClient

from course_utils.paths import CHECKOUT_DIRECTORY

pytestmark = pytest.mark.usefixtures("home")


def read_code_cells(lesson):
    """The lesson's code before its exercises."""
    (path,) = (CHECKOUT_DIRECTORY / "notebooks").glob(f"{lesson}_*.ipynb")
    cells = nbformat.read(path, as_version=4).cells
    end_index = next(index for index, cell in enumerate(cells) if "## Exercises" in cell.source)
    return [cell.source for cell in cells[:end_index] if cell.cell_type == "code"]


def execute_cells(sources):
    """Run `sources` in a new kernel, and return each cell's output as text."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(notebook, coalesce_streams=True).execute(cwd=CHECKOUT_DIRECTORY / "notebooks")
    return [
        "".join(output.get("text") or output.data["text/plain"] for output in cell.outputs) for cell in notebook.cells
    ]


def test_lesson_13_limit_holds_under_parallel_claims():
    *_, draft_total, total, total_of_separate_tools = execute_cells(
        [
            *read_code_cells("13"),
            "file_parallel_claims(draft_expense_tool('4417'))",
            "WRITE_SECONDS = 0.02\nfile_parallel_claims(expense_tool('4417'))",
            "from concurrent.futures import ThreadPoolExecutor\n"
            "ledger.clear()\n"
            "with ThreadPoolExecutor(3) as pool:\n"
            "    for _ in range(3):\n"
            "        pool.submit(expense_tool('4417'), '4417', 450.0, 'a yacht')\n"
            "sum(amount for _, amount, _ in ledger)",
        ]
    )
    assert (draft_total, total, total_of_separate_tools) == ("1350.0", "450.0", "450.0")


def test_lesson_11_router_restarts_once_under_parallel_calls():
    *_, cached_count, safe_count, retried_count = execute_cells(
        [
            *read_code_cells("11"),
            "len(await update_concurrently(CachedUpdateRouter()))",
            "len(await update_concurrently(SafeUpdateRouter()))",
            "len(await run_until_it_works(SafeUpdateRouter()))",
        ]
    )
    assert (cached_count, safe_count, retried_count) == ("3", "1", "1")


@pytest.mark.parametrize("lesson", ["11", "13"])
def test_cells_repeat_their_output_immediately_and_after_run_all(lesson):
    sources = read_code_cells(lesson)
    outputs = execute_cells([source for source in sources for _ in range(2)] + sources[::-1])
    output_count = 2 * len(sources)
    assert outputs[0:output_count:2] == outputs[1:output_count:2] == outputs[output_count:][::-1]
