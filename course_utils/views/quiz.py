"""A lesson's quiz. Each option has an explanation, and a correct choice is stored as progress."""

from functools import partial
from html import escape
from typing import Any

from ipywidgets import HTML, Layout, RadioButtons

from ..exercises import list_question_ids, load_lesson, progress
from ..exercises.exercise import Question
from .practice import render_notice
from .view import View, render_view
from .widget import Widget


class Quiz(Widget):
    def __init__(self, lesson: str) -> None:
        questions = load_lesson(lesson).quiz
        children, lines = [], []
        for number, (question_id, question) in enumerate(zip(list_question_ids(lesson), questions, strict=True), 1):
            texts = [option.text for option in question.options]
            choice, feedback = RadioButtons(options=texts, index=None, layout=Layout(width="auto")), HTML()
            choice.observe(partial(_handle_choice, question_id, question, feedback), "index")
            children += [HTML(f"<b>{number}. {escape(question.text)}</b>"), choice, feedback]
            lines += [f"{number}. {question.text}", *(f"   - {text}" for text in texts)]
        super().__init__(children)
        self.static_view = View("\n".join(lines), render_view("quiz.html", questions=questions))


def _handle_choice(question_id: str, question: Question, feedback: HTML, change: Any) -> None:
    option = question.options[change.new]
    if option.is_correct:
        progress.mark_completed(question_id)
    heading, colour = ("Right", "good") if option.is_correct else ("No", "bad")
    feedback.value = render_notice(heading, option.explanation, colour).html


def quiz(lesson: str) -> Quiz:
    """Show the quiz of `lesson`, such as "00". Selecting an option shows whether it is correct, and why."""
    return Quiz(lesson)
