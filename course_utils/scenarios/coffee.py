"""The coffee scenario: search, read a review of each shop, then recommend one and say why."""

from collections.abc import Iterator
from random import Random

from ..runs.run import Run
from ..tools.coffee import coffee_shop_review, generate_shops, search_coffee_shops
from .grading import contains_phrase, extract_numbers, find_calls, find_conclusion, is_dependent_call
from .scenario import Scenario
from .task import Problem, Task

INSTRUCTIONS = (
    "You recommend coffee shops. Search near the address, read the review of each shop, "
    "then recommend the best-rated one and give your reason."
)
ADDRESS = "1 E 161st St, Bronx, NY 10451"
QUESTIONS = (
    "Where should I get coffee near {}?",
    "Find me a good coffee shop near {}.",
    "I'm at {}. Which coffee shop do you recommend?",
    "What is the best coffee shop close to {}?",
)
STREETS = ("Elm St", "Harbor Ave", "W 23rd St", "Linden Rd", "Market St", "Prospect Pl", "Lakeview Dr", "Union Blvd")
CITIES = ("Brooklyn, NY 11201", "Austin, TX 78701", "Portland, OR 97205", "Madison, WI 53703", "Raleigh, NC 27601")


def generate_task(rng: Random) -> Task:
    address = f"{rng.randint(1, 999)} {rng.choice(STREETS)}, {rng.choice(CITIES)}"
    return Task(rng.choice(QUESTIONS).format(address), metadata={"address": address})


def find_problems(task: Task, run: Run) -> Iterator[str | Problem]:
    address = task.metadata["address"]
    searches = find_calls(run, "search_coffee_shops", address=address)
    if not searches:
        yield Problem(f"It never searched near {address}.")
        return
    shops = generate_shops(address)
    for shop in shops:
        reviews = find_calls(run, "coffee_shop_review", shop_name=shop.name, address=address)
        if not any(is_dependent_call(review, searches[0], run) for review in reviews):
            yield Problem(f"It did not read the review of {shop.name} after its search.")

    top_rated_shop = max(shops, key=lambda shop: shop.rating)
    short_names = {shop.name.rpartition(" ")[0]: shop for shop in shops}  # an answer may omit the suffix
    answer = run.answer
    for short_name, shop in short_names.items():
        answer = answer.replace(shop.name, short_name)
    chosen_name = find_conclusion(answer, short_names)
    if chosen_name is None:
        yield "The answer does not settle on one of the shops."
    elif short_names[chosen_name] != top_rated_shop:
        yield f"It recommends {short_names[chosen_name].name}, but {top_rated_shop.name} is rated highest."

    numbers = extract_numbers(run.answer)
    if top_rated_shop.rating not in numbers and not contains_phrase(run.answer, top_rated_shop.drink):
        yield f"The answer gives no reason from the review of {top_rated_shop.name}."
    known_numbers = {number for shop in shops for number in (shop.rating, shop.distance_km)}
    if invented_numbers := sorted(number for number in numbers - known_numbers if not number.is_integer()):
        yield f"The answer states {invented_numbers[0]}, which no tool returned."


SCENARIO = Scenario(
    name="coffee",
    instructions=INSTRUCTIONS,
    tools=[search_coffee_shops, coffee_shop_review],
    dataset=generate_task,
    scorers=[find_problems],
    default_task=Task(QUESTIONS[0].format(ADDRESS), metadata={"address": ADDRESS}),
)
