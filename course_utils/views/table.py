"""Tables of figures. Their text is Markdown, which reads well in a terminal and can be pasted into a page."""

from dataclasses import dataclass
from textwrap import fill

from .view import View, render_view

NOTE_WIDTH = 110


@dataclass(frozen=True)
class Table:
    title: str
    rows: list[dict[str, str]]  # from heading to text
    note: str = ""

    @property
    def markdown(self) -> str:
        rows = [{name: " ".join(text.split()).replace("|", r"\|") for name, text in row.items()} for row in self.rows]
        widths = {name: max(len(name), *(len(row[name]) for row in rows)) for name in rows[0]}
        lines = [{name: name for name in widths}, {name: "-" * width for name, width in widths.items()}, *rows]
        return "\n".join(f"| {' | '.join(line[name].ljust(widths[name]) for name in widths)} |" for line in lines)


def render_tables(*tables: Table, footer: str = "") -> View:
    parts = [f"{table.title}\n{table.markdown}\n{fill(table.note, NOTE_WIDTH)}".rstrip() for table in tables]
    return View("\n\n".join([*parts, footer]).rstrip(), render_view("tables.html", tables=tables, footer=footer))
