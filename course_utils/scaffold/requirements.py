"""Pins a project's dependencies, and all that they require, to the versions that the course tests."""

import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution, files, requires, version
from importlib.util import find_spec

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from ..errors import CourseError
from .graph import get_distribution_names

COURSE_DISTRIBUTION = "agents-side-by-side"


def find_distributions(imports: Iterable[str]) -> tuple[set[str], list[str]]:
    """Return the distributions that provide the dotted names in `imports`, and a message for each missing one."""
    distribution_names, messages = set(), []
    for parts in sorted(name.split(".") for name in imports):
        if parts[0] in sys.stdlib_module_names:
            continue
        if not (candidates := get_distribution_names().get(parts[0])):
            if spec := find_spec(parts[0]):
                raise CourseError(
                    f"The tools import {parts[0]} from {spec.origin}, which belongs to no installed distribution. "
                    "Move it beside the scenario file."
                )
            messages.append(f"The tools import {parts[0]}, which is not installed. Add its distribution with `uv add`.")
            continue
        for end in range(2, len(parts) + 1) if len(candidates) > 1 else ():  # a namespace package, such as `google`
            candidates = [name for name in candidates if _provides_module(name, parts[:end])] or candidates
        for name in candidates:
            if distribution(name).read_text("direct_url.json"):  # an index's package of that name may be another's
                messages.append(f"{name} was installed from a path or a URL. Add it to the project with `uv add`.")
            else:
                distribution_names.add(name)
    return distribution_names, list(dict.fromkeys(messages))


def pin_requirement(line: str) -> str:
    """A distribution that the course does not have is pinned to its installed version."""
    requirement = Requirement(line)
    name = canonicalize_name(requirement.name)
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    return name + extras + (_read_tested_pins().get(name) or f"=={Version(version(name)).public}")


def list_constraints(lines: list[str]) -> list[str]:
    """Return a pin for each indirect dependency of `lines` that the course tests."""
    requirements = [Requirement(line) for line in lines]
    for requirement in requirements:
        requirements += [child for child in _list_requirements(requirement) if child not in requirements]
    names = [canonicalize_name(requirement.name) for requirement in requirements]
    return sorted(map(pin_requirement, set(names).difference(names[: len(lines)]).intersection(_read_tested_pins())))


@cache
def _list_requirements(requirement: Requirement) -> list[Requirement]:
    """Return what an installed distribution requires on this platform, with the extras of `requirement`."""
    try:
        children = [Requirement(line) for line in requires(requirement.name) or []]
    except PackageNotFoundError:
        return []
    environments = [{"extra": extra} for extra in ("", *requirement.extras)]
    return [child for child in children if not child.marker or any(map(child.marker.evaluate, environments))]


@cache
def _read_tested_pins() -> dict[str, str]:
    requirements = _list_requirements(Requirement(COURSE_DISTRIBUTION))
    return {canonicalize_name(requirement.name): str(requirement.specifier) for requirement in requirements}


def _provides_module(distribution_name: str, parts: list[str]) -> bool:
    return any(list(path.with_suffix("").parts[: len(parts)]) == parts for path in files(distribution_name) or [])
