from concurrent.futures import ThreadPoolExecutor
from html import unescape

from course_utils import check, progress, quiz
from course_utils.exercises import LESSON_FILES, list_exercise_ids, load_lesson
from course_utils.exercises.progress import load_completed_ids, mark_completed

from .helpers import run_cli


def get_ratings(run):
    return {step.result["name"]: step.result["rating"] for step in run.steps if isinstance(step.result, dict)}


def test_pass_persists_across_processes_and_later_failures(home):
    check("00.1", lambda run: {})
    assert "[x]" not in repr(progress())
    check("00.1", get_ratings)
    check("00.1", lambda run: {})
    output = run_cli("progress").stdout
    assert "[x] 00.1  [ ] 00.2  [ ] quiz" in output and "\n1 of " in output


def test_quiz_explains_each_choice_and_completes_when_all_are_correct(home):
    widget = quiz("00")
    for question, choice, feedback in zip(
        load_lesson("00").quiz, widget.children[1::3], widget.children[2::3], strict=True
    ):
        for option in sorted(question.options, key=lambda option: option.is_correct):
            assert "[x] quiz" not in repr(progress())
            choice.value = option.text
            assert ("Right." in feedback.value) == option.is_correct and option.explanation in unescape(feedback.value)
    assert repr(progress()).count("[x] quiz") == 1


def test_concurrent_writes_store_every_id(home):
    exercise_ids = [item_id for lesson_id in LESSON_FILES for item_id in list_exercise_ids(lesson_id)]
    with ThreadPoolExecutor(len(exercise_ids)) as pool:
        list(pool.map(mark_completed, exercise_ids))
    assert load_completed_ids() == set(exercise_ids)


def test_progress_reads_existing_marker_files(home):
    (home / "progress").mkdir(parents=True)
    for item_id in ("02.3", "02.quiz1", "02.quiz2", "02.quiz3"):
        (home / "progress" / f"{item_id}.done").touch()
    assert "[ ] 02.2  [x] 02.3  [x] quiz" in repr(progress())


def test_solution_notebooks_store_no_progress(home, tmp_path, monkeypatch):
    (tmp_path / "solutions").mkdir()
    monkeypatch.chdir(tmp_path / "solutions")
    assert "Passed" in repr(check("00.1", get_ratings))
    assert not load_completed_ids()
