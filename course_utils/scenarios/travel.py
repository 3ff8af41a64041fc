"""The travel scenario: find the best vacation city in a region, then the temperature there."""

import re
from collections.abc import Iterator
from random import Random

from ..runs.run import Run
from ..tools.travel import DESTINATIONS, get_destinations, get_weather, top_destinations
from ..tools.weather import generate_weather
from .grading import extract_numbers, find_calls, find_conclusion, find_weather_calls, is_dependent_call
from .scenario import Scenario
from .task import Problem, Task

INSTRUCTIONS = (
    "You are a travel adviser. First get the top destinations, then get the weather for the city ranked first. "
    "Name that city and give its temperature."
)
QUESTIONS = (
    "What is the best vacation city in {}, and what is the temperature there now?",
    "Which city in {} is best for a holiday, and how warm is it there today?",
    "I want a vacation in {}. Tell me the top city and its current temperature.",
    "Find the best city to visit in {} and check the temperature there.",
)
CELSIUS_PATTERN = re.compile(r"[-\u2212]?\d+(?:\.\d+)? ?(?:°(?! ?F)|degrees(?! F)|C\b)")


def generate_task(rng: Random) -> Task:
    region = rng.choice(list(DESTINATIONS))
    return Task(rng.choice(QUESTIONS).format(region), metadata={"region": region})


def find_problems(task: Task, run: Run) -> Iterator[str | Problem]:
    region = task.metadata["region"]
    cities = [destination["city"] for destination in get_destinations(region)]
    top_city = cities[0]
    ranking_calls = [step for step in find_calls(run, "top_destinations") if top_city in str(step.result)]
    if not ranking_calls:
        yield Problem(f"It never asked for the top destinations in {region}.")
        return
    if not any(is_dependent_call(step, ranking_calls[0], run) for step in find_weather_calls(top_city, run)):
        yield Problem(f"It did not get the weather in {top_city} after reading the ranking.")

    if find_conclusion(run.answer, cities) != top_city:
        yield f"The answer does not settle on {top_city}, which is ranked first."
    temperature = generate_weather(top_city)["temperature_c"]
    if temperature not in extract_numbers(run.answer):
        yield f"The answer does not give the temperature in {top_city}, {temperature} °C."
    weather_calls = find_calls(run, "get_weather")
    known_numbers = {
        temperature,
        *(generate_weather(step.arguments["city"])["temperature_c"] for step in weather_calls),
    }
    if invented_numbers := sorted(extract_numbers(" ".join(CELSIUS_PATTERN.findall(run.answer))) - known_numbers):
        yield f"The answer states {invented_numbers[0]} °C, which no tool returned."


SCENARIO = Scenario(
    name="travel",
    instructions=INSTRUCTIONS,
    tools=[top_destinations, get_weather],
    dataset=generate_task,
    scorers=[find_problems],
    default_task=Task(QUESTIONS[0].format("Europe"), metadata={"region": "Europe"}),
)
