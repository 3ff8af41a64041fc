"""Renders check results, hints and solutions."""

from collections import Counter

import nbformat
from IPython.display import Markdown

from ..exercises import get_exercise, progress
from ..paths import MATERIAL_DIRECTORY
from .view import View, render_view

OUTCOME_COLOURS = {"Passed": "good", "Not yet": "bad", "Not attempted yet": "question"}
_hint_counts = Counter[str]()


def check(exercise: str, work: object) -> View:
    """Run the check of `exercise`, such as "00.1", on `work`: your function, tool or agent."""
    result = get_exercise(exercise).run_check(work)
    if result.outcome == "Passed":
        progress.mark_completed(exercise)
    return render_notice(result.outcome, result.detail, OUTCOME_COLOURS[result.outcome])


def hint(exercise: str) -> View:
    """Show the hints of `exercise`, one more on each call."""
    hints = get_exercise(exercise).hints
    _hint_counts[exercise] = hint_count = min(_hint_counts[exercise] + 1, len(hints))
    return render_notice(f"Hint {hint_count} of {len(hints)}", "\n".join(hints[:hint_count]), "model")


def solution(exercise: str) -> Markdown:
    """Show the cells in solutions/ that are tagged with the id `exercise`."""
    get_exercise(exercise)
    (path,) = (MATERIAL_DIRECTORY / "solutions").glob(f"{exercise.partition('.')[0]}_*.ipynb")
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if exercise in cell.metadata.get("tags", [])]
    texts = (f"```python\n{cell.source}\n```" if cell.cell_type == "code" else cell.source for cell in cells)
    return Markdown("\n\n".join(texts))


def render_notice(heading: str, text: str, colour: str) -> View:
    html = render_view("notice.html", heading=heading, lines=text.split("\n"), colour=colour)
    return View(f"{heading}.\n{text}", html)
