"""Extracts a scenario's instructions and tools as source files that do not import the course."""

import ast
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pprint import pformat
from typing import Any

from ..errors import CourseError
from ..runs.reporting import get_tool_name
from ..scenarios.scenario import Scenario
from .graph import DependencyGraph
from .source import COURSE_PACKAGE, MOCK_MODULE, MOCK_PACKAGE, Module, Statement

SCENARIO_FILE = "scenario.py"
MOCK_PACKAGE_SOURCE = '"""Mock tools: their data is fictional, and they contact no service. Replace them."""\n'


@dataclass(frozen=True)
class Extraction:
    files: dict[str, str]  # by relative path
    user_statements: list[Statement]  # those that are not from the course
    external_imports: set[str]


def extract_scenario(scenario: Scenario, main: Module, graph: DependencyGraph) -> Extraction:
    """In scenario.py, AGENT_INSTRUCTIONS, AGENT_TOOLS and AGENT_SETUP replace SCENARIO."""
    original_statements = main.statements
    imports, assignments = _create_definitions(scenario, main, graph)
    main.append_source(f"\n\n{imports}{assignments}")
    roots = main.statements[len(original_statements) :]
    kept = dict.fromkeys(required := graph.collect(roots))
    variables = {statement for statement in required if isinstance(statement.node, ast.Assign | ast.AnnAssign)}
    modules = [main]
    for module in modules:
        kept |= dict.fromkeys(graph.collect(_find_own_statements(module, graph, variables)))
        imported_modules = [imported for statement in kept for imported in graph.list_imported_modules(statement)]
        new_modules = dict.fromkeys([*imported_modules, *(statement.module for statement in kept)])
        modules += [module for module in new_modules if module not in modules]

    files = {SCENARIO_FILE: main.render(kept)}
    for module in modules[1:]:
        suffix = "/__init__.py" if module.path.name == "__init__.py" else ".py"
        path = MOCK_MODULE.sub(MOCK_PACKAGE, module.name).replace(".", "/") + suffix
        add_file(files, path, MOCK_PACKAGE_SOURCE if module.name == f"{COURSE_PACKAGE}.tools" else module.render(kept))
    names = {name for statement in kept for name in statement.imports}
    external_imports = {name for name in names if not (graph.is_local(name) or MOCK_MODULE.match(name))}
    return Extraction(files, [statement for statement in kept if not statement.module.is_from_course], external_imports)


def add_file[Content](files: dict[str, Content], path: str, content: Content) -> None:
    if path.casefold() in map(str.casefold, files):
        raise CourseError(f"The scenario uses a file named {path}, and the project has its own. Rename yours.")
    files[path] = content


def _find_own_statements(module: Module, graph: DependencyGraph, variables: set[Statement]) -> Iterator[Statement]:
    """Yield what stays even if no tool refers to it: all of a user's code, except what only the course needs."""
    statements = module.statements
    if module.is_from_course:
        yield from (item for item in statements[:1] if isinstance(item.node, ast.Expr))  # the docstring
        return
    removed = [
        statement
        for statement in statements
        if statement.is_main_block or "SCENARIO" in statement.defined_names or graph.find_course_import(statement)
    ]
    used_by_removed = set(graph.collect(removed))
    for statement in statements:
        needed = graph.collect([statement])
        if statement in removed or any("SCENARIO" in item.defined_names for item in needed):
            continue
        # `skus = seed_database()` fills the tools' state, even if only the tasks read `skus`.
        if statement not in used_by_removed or (statement.may_have_side_effects and variables.intersection(needed)):
            yield statement


def _create_definitions(scenario: Scenario, main: Module, graph: DependencyGraph) -> tuple[str, str]:
    """Return imports and assignments. An argument of Scenario(...) is kept as written unless it needs the course."""
    call_source, arguments = _read_scenario_arguments(main)
    imports: list[str] = []

    def find_obstacle(source: str) -> Statement | None:
        return graph.find_course_import(Statement(main, ast.parse(source).body[0]))

    def find_expression(function: Callable[..., Any], label: str) -> str:
        """Look among the expressions of the `tools` list, then the file's variables, then the function's module."""
        candidates = [(name, "") for name, value in vars(sys.modules[main.name]).items() if value is function]
        if len(items := getattr(arguments.get("tools"), "elts", [])) == len(scenario.tools):
            pairs = zip(items, scenario.tools, strict=True)
            candidates += [
                (ast.unparse(item), "") for item, tool in pairs if tool is function and "*" not in ast.unparse(item)
            ]
        name, origin = getattr(function, "__name__", ""), getattr(function, "__module__", "")
        if origin != main.name and getattr(sys.modules.get(origin), name, None) is function:
            candidates.append((name, f"from {origin} import {name}\n"))
        cause = "It is not a module-level name. Assign it to one, or write it in SCENARIO = Scenario(tools=[...])."
        for expression, import_line in candidates:
            if not (obstacle := find_obstacle(import_line or expression)):
                imports.append(import_line)
                return expression
            name = next(name for name in obstacle.imports if name.startswith(COURSE_PACKAGE))
            cause = f"It needs {name} ({obstacle.location}), and the project cannot import the course."
        raise CourseError(f"Could not extract {label}. {cause}")

    sources = {name: _format_argument(call_source, node) for name, node in arguments.items()}
    sources = {name: source for name, source in sources.items() if not find_obstacle(source)}
    instructions = sources.get("instructions") or pformat(scenario.instructions, width=100)
    tools = sources.get("tools") or "[{}]".format(
        ", ".join(find_expression(tool, f"the tool {get_tool_name(tool)}") for tool in scenario.tools)
    )
    assignments = f"AGENT_INSTRUCTIONS = {instructions}\nAGENT_TOOLS = {tools}\n"
    if scenario.setup:
        assignments += f"AGENT_SETUP = {sources.get('setup') or find_expression(scenario.setup, 'setup')}\n"
    return "".join(imports), assignments


def _read_scenario_arguments(main: Module) -> tuple[str, dict[str, ast.expr]]:
    """Return the source and arguments of the last assignment to SCENARIO, if it is a direct call of Scenario."""
    blocks = [block for block in main.blocks if "SCENARIO" in block.statements[0].defined_names]
    source = blocks[-1].code if blocks else ""
    match ast.parse(source).body:
        case [ast.Assign(value=ast.Call() as call) | ast.AnnAssign(value=ast.Call() as call)]:
            has_starred_argument = any(isinstance(argument, ast.Starred) for argument in call.args)
            if ast.unparse(call.func).rpartition(".")[2] == "Scenario" and not has_starred_argument:
                positional = dict(zip(inspect.signature(Scenario).parameters, call.args, strict=False))
                return source, positional | {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    return source, {}


def _format_argument(source: str, node: ast.expr) -> str:
    """Return the argument as it was written: dedented if that keeps its meaning, and otherwise in parentheses."""
    text = ast.get_source_segment(source, node) or ""
    with suppress(SyntaxError):
        if ast.dump(ast.parse(dedented := text.replace("\n    ", "\n"), mode="eval").body) == ast.dump(node):
            return dedented
    return f"(\n    {text}\n)"
