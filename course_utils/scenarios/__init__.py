"""A scenario is an agent's instructions and tools, with tasks and the scorers that grade them."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import CourseError

if TYPE_CHECKING:  # `course --help` reads SCENARIOS, so this module imports the rest on first use
    from .scenario import Scenario

SCENARIOS = ("coffee", "travel", "gala", "support")
type ScenarioSource = Scenario | str | PathLike[str]  # a string is a built-in scenario's name, or a file's path


def scenario_named(name: str) -> "Scenario":  # noqa: UP037  # quoted, or Jupyter could not show the signature
    if name not in SCENARIOS:
        raise CourseError(
            f"There is no scenario named {name!r}. Choose from: {', '.join(SCENARIOS)}, or give the path of a .py file."
        )
    scenario: Scenario = import_module(f".{name}", __name__).SCENARIO
    return scenario


def resolve_scenario(source: ScenarioSource) -> Scenario:
    from .loader import load_scenario_file
    from .scenario import Scenario

    if isinstance(source, Scenario):
        return source
    if not isinstance(source, str | PathLike):
        raise CourseError(f"scenario must be a Scenario, a name or the path of a .py file, got {source!r}.")
    path = Path(source).expanduser()
    return load_scenario_file(path) if path.suffix.lower() == ".py" else scenario_named(str(source))
