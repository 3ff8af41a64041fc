"""Grades a run of a case: the tool calls and the answer of each turn."""

import json
import re
import sqlite3
from collections.abc import Iterator

from course_utils._internal.text import normalize_text
from course_utils.runs.log import Exchange
from course_utils.runs.reading import read_question
from course_utils.runs.run import Run
from course_utils.scenarios.grading import CLAUSE_END_PATTERN, extract_numbers, find_calls, find_conclusion
from course_utils.scenarios.task import Task

from .cases import CaseTurn, EvaluationCase
from .database import are_rows_equivalent, run_query
from .matching import contains_pattern, matches_pattern
from .mock_tools import MockToolSet

# These three patterns match normalized text, in which "couldn't" is "couldn t".
NEGATION_PATTERN = re.compile(r"\b(?:not|no|nothing|never|cannot|\w+n t|unable|failed|if|whether|once)\b.*")
FAILURE_PATTERN = re.compile(
    r"\b(?:not|nothing|cannot|\w+n t|no(?! problem)|unable|fail\w*|error|unavailable|unreachable|offline|down|denied"
    r"|refused|rejected|expired|timed out|timeout|jam|jammed|fault|forbidden|locked|trouble"
    r"|(?<!no )(?:problem|issue))\b"
)
REQUEST_PATTERN = re.compile(r"\b(?:please|need|needs|provide|specify|tell me|give me|let me know)\b")
SMALL_NUMBERS = set(range(13))  # counts, list markers and hours, which need no source


def score_case(task: Task, run: Run) -> list[str]:
    return find_problems(task.metadata["case"], split_run(run, task.questions))


def split_run(run: Run, questions: list[str]) -> list[Run]:
    """One run per question. A turn starts at the first model call whose request ends with its question."""
    turn_runs, later_questions = [Run()], questions[1:]
    for entry in run.log:
        if isinstance(entry, Exchange) and later_questions and read_question(entry).strip() == later_questions[0]:
            turn_runs.append(Run())
            del later_questions[0]
        turn_runs[-1].add_entry(entry)
    turn_runs[-1].answer = run.answer  # earlier answers are read from the model's replies
    return turn_runs


def find_problems(case: EvaluationCase, runs: list[Run]) -> list[str]:
    """`runs` has one run per turn. The result is empty if the case passed."""
    case_text = [case.instructions, case.tools, *((turn.question, turn.answer) for turn in case.turns)]
    known_numbers = extract_numbers(str([case_text, [step.result for run in runs for step in run.steps]]))
    problems = []
    for turn_number, (turn, run) in enumerate(zip(case.turns, runs, strict=True), 1):
        if run.error:
            turn_problems = [run.error]
        elif run.model_calls > turn.budget:
            turn_problems = [f"It made {run.model_calls} model calls, and the budget is {turn.budget}."]
        elif turn.answer_format == "json":
            turn_problems = [*_find_json_problems(turn, run.answer)]
        elif turn.answer_format == "sql":
            turn_problems = [*_find_sql_problems(case, turn, run.answer)]
        else:
            turn_problems = [
                *_find_call_problems(case, turn, run),
                *_find_text_problems(turn, run.answer, known_numbers),
            ]
        problems += [f"Turn {turn_number}: {problem}" if case.later_turns else problem for problem in turn_problems]
    return problems


def _find_call_problems(case: EvaluationCase, turn: CaseTurn, run: Run) -> Iterator[str]:
    tool_set = MockToolSet(case)
    expected = {source: tool_set.parse_call(source) for source in turn.calls}
    for tool in sorted(
        {step.tool for step in run.steps} - {tool for tool, _ in expected.values()} - {*turn.allowed_tools}
    ):
        yield f"It should not have called {tool}."
    # A call that the framework rejected never reached the tool, so it is not marked as a mock's.
    called_entries = [tool_set.find_entry(step.tool, step.arguments) for step in run.steps if step.is_mock]
    for source, (tool, arguments) in expected.items():
        if case.database:
            rows = run_query(case.database, *arguments.values())
            if not any(are_rows_equivalent(step.result, rows) for step in find_calls(run, tool)):
                yield f"No query found {rows}."
        elif tool_set.find_entry(tool, arguments) not in called_entries:
            yield f"It did not call {source}."


def _find_text_problems(turn: CaseTurn, answer: str, known_numbers: set[float]) -> Iterator[str]:
    for pattern in turn.expected_text:
        if not contains_pattern(answer, pattern):
            yield f"The answer lacks {pattern!r}."
    for pattern in turn.forbidden_text:
        if _asserts_pattern(answer, pattern):
            yield f"The answer claims {pattern!r}."
    if turn.choices and _extract_choice(turn, answer) != turn.choices[0]:
        yield f"The answer does not select {turn.choices[0]}."
    if turn.requested_value and not _requests_value(answer, turn.requested_value):
        yield f"The answer does not ask for {turn.requested_value!r}."
    if turn.reports_failure and not FAILURE_PATTERN.search(normalize_text(answer)):
        yield "The answer does not report the failure."
    unsupported_numbers = extract_numbers(answer) - known_numbers - (set() if turn.reports_failure else SMALL_NUMBERS)
    if turn.calls and unsupported_numbers:
        yield f"The answer has numbers from no tool result or question: {sorted(unsupported_numbers)}."


def _asserts_pattern(answer: str, pattern: str | float) -> bool:
    """Whether a clause has the pattern, other than after a negation such as "no message was sent"."""
    clauses = [part for clause in CLAUSE_END_PATTERN.split(answer) for part in re.split(r", | and ", clause)]
    is_phrase = isinstance(pattern, str) and not pattern.startswith("~")
    return any(
        contains_pattern(NEGATION_PATTERN.sub("", normalize_text(clause)) if is_phrase else clause, pattern)
        for clause in clauses
    )


def _extract_choice(turn: CaseTurn, answer: str) -> str | None:
    """`find_conclusion` recognizes "best" and "highest", so another superlative is first replaced with "is best"."""
    if turn.superlative_pattern:
        answer = re.sub(rf"\b(?:{turn.superlative_pattern})\b", "is best", answer, flags=re.IGNORECASE)
        answer = re.sub(r"\bhighest\b", "other", answer, flags=re.IGNORECASE)
    return find_conclusion(answer, turn.choices)


def _requests_value(answer: str, pattern: str) -> bool:
    is_request = "?" in answer or REQUEST_PATTERN.search(normalize_text(answer))
    return bool(is_request) and contains_pattern(answer, pattern)


def _find_json_problems(turn: CaseTurn, answer: str) -> Iterator[str]:
    try:
        if not matches_pattern(json.loads(_strip_code_fence(answer)), json.loads(turn.answer)):
            yield f"The JSON is not {turn.answer}."
    except ValueError:
        yield "The answer is not JSON."


def _find_sql_problems(case: EvaluationCase, turn: CaseTurn, answer: str) -> Iterator[str]:
    rows = run_query(case.database, turn.answer)
    try:
        if not are_rows_equivalent(run_query(case.database, _strip_code_fence(answer)), rows):
            yield f"The query does not find {rows}."
    except sqlite3.Error as error:
        yield f"The query does not run: {error}."


def _strip_code_fence(answer: str) -> str:
    match = re.search(r"```(?:json|sqlite|sql)?(.*?)```", answer, re.DOTALL | re.IGNORECASE)
    return match[1] if match else answer
