"""Renders the completion status of exercises and quizzes."""

from ..exercises import LESSON_FILES, list_exercise_ids, list_question_ids, load_lesson
from ..exercises.progress import load_completed_ids
from .table import Table, render_tables
from .view import View, render_view


def progress() -> View:
    """Show your completed exercises and quizzes, by lesson."""
    completed_ids = load_completed_ids()
    rows = {f"{lesson}. {load_lesson(lesson).title}": _get_statuses(lesson, completed_ids) for lesson in LESSON_FILES}
    flags = [is_completed for statuses in rows.values() for is_completed in statuses.values()]
    total = f"{sum(flags)} of {len(flags)} exercises and quizzes done"
    lines = []
    for title, statuses in rows.items():
        checkboxes = [f"[{'x' if is_completed else ' '}] {item_id}" for item_id, is_completed in statuses.items()]
        lines.append("  ".join([title.ljust(max(map(len, rows))), *checkboxes]))
    return View("\n".join([*lines, total]), render_view("progress.html", rows=rows, total=total))


def render_class_progress(ids_by_learner: dict[str, set[str]]) -> View:
    """Render a row per learner, and a column per lesson in which any learner has completed an item."""
    lessons = [
        lesson
        for lesson in LESSON_FILES
        if any(any(_get_statuses(lesson, ids).values()) for ids in ids_by_learner.values())
    ]
    rows = [
        {"Learner": learner} | {lesson: _format_statuses(_get_statuses(lesson, ids)) for lesson in lessons or ["00"]}
        for learner, ids in ids_by_learner.items()
    ]
    legend = "A digit is an exercise that has passed, and q the quiz. A dot is not done."
    return render_tables(Table("Done so far", rows, legend))


def _format_statuses(statuses: dict[str, bool]) -> str:
    return "".join(item_id.rpartition(".")[2][0] if is_completed else "." for item_id, is_completed in statuses.items())


def _get_statuses(lesson: str, completed_ids: set[str]) -> dict[str, bool]:
    """Map each exercise id of `lesson`, and then "quiz", to whether it is completed."""
    exercises = {exercise_id: exercise_id in completed_ids for exercise_id in list_exercise_ids(lesson)}
    return exercises | {"quiz": completed_ids.issuperset(list_question_ids(lesson))}
