"""Writes the scenario's fictional database and regulations into `COURSE_HOME`, on first use."""

import sqlite3
import tomllib
from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from random import Random

from filelock import FileLock
from fpdf import FPDF

from .._internal.files import write_atomically
from ..settings import load_settings

SCHEMA = "transactions(id INTEGER, day TEXT, customer TEXT, country TEXT, amount REAL)"
CUSTOMERS = ("Amara Okafor", "Jonas Lindqvist", "Leila Haddad", "Kenji Tanaka", "Odile Moreau", "Irina Petrova")
COUNTRIES = ("Canada", "France", "Japan", "Kenya", "Norway", "Peru")
REGULATIONS_PATH = Path(__file__).with_name("regulations.toml")


def transactions_database() -> Path:
    return _ensure_file("transactions.sqlite", _write_transactions)


def regulations_folder() -> Path:
    for name, document in tomllib.loads(REGULATIONS_PATH.read_text(encoding="utf-8")).items():
        path = _ensure_file(f"regulations/{name}.pdf", partial(_write_pdf, document["title"], document["pages"]))
    return path.parent


def _ensure_file(name: str, write: Callable[[Path], None]) -> Path:
    directory = load_settings().create_directory("finance")
    with FileLock(directory / "writing.lock"):
        if not (directory / name).exists():
            with write_atomically(directory / name) as temporary_path:
                write(temporary_path)
    return directory / name


def _write_transactions(path: Path) -> None:
    rng = Random("transactions")
    rows = [
        (
            1000 + index,
            str(date(2026, 1, 1) + timedelta(days=index * 3 // 2)),
            rng.choice(CUSTOMERS),
            rng.choice(COUNTRIES),
            rng.randint(9000, 19_000) if index % 40 == 7 else rng.randint(500, 90_000) / 100,
        )
        for index in range(240)
    ]
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"CREATE TABLE {SCHEMA}")
        connection.executemany("INSERT INTO transactions VALUES (?, ?, ?, ?, ?)", rows)


def _write_pdf(title: str, pages: list[str], path: Path) -> None:
    pdf = FPDF()
    for text in pages:
        pdf.add_page()
        pdf.set_font("Helvetica", "B", 14)
        pdf.multi_cell(0, 12, f"{title} (fictional)", new_x="LMARGIN")
        pdf.set_font("Helvetica", size=12)
        pdf.multi_cell(0, 7, text)
    pdf.output(str(path))
