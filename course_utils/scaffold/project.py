"""Assembles a project's files in memory, checks them, and writes them."""

import ast
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from jinja2 import Environment, PackageLoader, StrictUndefined
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from .._internal.privacy import PRIVACY_DEFAULTS
from ..errors import CourseError
from ..frameworks.registry import FRAMEWORKS, get_adapter
from ..runs.reporting import get_tool_name
from ..scenarios import SCENARIOS, resolve_scenario
from .credentials import reject_secrets
from .data_files import collect_data_files, find_variable_names
from .extraction import Extraction, add_file, extract_scenario
from .graph import DependencyGraph, find_source_file, get_distribution_names
from .requirements import find_distributions, list_constraints, pin_requirement
from .source import COURSE_PACKAGE, MOCK_PACKAGE, Module, list_imports

SERVICE_PACKAGE = "agent_service"
SERVICE_REQUIREMENTS = ("fastapi", "httpx2", "pydantic-settings", "python-dotenv", "uvicorn")
IMPORT_TIMEOUT_SECONDS = 120
LIST_TOOLS_PROGRAM = f"""
import sys
sys.path.insert(0, "")
sys.modules["{COURSE_PACKAGE}"] = None
import scenario
from {SERVICE_PACKAGE}.tool_wrappers import wrap_tool
print("\\nTools:", *(wrap_tool(tool).__name__ for tool in scenario.AGENT_TOOLS))
"""


def create_project(directory: Path, framework: str, scenario_source: str) -> list[str]:
    """Write the project, and return messages about what its user must know or add."""
    if os.path.lexists(directory) and not (directory.is_dir() and not any(directory.iterdir())):
        raise CourseError(f"{directory} exists and is not an empty directory. Choose another: nothing is overwritten.")
    adapter, scenario = get_adapter(framework), resolve_scenario(scenario_source)
    is_built_in = scenario_source in SCENARIOS
    prefix = f"{COURSE_PACKAGE}.scenarios." if is_built_in else "scenario_"  # as resolve_scenario names the module
    module = sys.modules[prefix + Path(scenario_source).stem]
    main = Module(module.__name__, Path(str(module.__file__)))
    extraction = extract_scenario(scenario, main, DependencyGraph(None if is_built_in else main.path.parent))
    reject_secrets(extraction, main.path.parent)
    data_files, messages = collect_data_files(extraction, main.path)
    distribution_names, import_messages = find_distributions(extraction.external_imports)
    messages += [*import_messages, *_describe_computed_imports(extraction)]
    requirements = [*adapter.requirements, *SERVICE_REQUIREMENTS, *distribution_names]
    dependencies = sorted(set(map(pin_requirement, requirements)))
    constraints = list_constraints([*dependencies, "pytest"])
    variable_names = find_variable_names(extraction.user_statements)

    files = _render_templates(
        framework=FRAMEWORKS[framework].title,
        framework_directory=FRAMEWORKS[framework].package.rpartition(".")[2],
        scenario=scenario,
        has_mock_tools=f"{MOCK_PACKAGE}/__init__.py" in extraction.files,
        dependencies=dependencies,
        pytest=pin_requirement("pytest"),
        constraints=constraints,
        privacy_defaults=PRIVACY_DEFAULTS,
        variable_names=variable_names,
        tool_call=adapter.format_tool_call("read_test_code", {"label": "first"}),
        final_answer=adapter.format_final_answer("Scripted answer."),
    )
    files |= dict(_read_agent_files(FRAMEWORKS[framework].package))
    for path, content in [*((path, source.encode()) for path, source in extraction.files.items()), *data_files.items()]:
        add_file(files, path, content)
    _reject_shadowing_modules(extraction.files.keys(), [*dependencies, *constraints])
    _check_tools(files, [get_tool_name(tool) for tool in scenario.tools], messages)
    _write_files(directory, files)

    if data_files:
        messages.append(f"Copied data files: {', '.join(data_files)}.")
    if variable_names:
        messages.append(f"The tools read {', '.join(variable_names)}. Set them in the project's .env.")
    if scenario.setup:
        messages.append("With RUN_SETUP=true, as in .env.example, the service runs the scenario's setup at each start.")
    return messages


