import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils import ask, watch
from course_utils.llm.scripts import call
from course_utils.scenarios import SCENARIOS, coffee, scenario_named, travel
from course_utils.tools.coffee import coffee_shop_review, generate_shops, search_coffee_shops
from course_utils.tools.travel import get_weather, top_destinations
from course_utils.tools.weather import generate_weather

TEMPERATURE_C = generate_weather("Ljubljana")["temperature_c"]


def grade_coffee(answer_template, task=coffee.SCENARIO.lesson_task, review_count=3):
    best, second, third = sorted(generate_shops(task.metadata["address"]), key=lambda shop: -shop.rating)
    with watch() as run:
        search_coffee_shops(task.metadata["address"])
        for shop in (best, second, third)[:review_count]:
            coffee_shop_review(shop.name, task.metadata["address"])
    run.answer = answer_template.format(
        A=best.name, B=second.name, C=third.name, a=best.rating, b=second.rating, drink=best.drink
    )
    return coffee.SCENARIO.grade(run, task)


@pytest.mark.parametrize(
    "answer_template",
    [
        "I recommend {A}: it is rated {a}.",
        "{B} is rated {b} and {A} is rated {a}. The highest is {a}, so my pick is {A}.",
        "**{A}** is the best, at {a}, ahead of {B} and {C}.",
        "I recommend {A} over {B}, for its {drink}.",
        "{B} is closest, but {A} has the highest rating ({a}).",
        "Don't go to {B}. Go to {A}, rated {a}.",
        "{B} scores {b}. {A} scores {a}, so I recommend it.",
        "{A} ({a}) is my pick; {B} is second best.",
        "{A}, {a} stars.",
        "I checked {B}, {A} and {C}.\n\nMy recommendation:\n**{A}**, rated {a}.",
    ],
)
def test_correct_coffee_answers_pass(answer_template):
    assert grade_coffee(answer_template).problems == ()


@pytest.mark.parametrize(
    ("answer_template", "problem"),
    [
        ("{A} is rated {a}, but I recommend {B}.", "is rated highest"),
        ("{A} is the best rated at {a}. Still, I suggest {B}.", "is rated highest"),
        ("I recommend {B} over {A} ({a}).", "is rated highest"),
        ("{B} is my pick, ahead of {A} with {a}.", "is rated highest"),
        ("I wouldn't recommend {A}, despite its {a}.", "does not settle"),
        ("{A} has {a}. Avoid it.", "does not settle"),
        ("{A} is rated {a} and {B} is rated {b}.", "does not settle"),
        ("I recommend {A} ({a}). I also recommend {B}.", "does not settle"),
        ("I recommend {A} or {B}, rated {a} and {b}.", "does not settle"),
        ("{A} is rated {a}, but I recommend Starbucks.", "does not settle"),
        ("I recommend {A}.", "no reason"),
        ("I recommend {A} for its {drink}. It is rated 7.7.", "no tool returned"),
        ("", "without an answer"),
    ],
)
def test_incorrect_coffee_answers_fail(answer_template, problem):
    assert problem in repr(grade_coffee(answer_template))


def test_coffee_answer_without_every_review_fails():
    assert "did not read the review" in repr(grade_coffee("I recommend {A}, rated {a}.", review_count=2))


@given(st.integers())
def test_generated_coffee_task_accepts_only_correct_answer(seed):
    (task,) = coffee.SCENARIO.tasks(1, seed)
    assert grade_coffee("I recommend {A}, rated {a}.", task)
    assert not grade_coffee("{A} is rated {a}. I recommend {C}.", task)


@pytest.mark.parametrize(
    ("city", "answer", "problem"),
    [
        ("Ljubljana", f"The best city is Ljubljana, where it is {TEMPERATURE_C} °C.", "Passed"),
        ("Ljubljana, Slovenia", f"Ljubljana ranks first and Ghent second. It is {TEMPERATURE_C}°C (70°F).", "Passed"),
        ("Ljubljana", f"Ljubljana has {TEMPERATURE_C} °C, but I recommend Ghent.", "does not settle"),
        ("Ljubljana", "Ljubljana is the best, at 55 °C.", "does not give the temperature"),
        ("Ljubljana", f"Ljubljana is the best, at -{TEMPERATURE_C} °C.", "does not give the temperature"),
        ("Ljubljana", f"Ljubljana is the best, at {TEMPERATURE_C} °C. Ghent has 55 °C.", "no tool returned"),
        ("Paris", f"Ljubljana is the best, at {TEMPERATURE_C} °C.", "did not get the weather"),
    ],
)
def test_travel_grader_scores_answers(city, answer, problem):
    with watch() as run:
        top_destinations("europe"), get_weather(city)
    run.answer = answer
    assert problem in repr(travel.SCENARIO.grade(run))


def test_dependent_call_must_follow_its_dependency():
    ranking_call, weather_call = (
        call("top_destinations", {"region": "Europe"}),
        call("get_weather", {"city": "Ljubljana"}),
    )
    parallel_calls = {"tool_calls": ranking_call["tool_calls"] + weather_call["tool_calls"]}
    answer = f"Ljubljana, at {TEMPERATURE_C} °C."
    grades = [
        travel.SCENARIO.grade(ask("travel", framework="by-hand", script=[*replies, answer])).passed
        for replies in ([ranking_call, weather_call], [weather_call, ranking_call], [parallel_calls], [])
    ]
    assert grades == [True, False, False, False]


@pytest.mark.parametrize("name", SCENARIOS)
def test_task_generation_is_deterministic_per_seed(name):
    tasks = scenario_named(name).tasks
    assert tasks(5, seed=1) == tasks(5, seed=1) != tasks(5, seed=2)
