"""Finds each lesson's exercises and quiz by file name in `lessons/`."""

import tomllib
from functools import cache
from pathlib import Path

from ..errors import CourseError
from .exercise import Exercise, Lesson

LESSON_FILES = {
    path.stem.removeprefix("lesson_"): path for path in sorted(Path(__file__).parent.glob("lessons/lesson_*.toml"))
}


@cache
def load_lesson(lesson_id: str) -> Lesson:
    if lesson_id not in LESSON_FILES:
        raise CourseError(f"There is no lesson {lesson_id!r}. Choose from: {', '.join(LESSON_FILES)}.")
    content = tomllib.loads(LESSON_FILES[lesson_id].read_text(encoding="utf-8"))
    module = f"{__name__}.lessons.lesson_{lesson_id}"
    exercises = [exercise | {"check": f"{module}:{exercise['check']}"} for exercise in content["exercises"]]
    return Lesson.model_validate(content | {"exercises": exercises})


def list_exercise_ids(lesson_id: str) -> list[str]:
    """The first exercise of lesson 00 is "00.1". Progress files are named by these ids."""
    return [f"{lesson_id}.{index + 1}" for index in range(len(load_lesson(lesson_id).exercises))]


def list_question_ids(lesson_id: str) -> list[str]:
    return [f"{lesson_id}.quiz{index + 1}" for index in range(len(load_lesson(lesson_id).quiz))]


def get_exercise(exercise_id: str) -> Exercise:
    lesson_id = str(exercise_id).partition(".")[0]
    exercises = dict(zip(list_exercise_ids(lesson_id), load_lesson(lesson_id).exercises, strict=True))
    if exercise_id not in exercises:
        raise CourseError(f"There is no exercise {exercise_id!r}. Lesson {lesson_id} has: {', '.join(exercises)}.")
    return exercises[exercise_id]
