"""Finds which top-level statements need which others, across a user's modules and the course's mock tools."""

import ast
import builtins
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

from ..errors import CourseError
from ..paths import PACKAGE_DIRECTORY
from .source import COURSE_PACKAGE, MOCK_MODULE, Module, Statement


class DependencyGraph:
    """Modules are parsed when a statement first refers to them. None is executed."""

    def __init__(self, directory: Path | None) -> None:
        self.directory = directory  # where the user's modules are, or None for a built-in scenario
        self._modules: dict[str, Module | None] = {}
        self._dependencies: dict[Statement, list[Statement]] = {}

    def find_module(self, name: str) -> Module | None:
        """Return a module of the user's, or a mock tools' module. Any other name gives None."""
        if name not in self._modules:
            root = (
                PACKAGE_DIRECTORY.parent if MOCK_MODULE.match(name) else self.directory if self.is_local(name) else None
            )
            path = find_source_file(root, name) if root else None
            try:
                self._modules[name] = Module(name, path) if path else None
            except (SyntaxError, UnicodeError) as error:  # a function imports it, so it has not been loaded yet
                raise CourseError(f"Could not parse {path}: {error}") from None
        return self._modules[name]

    def is_local(self, name: str) -> bool:
        top_name = name.partition(".")[0]
        if self.directory is None or top_name in ("", COURSE_PACKAGE):
            return False
        if find_source_file(self.directory, top_name):
            return True
        # A directory with no __init__.py is imported only if nothing else has its name.
        is_installed = top_name in sys.stdlib_module_names or top_name in get_distribution_names()
        return (self.directory / top_name).is_dir() and not is_installed

    def list_imported_modules(self, statement: Statement) -> Iterator[Module]:
        """Importing `a.b` also executes `a`."""
        for parts in (name.split(".") for name in statement.imports):
            yield from filter(None, (self.find_module(".".join(parts[: end + 1])) for end in range(len(parts))))

    def collect(self, roots: Iterable[Statement]) -> list[Statement]:
        """Return `roots` and all that they need, nearest first."""
        statements = list(seen := dict.fromkeys(roots))
        for statement in statements:
            if statement not in self._dependencies:
                self._dependencies[statement] = list(self._find_dependencies(statement))
            new_statements = dict.fromkeys(item for item in self._dependencies[statement] if item not in seen)
            seen |= new_statements
            statements += new_statements
        return statements

    def find_course_import(self, statement: Statement) -> Statement | None:
        """Return an import that `statement` needs, and that a standalone project cannot have."""
        return next(filter(_imports_course, self.collect([statement])), None)

    def _find_dependencies(self, statement: Statement) -> Iterator[Statement]:
        for name in statement.imports:
            yield from self._resolve_import(name)
        for reference in sorted(statement.references):
            yield from self._resolve_global(statement.module, reference, frozenset())

    def _resolve_import(self, name: str, seen: frozenset[str] = frozenset()) -> Iterator[Statement]:
        parts = name.split(".")
        for end in range(1, len(parts)):
            if (module := self.find_module(".".join(parts[:end]))) and parts[end] != "*":
                yield from self._resolve_global(module, ".".join(parts[end:]), seen)

    def _resolve_global(self, module: Module, reference: str, seen: frozenset[str]) -> Iterator[Statement]:
        name, dot, attributes = reference.partition(".")
        if f"{module.name}.{name}" in seen:  # such as `from .search import search` in a package
            return
        seen |= {f"{module.name}.{name}"}
        definitions = [statement for statement in module.statements if name in statement.defined_names]
        yield from definitions
        for statement in definitions:
            match statement.node:
                case ast.Import([ast.alias(asname=None)]):
                    yield from self._resolve_import(reference, seen)
                case ast.Import() | ast.ImportFrom() if statement.imports:
                    yield from self._resolve_import(statement.imports[0] + dot + attributes, seen)
        for statement in module.statements if not definitions and not hasattr(builtins, name) else ():
            if "*" in statement.defined_names:
                origin = statement.imports[0].removesuffix(".*")
                targets = list(self._resolve_import(f"{origin}.{reference}", seen))
                if targets or (_imports_course(statement) and name in dir(sys.modules.get(origin))):
                    yield from (statement, *targets)


def find_source_file(root: Path, module_name: str) -> Path | None:
    path = root.joinpath(*module_name.split("."))
    return next((file for file in (path / "__init__.py", path.with_name(f"{path.name}.py")) if file.is_file()), None)


@cache
def get_distribution_names() -> dict[str, list[str]]:
    """From each installed top-level module's name to the distributions that provide it."""
    return dict(packages_distributions())


def _imports_course(statement: Statement) -> bool:
    """An import of the mock tools does not count, if `Module.render` can redirect it to their copy."""
    match statement.node:
        case ast.ImportFrom(module) if module != COURSE_PACKAGE:
            can_redirect = True
        case ast.Import([alias]):
            can_redirect = alias.asname is not None
        case _:
            can_redirect = False
    names = [name for name in statement.imports if name.partition(".")[0] == COURSE_PACKAGE]
    return any(not (can_redirect and MOCK_MODULE.match(name)) for name in names)