def _describe_computed_imports(extraction: Extraction) -> Iterator[str]:
    for statement in extraction.user_statements:
        if re.search(r"\b(import_module|__import__)\((?!'[\w.]+'[,)])", ast.unparse(statement.node)):
            yield f"{statement.location} imports a module by a computed name. Copy that module yourself."


def _render_templates(**values: object) -> dict[str, bytes]:
    loader = PackageLoader(str(__package__))
    environment = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["json"] = partial(json.dumps, indent=4)
    return {
        name.removesuffix(".jinja"): environment.get_template(name).render(values).encode()
        for name in environment.list_templates(extensions=["jinja"])
    }


def _read_agent_files(package: str) -> Iterator[tuple[str, bytes]]:
    """Yield agent.py and what it imports relatively, unchanged, in the layout that those imports need."""
    root = Path(resolve_name(package).__path__[0]).parent
    paths = [root / package.rpartition(".")[2] / "agent.py"]
    for path in paths:
        relative_path = SERVICE_PACKAGE / path.relative_to(root)
        if path.parent != root:
            yield (relative_path.parent / "__init__.py").as_posix(), b""
        yield relative_path.as_posix(), path.read_bytes()
        for name in list_imports(ast.parse(path.read_bytes()), ".".join(relative_path.parent.parts)):
            if (module_name := name.removeprefix(f"{SERVICE_PACKAGE}.")) != name:
                file = find_source_file(root, module_name) or find_source_file(root, module_name.rpartition(".")[0])
                paths += [file] if file and file not in paths else []


def _reject_shadowing_modules(paths: Iterable[str], requirements: list[str]) -> None:
    """A user's module comes first on the project's sys.path, so `agents.py` would hide the OpenAI Agents SDK."""
    distribution_names = {Requirement(line).name for line in requirements}
    for path in paths:
        name = path.partition("/")[0].removesuffix(".py")
        providers = distribution_names.intersection(map(canonicalize_name, get_distribution_names().get(name, [])))
        if providers or name in sys.stdlib_module_names or name == SERVICE_PACKAGE:
            raise CourseError(f"{path} would hide the module {name}, which the project may need. Rename it.")


def _check_tools(files: dict[str, bytes], tool_names: list[str], messages: list[str]) -> None:
    """Import the tools without the course, in a temporary copy because importing may create files. None is called."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        _write_files(Path(directory), files)
        try:
            process = subprocess.run(
                [sys.executable, "-X", "utf8", "-c", LIST_TOOLS_PROGRAM],
                cwd=directory,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=IMPORT_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            cause = f"Importing them took more than {IMPORT_TIMEOUT_SECONDS} seconds."
        else:
            if process.returncode == 0 and " ".join(["Tools:", *tool_names]) in process.stdout.splitlines():
                return
            cause = (process.stderr if process.returncode else process.stdout).strip().rpartition("\n")[2]
    raise CourseError(" ".join([f"The tools {', '.join(tool_names)} do not load in the project.", cause, *messages]))


def _write_files(directory: Path, files: dict[str, bytes]) -> None:
    """Write all of `files`, or remove what was created."""
    created_paths = []
    try:
        for relative_path, content in files.items():
            path = directory.absolute() / relative_path
            for parent in reversed(path.parents):
                if not parent.is_dir():
                    parent.mkdir()
                    created_paths.append(parent)
            with path.open("xb") as file:
                created_paths.append(path)
                file.write(content)
    except BaseException as error:
        for path in reversed(created_paths):
            path.rmdir() if path.is_dir() else path.unlink()
        if isinstance(error, OSError):
            raise CourseError(f"Could not write {error.filename or directory}: {error.strerror}.") from None
        raise
