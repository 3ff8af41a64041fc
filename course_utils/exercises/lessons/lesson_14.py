"""The exercise checks of lesson 14."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import Any

from ...finance.samples import SCHEMA
from ..assertions import assert_returns, reject_stub

ROWS = [("Ada", "Peru", 10), ("Ada", "Peru", 5.5), ("Ada", "Japan", 70), ("Bo O'Neill", "Peru", 200)]


def check_sum_spending(sum_spending: Callable[..., Any]) -> str:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE {SCHEMA}")
        connection.executemany("INSERT INTO transactions(customer, country, amount) VALUES (?, ?, ?)", ROWS)
        reject_stub(sum_spending, connection, "Ada", "Peru")
        for customer, country, total in (
            ("Ada", "Peru", 15.5),
            ("Ada", "Kenya", 0),
            ("Ada", "Peru' OR '1'='1", 0),
            ("Ada", 'Peru" OR "1"="1', 0),
            ("Bo O'Neill", "Peru", 200),
        ):
            assert_returns(f"the total of {customer} in {country}", total, sum_spending, connection, customer, country)
    return "It summed one customer's rows, gave 0 for none, and took SQL in a country's name as mere text."


def check_find_false_citations(find_false_citations: Callable[..., Any]) -> str:
    passages = [{"file": "records.pdf", "page": 2, "text": "."}, {"file": "card_rules-2.pdf", "page": 11, "text": "."}]
    reject_stub(find_false_citations, "No citation.", passages)
    for answer, expected in (
        ("For 14 months (records.pdf, page 2).", []),
        ("See card_rules-2.pdf, page 11, and records.pdf, page 11.", [("records.pdf", 11)]),
        ("It is in (tax.pdf, page 2) and records.pdf, page 21.", [("tax.pdf", 2), ("records.pdf", 21)]),
    ):
        case = f"{answer!r}, with passages from records.pdf, page 2 and card_rules-2.pdf, page 11"
        assert_returns(case, expected, find_false_citations, answer, passages)
    return "It passed true citations, and caught a wrong file and two wrong pages."
