"""Checks that need no model: the libraries, the `.env` file and COURSE_HOME."""

import platform
from difflib import get_close_matches
from importlib.metadata import PackageNotFoundError, requires, version

from packaging.requirements import Requirement

from ..errors import CourseError
from ..settings import Settings, read_variables
from .finding import Finding


def check_libraries() -> Finding:
    pins = [Requirement(line) for line in requires("agents-side-by-side") or []]
    required_pins = [pin for pin in pins if pin.marker is None or pin.marker.evaluate({"extra": ""})]
    if mismatched_names := [pin.name for pin in required_pins if not _is_installed(pin)]:
        names = ", ".join(mismatched_names[:5]) + f" and {len(mismatched_names) - 5} more" * (len(mismatched_names) > 5)
        advice = "Recordings may not match. Run `uv sync` in a clone, or install the course again."
        return Finding("Problem", "Libraries", f"Missing, or not the tested version: {names}. {advice}")
    return Finding("OK", "Libraries", f"Python {platform.python_version()}, with the tested version of each library.")


def check_variable_names(settings: Settings) -> Finding:
    known_names = [f"COURSE_{name.upper()}" for name in Settings.model_fields if name != "provider_variables"]
    for name in read_variables():
        if name not in known_names and (close_matches := get_close_matches(name, known_names, cutoff=0.85)):
            return Finding("Problem", "Settings", f"There is no setting named {name}. Did you mean {close_matches[0]}?")
    summary = f"COURSE_MODEL={settings.model}, COURSE_REPLAY={settings.replay}, COURSE_TOOLS={settings.tools}."
    return Finding("OK", "Settings", summary)


def check_home(settings: Settings) -> Finding:
    try:
        settings.create_directory("")
    except CourseError as error:
        return Finding("Problem", "Storage", str(error))
    return Finding("OK", "Storage", f"Models, progress and traces are kept in {settings.home}")


def _is_installed(pin: Requirement) -> bool:
    try:
        return pin.specifier.contains(version(pin.name), prereleases=True)
    except PackageNotFoundError:
        return False
