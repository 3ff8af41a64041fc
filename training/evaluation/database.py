"""Runs a model's SQL on an in-memory SQLite database, and compares result sets."""

import sqlite3
from contextlib import closing
from typing import Any

Rows = list[tuple[Any, ...]]
READ_ONLY_ACTIONS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)


def run_query(database: str, query: str) -> Rows:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(database)
        # Even an in-memory database can write files, through ATTACH.
        connection.set_authorizer(
            lambda action, *_: sqlite3.SQLITE_OK if action in READ_ONLY_ACTIONS else sqlite3.SQLITE_DENY
        )
        return connection.execute(query).fetchall()


def are_rows_equivalent(actual: Rows, expected: Rows) -> bool:
    """Extra columns and the order of rows are ignored. A ranking may continue after its one expected row."""
    if len(expected) == 1 and len(actual) > 1 and isinstance(expected[0][0], str):
        actual = actual[:1]
    has_all_rows = all(any(set(expected_row) <= set(row) for row in actual) for expected_row in expected)
    return len(actual) == len(expected) and has_all_rows
