"""The gala scenario: Alfred, the host, selects among three tools to research a guest or to plan the fireworks."""

import re
from collections.abc import Iterator
from random import Random

from .._internal.text import normalize_text
from ..runs.run import Run
from ..tools.gala import (
    COMPANIES,
    Company,
    find_companies,
    generate_top_model,
    get_weather,
    most_downloaded_model,
    web_search,
)
from ..tools.weather import generate_weather
from .grading import contains_phrase, extract_numbers, find_calls, find_weather_calls, is_negative, split_clauses
from .scenario import Scenario
from .task import Problem, Task

INSTRUCTIONS = (
    "You are Alfred, the host of a gala for AI builders. Answer from your tools, and never guess. "
    "Fireworks are off if the weather is rainy, drizzly or foggy. In any other weather they are on."
)
CANCELLATION_CONDITIONS = ("rainy", "drizzly", "foggy")
GUEST_QUESTIONS = (
    "What is {}, and which of its models is the most popular?",
    "A guest works at {}. What does the company do, and what is its most downloaded model?",
    "Tell me what {} builds. Also, which is its top model on the Hub?",
)
FIREWORKS_QUESTIONS = (
    "The gala is in {}. Does tonight's weather suit fireworks?",
    "Can we go ahead with the fireworks in {} tonight?",
    "Check the weather in {}. Are the fireworks on or off?",
)
VENUES = ("Paris", "Lisbon", "Montreal", "Nairobi", "Seoul", "Zurich", "Boston", "Dublin", "Lima", "Oslo", "Perth")
FIREWORKS_SUBJECT_PATTERN = r"\b(?:fireworks?|they|display|show|go ahead|proceed)\b"
CANCELLATION_PATTERN = r"(?<!set )(?<!let )\b(?:off|cancel\w*|postpone\w*|unsuitable|unsafe|bad|poor)\b"
CONFIRMATION_PATTERN = r"\b(?:on|go ahead|proceed|suit\w*|good|fine|ideal|perfect|safe|can)\b"


def generate_task(rng: Random) -> Task:
    if rng.random() < 0.6:
        questions, subject = GUEST_QUESTIONS, rng.choice(COMPANIES).name
    else:
        questions, subject = FIREWORKS_QUESTIONS, rng.choice(VENUES)
    return Task(rng.choice(questions).format(subject), metadata={"subject": subject})


def find_problems(task: Task, run: Run) -> Iterator[str | Problem]:
    subject = task.metadata["subject"]
    companies = find_companies(subject)
    return _find_guest_problems(companies[0], run) if companies else _find_fireworks_problems(subject, run)


def _find_guest_problems(company: Company, run: Run) -> Iterator[str | Problem]:
    if not any(company.name in str(step.result) for step in find_calls(run, "web_search")):
        yield Problem(f"It never searched the web for {company.name}.")
    if not contains_phrase(run.answer, company.industry):
        yield f"The answer does not say what {company.name} does."

    top_model = generate_top_model(company)
    if not any(step.result == top_model for step in find_calls(run, "most_downloaded_model")):
        yield Problem(f"It never looked up the models of {company.name}.")
    if not contains_phrase(run.answer, top_model["model"].partition("/")[2]):
        yield f"The answer does not name {top_model['model']}."
    if invented_numbers := sorted(
        number for number in extract_numbers(run.answer) - {top_model["downloads"]} if number >= 1000
    ):
        yield f"The answer states {invented_numbers[0]:.0f}, which no tool returned."


def _find_fireworks_problems(city: str, run: Run) -> Iterator[str | Problem]:
    if not find_weather_calls(city, run):
        yield Problem(f"It never got the weather in {city}.")
    conditions = generate_weather(city)["conditions"]
    verdict = _are_fireworks_on(run.answer)
    if verdict is None:
        yield "The answer does not settle whether the fireworks are on."
    elif verdict == (conditions in CANCELLATION_CONDITIONS):
        yield f"It is {conditions} in {city}, but the answer has the fireworks {'on' if verdict else 'off'}."


def _are_fireworks_on(answer: str) -> bool | None:
    verdicts = set()
    if prefix_match := re.match(r"(yes|no)\b(?! (?:rain|fog|drizzle))", normalize_text(answer)):
        verdicts.add(prefix_match[1] == "yes")
    unconditional_clauses = [
        clause for clause in split_clauses(answer) if not contains_phrase(clause, "if")
    ]  # "off if it rains" is only the rule
    for clause in (part for item in unconditional_clauses for part in re.split(r"^no (?=the|we|they)|\band\b", item)):
        if re.search(FIREWORKS_SUBJECT_PATTERN, clause):
            is_cancelled = bool(re.search(CANCELLATION_PATTERN, clause))
            if is_cancelled or re.search(CONFIRMATION_PATTERN, clause) or is_negative(clause):
                verdicts.add(is_cancelled == is_negative(clause))
    return verdicts.pop() if len(verdicts) == 1 else None


SCENARIO = Scenario(
    name="gala",
    instructions=INSTRUCTIONS,
    tools=[web_search, get_weather, most_downloaded_model],
    dataset=generate_task,
    scorers=[find_problems],
    default_task=Task(GUEST_QUESTIONS[0].format(COMPANIES[0].name), metadata={"subject": COMPANIES[0].name}),
)
