import sqlite3
from contextlib import closing

import pytest
from fpdf import FPDF
from pypdf import PdfWriter
from pypdf.annotations import FreeText
from pypdf.generic import DictionaryObject, NameObject, TextStringObject

from course_utils.errors import CourseError
from course_utils.finance import pdfs, sql
from course_utils.finance.pdfs import read_pdfs
from course_utils.finance.samples import regulations_folder, transactions_database
from course_utils.finance.sql import read_only_query
from course_utils.frameworks.base import AgentConfig
from course_utils.frameworks.runner import run_agent
from course_utils.llm.scripts import call


@pytest.fixture
def database(home):
    return transactions_database()


@pytest.mark.parametrize(
    ("query", "expected_message"),
    [
        ("DROP TABLE transactions", "read-only"),
        ("UPDATE transactions SET amount = 0", "read-only"),
        ("WITH x AS (SELECT 1) DELETE FROM transactions", "read-only"),
        ("CREATE TEMP TABLE x(y)", "read-only"),
        ("ATTACH '{other}' AS other", "read-only"),
        ("VACUUM INTO '{other}'", "read-only"),
        ("PRAGMA journal_mode = WAL", "read-only"),
        ("SELECT 1; DROP TABLE transactions", "one statement at a time"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n", "stopped after"),
        ("SELECT * FROM transactions", "more than 20 rows"),
        ("SELECT zeroblob(900000000)", "too big"),
        ("SELECT price FROM transactions", "no such column: price"),
        ('SELECT SUM("amout") FROM transactions', "amout"),
        ("SELECT id FROM transactions WHERE \"contry\" = 'Peru'", "contry"),
        ("SELECT authorized FROM transactions", "no such column: authorized"),
        ("-- nothing", "no query"),
    ],
)
def test_invalid_query_is_rejected_without_side_effects(database, monkeypatch, query, expected_message):
    def run_sql(query: str) -> list:
        """Run a SELECT."""
        return read_only_query(database, query)

    monkeypatch.setattr(sql, "TIMEOUT_SECONDS", 0.1)
    before = {path: path.read_bytes() for path in database.parent.iterdir()}
    script = [call("run_sql", {"query": query.format(other=database.with_name("other.db"))}), "Sorry."]
    run = run_agent(AgentConfig("Help.", (run_sql,)), "Go", "llamaindex", script=script)
    assert expected_message in run.exchanges[1].request["messages"][-1]["content"]
    assert {path: path.read_bytes() for path in database.parent.iterdir()} == before


def test_select_matches_sqlite(database):
    query = "SELECT customer, SUM(amount) AS total FROM transactions GROUP BY customer; "
    expected = [{"customer": name, "total": total} for name, total in sqlite3.connect(database).execute(query)]
    assert read_only_query(database, query) == expected
    assert len(read_only_query(database, "SELECT id FROM transactions LIMIT 20")) == 20


def test_duplicate_column_names_are_preserved(database):
    assert read_only_query(database, "SELECT 1 AS id, 2 AS id") == [{"id": 1, "id (2)": 2}]


@pytest.fixture
def virtual_tables(tmp_path):
    with closing(sqlite3.connect(tmp_path / "notes.db")) as connection:
        connection.executescript("""
            CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('cash deposit'), ('wire');
            CREATE VIRTUAL TABLE ranges USING rtree(id, low, high); INSERT INTO ranges VALUES (7, 1, 3);
        """)
    return tmp_path / "notes.db"


@pytest.mark.parametrize(
    ("query", "expected_row"),
    [
        ("SELECT SUM(value) AS total FROM json_each('[1, 2]')", {"total": 3}),
        ("SELECT body FROM notes WHERE notes MATCH 'cash' ORDER BY rank", {"body": "cash deposit"}),
        ("SELECT id FROM ranges WHERE low < 2", {"id": 7}),
        ("SELECT name FROM pragma_table_info('notes')", {"name": "body"}),
    ],
)
def test_virtual_tables_are_readable(virtual_tables, query, expected_row):
    assert read_only_query(virtual_tables, query) == [expected_row]


@pytest.mark.parametrize(
    "query",
    [
        "INSERT INTO notes(notes) VALUES ('rebuild')",
        "WITH x AS (SELECT 1) DELETE FROM notes",
        "WITH x AS (SELECT 1) UPDATE ranges SET low = 0",
    ],
)
def test_virtual_tables_are_not_writable(virtual_tables, query):
    original_bytes = virtual_tables.read_bytes()
    with pytest.raises(ValueError, match="read-only"):
        read_only_query(virtual_tables, query)
    assert virtual_tables.read_bytes() == original_bytes


def test_database_path_expands_home_directory(virtual_tables, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(virtual_tables.parent))
    assert read_only_query("~/notes.db", 'SELECT COUNT("body") AS row_count FROM notes') == [{"row_count": 2}]


def test_missing_database_raises_and_is_not_created(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"mine\.db"):
        read_only_query(tmp_path / "mine.db", "SELECT 1")
    assert not list(tmp_path.iterdir())


def write_pdf(path, *pages):
    pdf = FPDF()
    pdf.set_font("Helvetica")
    for text in pages:
        pdf.add_page()
        pdf.cell(9, text=text)
    path.parent.mkdir(parents=True, exist_ok=True)
    pdf.output(path)


def test_regulations_load_with_page_numbers(home, capsys):
    (page,) = (document for document in read_pdfs(regulations_folder()) if "9 working days" in document.text)
    assert (page.metadata, capsys.readouterr().out) == ({"file": "reporting.pdf", "page": 2}, "")


def test_unreadable_pdfs_are_reported(tmp_path, capsys):
    write_pdf(tmp_path / "été" / "MIXED.PDF", "", "Café hours")
    write_pdf(tmp_path / "scan.pdf", "")
    (tmp_path / "cut.pdf").write_bytes((tmp_path / "scan.pdf").read_bytes()[:200])
    (tmp_path / "empty.pdf").touch()
    encrypted = PdfWriter(clone_from=tmp_path / "été" / "MIXED.PDF")
    encrypted.encrypt("password")
    encrypted.write(tmp_path / "locked.pdf")
    assert [(page.text, page.metadata) for page in read_pdfs(tmp_path)] == [
        ("Café hours", {"file": "été/MIXED.PDF", "page": 2})
    ]
    output = capsys.readouterr().out
    for expected_text in (
        "cut.pdf: it is damaged",
        "empty.pdf: it is",
        "locked.pdf: it needs a",
        "scan.pdf: it has no",
        "page 1",
    ):
        assert expected_text in output


def test_missing_empty_or_oversized_directory_is_rejected(tmp_path, monkeypatch):
    with pytest.raises(CourseError, match="not a directory"):
        read_pdfs(tmp_path / "absent")
    with pytest.raises(CourseError, match="no PDF"):
        read_pdfs(tmp_path)
    write_pdf(tmp_path / "one.pdf", "Text")
    monkeypatch.setattr(pdfs, "MAX_TOTAL_MEGABYTES", 0)
    with pytest.raises(CourseError, match="the limit is 0"):
        read_pdfs(tmp_path)


def test_hidden_directories_are_skipped_below_the_root(tmp_path, capsys):
    root = tmp_path / ".local"
    for name in ("rules.pdf", ".Trash/rules.pdf", "2026/.ipynb_checkpoints/rules-checkpoint.pdf", ".draft.pdf"):
        write_pdf(root / name, name)
    assert [page.text for page in read_pdfs(root)] == ["rules.pdf"]
    (message,) = capsys.readouterr().out.splitlines()
    assert ".draft.pdf" in message


def test_symbolic_links_are_followed_once_or_reported(tmp_path, capsys):
    root = tmp_path / "root"
    write_pdf(root / "own.pdf", "Own")
    write_pdf(tmp_path / "shared" / "policy.pdf", "Shared")
    links = {
        "linked": tmp_path / "shared",
        "cycle": root,
        "copy.pdf": root / "own.pdf",
        "dangling": tmp_path / "absent",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    assert [page.metadata["file"] for page in read_pdfs(root)] == ["linked/policy.pdf", "own.pdf"]
    output = capsys.readouterr().out
    assert all(name in output for name in ("cycle", "copy.pdf", "dangling"))


def test_form_values_and_comments_are_read_and_attachments_are_reported(tmp_path, capsys):
    write_pdf(tmp_path / "form.pdf", "Claim form")
    writer = PdfWriter(clone_from=tmp_path / "form.pdf")
    for name, value in (("Claimant", TextStringObject("Zoë")), ("Urgent", NameObject("/Yes"))):
        field = {"/Subtype": NameObject("/Widget"), "/T": TextStringObject(name), "/V": value}
        writer.add_annotation(0, DictionaryObject({NameObject(key): item for key, item in field.items()}))
    writer.add_annotation(0, FreeText(text="Approved", rect=(0, 0, 90, 20)))
    writer.add_attachment("receipt.pdf", b"content")
    writer.write(tmp_path / "form.pdf")
    assert [page.text for page in read_pdfs(tmp_path)] == ["Claim form\nClaimant: Zoë\nUrgent: Yes\nApproved"]
    assert "receipt.pdf" in capsys.readouterr().out
