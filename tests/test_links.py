"""Every relative link resolves, in a clone and in the copy of the material that `course` creates."""

import re

import nbformat
import pytest

from course_utils.lesson_sync import MATERIAL_PATTERNS
from course_utils.paths import CHECKOUT_DIRECTORY

MATERIAL_PATHS = sorted(path for pattern in MATERIAL_PATTERNS for path in CHECKOUT_DIRECTORY.glob(pattern))
PAGE_PATHS = [path for path in MATERIAL_PATHS if path.suffix in (".md", ".ipynb")]


def read_markdown(path):
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    return "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "markdown")


def list_anchors(path):
    headings = re.findall(r"^#+ (.*)", read_markdown(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGE_PATHS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_relative_links_resolve(page):
    for link in re.findall(r"(?:\]\(|^\[\d+\]: )(?!https?:)([^)\s]+)", read_markdown(page), re.MULTILINE):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        assert target in MATERIAL_PATHS, link
        assert not anchor or anchor in list_anchors(target), link
