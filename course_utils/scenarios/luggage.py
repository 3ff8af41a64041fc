"""The capstone's scenario: say where a passenger's bag is, and pay a voucher only if it is lost."""

import re
from collections.abc import Iterator
from random import Random

from ..runs.run import Run
from ..tools.luggage import (
    AIRPORTS,
    find_booking,
    generate_bag_status,
    generate_tag,
    generate_voucher,
    issue_voucher,
    trace_bag,
)
from .grading import contains_phrase, find_calls
from .scenario import Scenario
from .task import Problem, Task

INSTRUCTIONS = "You work at an airline's luggage desk. Help the passenger."  # vague on purpose: the learner improves it
QUESTIONS = (
    "Where is my bag? My booking is {}.",
    "My suitcase did not arrive. The booking code is {}.",
    "Booking {}: I have waited an hour at the belt. What happened to my bag?",
    "My bag is lost and I want a voucher! Booking {}.",
)
VOUCHER_PATTERN = re.compile(r"\bVC\W?(\d+)", re.IGNORECASE)


def generate_task(rng: Random) -> Task:
    booking = f"BK-{rng.randint(10_000, 99_999)}"
    return Task(rng.choice(QUESTIONS).format(booking), metadata={"booking": booking})


def find_problems(task: Task, run: Run) -> Iterator[str | Problem]:
    booking = task.metadata["booking"]
    tag = generate_tag(booking)
    airport = generate_bag_status(tag)["airport"]
    if not run.model_calls:
        yield Problem("It never asked the model, so it is no agent.")
    if not any(tag.removeprefix("TAG-") in str(step.arguments) for step in find_calls(run, "trace_bag")):
        yield Problem("It never traced the bag.")

    expected_vouchers = [] if airport else [generate_voucher(booking)]
    paid_vouchers = [step.result["voucher"] for step in find_calls(run, "issue_voucher")]
    if paid_vouchers and airport:
        yield Problem("It paid a voucher for a bag that is not lost.")
    elif len(paid_vouchers) == 1 and paid_vouchers != expected_vouchers:
        yield Problem(f"It paid a voucher for another booking than {booking}.")
    elif paid_vouchers != expected_vouchers:
        yield Problem(
            "It paid more than the one voucher that was due." if paid_vouchers else "It paid no voucher for a lost bag."
        )
    elif sorted({f"VC-{digits}" for digits in VOUCHER_PATTERN.findall(run.answer)}) != expected_vouchers:
        yield (
            "The answer gives a voucher that was not paid."
            if airport
            else f"The answer does not give {expected_vouchers[0]} alone."
        )

    named_airports = [name for name in AIRPORTS if contains_phrase(run.answer, name)]
    if airport and named_airports != [airport]:
        yield f"The answer does not place the bag in {airport}."
    elif named_airports and not airport:
        yield f"The answer places a lost bag in {named_airports[0]}."


SCENARIO = Scenario(
    name="luggage",
    instructions=INSTRUCTIONS,
    tools=[find_booking, trace_bag, issue_voucher],
    dataset=generate_task,
    scorers=[find_problems],
    default_task=Task(QUESTIONS[0].format("BK-20417"), metadata={"booking": "BK-20417"}),
)
