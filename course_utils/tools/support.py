"""A mock tool for the support scenario. No router is modified, and every reference is fictional."""

import re
from typing import Any

from .._internal.text import normalize_text
from .mocking import create_seeded_rng, mock_tool


def normalize_phone_number(phone_number: object) -> str:
    """The ten digits of a North American number, without punctuation or country code."""
    digits = re.sub(r"\D", "", normalize_text(phone_number))
    if not re.fullmatch(r"1?\d{10}", digits):
        raise ValueError(f"phone_number must have ten digits, such as '202-555-0143', not {phone_number!r}.")
    return digits[-10:]


def generate_reference(phone_number: str) -> str:
    return f"RU-{create_seeded_rng('router', normalize_phone_number(phone_number)).randint(10_000, 99_999)}"


@mock_tool
def update_router(phone_number: str) -> dict[str, Any]:
    """Update the software of a customer's router.

    Args:
        phone_number: The customer's phone number.
    """
    return {"status": "updated", "reference": generate_reference(phone_number)}
