"""Runs a model's SQL on a SQLite file. SQLite itself enforces each rule: no code here reads the query's text."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any

MAX_ROW_COUNT = 20
TIMEOUT_SECONDS = 2.0
MAX_VALUE_BYTES = 100_000
READ_ACTIONS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
# A virtual table (json_each, FTS5, R*Tree) prepares these internally when it is read. mode=ro stops them from running.
ROW_WRITE_ACTIONS = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
READ_PRAGMAS = ("data_version", "page_size", "table_info", "table_xinfo", "table_list", "foreign_key_list")


def read_only_query(database: Path | str, sql: str) -> list[dict[str, Any]]:
    """The rows of one SELECT. Anything else is a ValueError that tells the model what to change."""
    path = Path(database).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no database file named {path.name!r}.")
    deadline = time.monotonic() + TIMEOUT_SECONDS
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        # By default, SQLite reads a misspelled "column" as a string literal, whose sum is 0.
        connection.setconfig(sqlite3.SQLITE_DBCONFIG_DQS_DML, False)
        connection.set_authorizer(_authorize_action)
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        try:
            cursor = connection.execute(sql)
            rows = cursor.fetchmany(MAX_ROW_COUNT + 1)
        except sqlite3.Error as error:
            raise ValueError(_format_error(error)) from None
    if cursor.description is None:
        raise ValueError("There is no query in that. Send one SELECT statement.")
    if len(rows) > MAX_ROW_COUNT:  # a model would treat a truncated result as complete
        raise ValueError(
            f"That gives more than {MAX_ROW_COUNT} rows. Narrow it with WHERE or LIMIT, or use COUNT or SUM."
        )
    names = _deduplicate_names([column[0] for column in cursor.description])
    return [dict(zip(names, row, strict=True)) for row in rows]


def _authorize_action(action: int, name: str | None, *_: str | None) -> int:
    """mode=ro protects only the main file. ATTACH and VACUUM INTO could still write another."""
    is_read_pragma = action == sqlite3.SQLITE_PRAGMA and str(name).lower() in READ_PRAGMAS
    return sqlite3.SQLITE_OK if is_read_pragma or action in READ_ACTIONS + ROW_WRITE_ACTIONS else sqlite3.SQLITE_DENY


def _format_error(error: sqlite3.Error) -> str:
    if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY):
        return "The database is read-only. Send one SELECT statement."
    if str(error) == "interrupted":
        return f"The query was stopped after {TIMEOUT_SECONDS:g} s. Send a simpler one."
    return f"SQLite refused the query: {error}"


def _deduplicate_names(names: list[str]) -> list[str]:
    """A join can give two columns one name, and a dict would keep only the last."""
    return [name if name not in names[:index] else f"{name} ({index + 1})" for index, name in enumerate(names)]
