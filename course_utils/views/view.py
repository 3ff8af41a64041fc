"""The base class of views, and their templates."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

MAX_CHARACTERS = 4000  # of one text; the run itself keeps all of it
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True, repr=False)
class View:
    """Jupyter shows the HTML; a terminal, `print` and the tests see the text."""

    text: str
    html: str

    def __repr__(self) -> str:
        return escape_control_characters(self.text)

    def _repr_html_(self) -> str:
        return self.html


def escape_control_characters(text: str) -> str:
    """Text from a model or a tool must not send escape codes to a terminal."""
    return CONTROL_CHARACTERS.sub("\ufffd", text.replace("\r\n", "\n"))


def render_view(template: str, **values: object) -> str:
    """A view's HTML, marked so that "$3 and $4" is not rendered as a formula."""
    return f'<div class="mathjax_ignore tex2jax_ignore">\n{render_template(template, **values)}</div>'


def render_template(template: str, **values: object) -> str:
    """Render one of the files in templates/. Every value is escaped, so text from a model or a tool stays text."""
    return _get_environment().get_template(template).render(values)


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_tokens(count: int | None) -> str:
    return "unknown" if count is None else f"{count:,}"


def truncate_text(text: str, limit: int = MAX_CHARACTERS) -> str:
    excess_length = len(text) - limit
    return text if excess_length <= 0 else f"{text[:limit]} [and {format_count(excess_length, 'more character')}]"


@cache
def _get_environment() -> Environment:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["tokens"] = format_tokens
    return environment
