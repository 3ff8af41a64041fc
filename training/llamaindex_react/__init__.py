"""LlamaIndex's ReAct agent. Lesson 04 builds one, so the model is trained and evaluated on its text format."""

from collections.abc import Iterator
from contextlib import contextmanager

from course_utils.frameworks.registry import FRAMEWORKS, Framework

NAME = "llamaindex-react"


@contextmanager
def register_react_framework() -> Iterator[None]:
    """Add it to the registry for one block only, because commands and tests run every registered framework."""
    FRAMEWORKS[NAME] = Framework("LlamaIndex (ReAct)", __name__)
    try:
        yield
    finally:
        del FRAMEWORKS[NAME]
