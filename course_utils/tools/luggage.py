"""Mock tools for the capstone's lost-luggage scenario. Every booking, bag and voucher is fictional."""

import re
from typing import Any

from .mocking import create_seeded_rng, mock_tool

AIRPORTS = ("Lisbon", "Oslo", "Vienna", "Dublin", "Madrid", "Prague", "Warsaw", "Athens", "Helsinki", "Zurich")


def parse_code(name: str, value: object, prefix: str) -> str:
    """The five digits of a code such as BK-20417, in any letter case, with or without `prefix`."""
    match = re.fullmatch(rf"(?:{prefix}\W?)?(\d{{5}})", str(value).strip(), re.IGNORECASE)
    if not match:
        raise ValueError(f"{name} must be {prefix}- and five digits, not {value!r}.")
    return match[1]


def generate_tag(booking: str) -> str:
    return f"TAG-{create_seeded_rng('tag', parse_code('booking', booking, 'BK')).randint(10_000, 99_999)}"


def generate_bag_status(tag: str) -> dict[str, Any]:
    rng = create_seeded_rng("bag", parse_code("tag", tag, "TAG"))
    return (
        {"status": "lost", "airport": None}
        if rng.random() < 0.5
        else {"status": "found", "airport": rng.choice(AIRPORTS)}
    )


def generate_voucher(booking: str) -> str:
    return f"VC-{create_seeded_rng('voucher', parse_code('booking', booking, 'BK')).randint(10_000, 99_999)}"


@mock_tool
def find_booking(booking: str) -> dict[str, Any]:
    """Get the tag of the bag that was checked in on a booking.

    Args:
        booking: The booking's code.
    """
    return {"tag": generate_tag(booking)}


@mock_tool
def trace_bag(tag: str) -> dict[str, Any]:
    """Get a bag's status, found or lost, and the airport where it is.

    Args:
        tag: The code on the bag's tag.
    """
    return generate_bag_status(tag)


@mock_tool
def issue_voucher(booking: str) -> dict[str, Any]:
    """Pay the passenger a voucher of 200 euros.

    Args:
        booking: The booking's code.
    """
    return {"voucher": generate_voucher(booking)}
