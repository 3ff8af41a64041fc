"""Loads a user's scenario from a Python file that defines `SCENARIO`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from .._internal.privacy import PRIVACY_DEFAULTS, TELEMETRY_PREFIXES
from .._internal.user_errors import LIBRARY_PATHS, locate_user_errors
from ..errors import CourseError
from ..settings import ignored_variables
from .scenario import Scenario

_sibling_module_names: set[str] = set()


def load_scenario_file(path: Path) -> Scenario:
    if not path.is_file():
        raise CourseError(f"There is no scenario file {path.absolute()}.")
    module = ModuleType(f"scenario_{path.stem}")
    module.__file__ = str(path.resolve())
    sys.modules[module.__name__] = module  # dataclasses and Pydantic resolve a class's annotations through it
    with locate_user_errors("load the scenario"), _import_from(path.resolve().parent), _allow_dotenv():
        # Compiled from source each time, so that an edit takes effect in a running kernel.
        exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    scenario = getattr(module, "SCENARIO", None)
    if not isinstance(scenario, Scenario):
        raise CourseError(f"{path} must define SCENARIO = Scenario(...), but SCENARIO is {scenario!r}.")
    return scenario


@contextmanager
def _allow_dotenv() -> Iterator[None]:
    """Let the file load its tools' keys. What it loads must not select the course's model or enable telemetry."""
    original_variables = dict(os.environ)
    os.environ.pop("PYTHON_DOTENV_DISABLED", None)
    try:
        yield
    finally:
        for name, value in os.environ.items() - original_variables.items():
            if name.upper().startswith(("COURSE_", *TELEMETRY_PREFIXES, *PRIVACY_DEFAULTS)):
                del os.environ[name]
            else:
                ignored_variables.add((name, value))
        os.environ.update(original_variables | dict(os.environ))


@contextmanager
def _import_from(directory: Path) -> Iterator[None]:
    """Let the file import the modules beside it."""
    while _sibling_module_names:  # another scenario's directory may have a module of the same name
        sys.modules.pop(_sibling_module_names.pop(), None)
    known_module_names = set(sys.modules)
    sys.path.insert(0, str(directory))
    try:
        yield
    finally:
        for name in sys.modules.keys() - known_module_names:
            path = vars(sys.modules[name]).get("__file__") or ""
            if path.startswith(str(directory)) and not path.startswith(LIBRARY_PATHS):
                _sibling_module_names.add(name)
        sys.path.remove(str(directory))
        if str(directory) not in sys.path:
            sys.path.append(str(directory))  # for a tool's lazy imports; last, so that it shadows no framework
