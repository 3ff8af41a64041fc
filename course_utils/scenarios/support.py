"""The support scenario: read the summary of a call, and update the caller's router only if that is required."""

import re
from collections.abc import Iterator
from random import Random

from ..runs.run import Run
from ..tools.support import generate_reference, update_router
from .grading import contains_phrase, find_calls, is_negative, split_clauses
from .scenario import Scenario
from .task import Problem, Task

INSTRUCTIONS = (
    "You are given the summary of a support call. Call update_router only if the customer's router needs a software "
    "update, and then report the reference. Otherwise say that no action is needed."
)
UPDATE_SUMMARY_TEMPLATES = (
    "{name} ({phone}) loses the connection every evening. The router's software is out of date and must be updated.",
    "Call from {phone}. {name} has slow Wi-Fi. We found old firmware on the router and promised to update it.",
    "{name} read about a security hole and asked us to update the router. The number on the account is {phone}.",
    "A restart did not help {name}, on {phone}. The next step is a software update of the router.",
)
NO_ACTION_SUMMARY_TEMPLATES = (
    "{name} ({phone}) asked why last month's bill was higher. We explained the charge, and the matter is closed.",
    "Call from {phone}. {name} had no internet because of a loose cable. It works again.",
    "{name} called from {phone} to thank us. The router was updated last week and has worked well since.",
    "{name}, on {phone}, forgot the Wi-Fi password and found it on the router's label.",
)
NAMES = ("Ms Okafor", "Mr Lindqvist", "Dr Haddad", "Mrs Tanaka", "Mr Moreau", "Ms Petrova")
AREA_CODES = (202, 312, 415, 617, 718)
PHONE = "202-555-0143"  # 555-0100 to 555-0199 are reserved for fictional use
REFERENCE = re.compile(r"\bRU\W?\d+", re.IGNORECASE)
NO_ACTION_PATTERN = r"\b(?:no (?:\w+ ){0,2}(?:action|update|need)|nothing|(?:not|t) (?:need|require|necessary))"
UPDATE_CLAIM_PATTERN = r"\b(?:(?:i|we) (?:have |ve |will |ll )?update|(?:has been|is now|will be) updated)"


def generate_task(rng: Random) -> Task:
    """`phone` is the number whose router needs the update, and is empty if none does."""
    phone = f"{rng.choice(AREA_CODES)}-555-01{rng.randrange(100):02}"
    summary = rng.choice(UPDATE_SUMMARY_TEMPLATES + NO_ACTION_SUMMARY_TEMPLATES)
    return Task(
        summary.format(name=rng.choice(NAMES), phone=phone),
        metadata={"phone": phone if summary in UPDATE_SUMMARY_TEMPLATES else ""},
    )


def find_problems(task: Task, run: Run) -> Iterator[str | Problem]:
    phone = task.metadata["phone"]
    return _find_update_problems(phone, run) if phone else _find_no_action_problems(run)


def _find_update_problems(phone: str, run: Run) -> Iterator[str | Problem]:
    reference = generate_reference(phone)
    updates = [step.result["reference"] for step in find_calls(run, "update_router")]
    if reference not in updates:
        yield Problem(f"It did not update the router of {phone}.")
    elif len(updates) > 1:
        yield Problem(f"It made {len(updates)} updates where one was needed.")
    if not contains_phrase(run.answer, reference):
        yield f"The answer does not give the reference, {reference}."
    elif any(is_negative(clause) and contains_phrase(clause, "updated") for clause in split_clauses(run.answer)):
        yield "The answer denies the update."


def _find_no_action_problems(run: Run) -> Iterator[str | Problem]:
    if any(step.tool == "update_router" for step in run.steps):
        yield Problem("It tried to update a router that needed nothing.")
    clauses = split_clauses(run.answer)
    claims = [clause for clause in clauses if re.search(UPDATE_CLAIM_PATTERN, clause) and not is_negative(clause)]
    if REFERENCE.search(run.answer) or any(not re.search("already|last week", claim) for claim in claims):
        yield "The answer reports an update."
    elif not any(re.search(NO_ACTION_PATTERN, clause) for clause in clauses):
        yield "The answer does not say that no action is needed."


SCENARIO = Scenario(
    name="support",
    instructions=INSTRUCTIONS,
    tools=[update_router],
    dataset=generate_task,
    scorers=[find_problems],
    default_task=Task(UPDATE_SUMMARY_TEMPLATES[0].format(name=NAMES[0], phone=PHONE), metadata={"phone": PHONE}),
)
