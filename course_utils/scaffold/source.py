"""Splits a Python file into top-level statements, and joins any subset of them again, with their comments."""

import ast
import builtins
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source, resolve_name
from itertools import accumulate
from pathlib import Path
from symtable import SymbolTable, symtable

COURSE_PACKAGE = "course_utils"
MOCK_PACKAGE = "mock_tools"  # in a project, it holds the parts of the course's mock tools that the scenario uses
MOCK_MODULE = re.compile(rf"{COURSE_PACKAGE}\.(?:tools(?!\.live)|_internal(?=\.text\b))")
COURSE_DECORATORS = ("reported", "mock_tool", "mock_or_live_tool", "get_mock")  # none changes what a mock tool returns
MUTATING_METHODS = ("add", "append", "extend", "insert", "setdefault", "update")
ENCODING_DECLARATION = re.compile(r"\A((?:#.*\n)?)#.*coding[:=].*\n")
REMOVED_LINE = "# (removed by course new)"  # it keeps the line numbers of error messages correct until `render`
STATEMENT_END = re.compile(rb"[ \t]*;?[ \t]*(#.*)?\n?")


@dataclass(eq=False)
class Statement:
    """A top-level statement. An import of several names counts as one statement for each name."""

    module: Module
    node: ast.stmt

    @property
    def location(self) -> str:
        return f"{self.module.path}, line {self.node.lineno}"

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @cached_property
    def imports(self) -> list[str]:
        """The absolute dotted names that it imports, at any depth."""
        return list(list_imports(self.node, self.module.package))

    @cached_property
    def defined_names(self) -> set[str]:
        """The global names that it binds, or whose values it fills."""
        if self.is_main_block:
            return set()
        if self.is_import and self.imports[0].endswith(".*"):
            return {"*"}
        symbols = [symbol for symbol in self._symbols.get_symbols() if not symbol.is_comp_iter()]
        names = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
        imports = [item.node.names[0] for item in self.module.statements if isinstance(item.node, ast.Import)]
        return names | (self._mutated_names - {alias.asname or alias.name for alias in imports})

    @cached_property
    def references(self) -> set[str]:
        """The global names that it reads, also with their attributes: `db` and `db.connect`."""
        nodes = list(ast.walk(self.node))
        loops = [node for node in self._walk_executed_nodes() if isinstance(node, ast.For)]
        names = set(_list_global_reads(self._symbols))
        names -= {name for loop in loops for name in re.findall(r"\w+", ast.unparse(loop.target))}
        for node in nodes:
            if annotation := getattr(node, "annotation", None) or getattr(node, "returns", None):
                names.update(re.findall(r"\w+", ast.unparse(annotation)))  # it may be quoted
        attributes = {ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute)}
        return names | {text for text in attributes if re.fullmatch(r"[\w.]+", text) and text.split(".")[0] in names}

    @property
    def may_have_side_effects(self) -> bool:
        if self._mutated_names or getattr(self.node, "decorator_list", None):  # a decorator may register a tool
            return True
        calls = [node for node in self._walk_executed_nodes() if isinstance(node, ast.Call)]
        return any(not hasattr(builtins, ast.unparse(call.func)) for call in calls)

    @property
    def is_main_block(self) -> bool:
        node = self.node
        return isinstance(node, ast.If) and not node.orelse and ast.unparse(node.test) == "__name__ == '__main__'"

    @cached_property
    def _mutated_names(self) -> set[str]:
        names = set()
        for node in self._walk_executed_nodes():
            match node:
                case ast.Subscript(value, ctx=ast.Store()) | ast.Attribute(value, ctx=ast.Store()):
                    names.add(re.split(r"\W", ast.unparse(value))[0])
                case ast.Call(ast.Attribute(ast.Name(name), method)) if method in MUTATING_METHODS:
                    names.add(name)
        return names

    @cached_property
    def _symbols(self) -> SymbolTable:
        return symtable(ast.unparse(self.node), str(self.module.path), "exec")

    def _walk_executed_nodes(self) -> Iterator[ast.AST]:
        """Yield the nodes outside function and class definitions."""
        pending: list[ast.AST] = [self.node]
        while pending:
            if not isinstance(node := pending.pop(), ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                yield node
                pending += ast.iter_child_nodes(node)


@dataclass
class Block:
    """The text of one statement as the author wrote it."""

    leading_text: str  # blank lines and comments
    code: str
    trailing_comment: str
    node: ast.stmt
    statements: list[Statement]


@dataclass(eq=False)
class Module:
    name: str
    path: Path
    blocks: list[Block] = field(default_factory=list)

    def __post_init__(self) -> None:
        source = ENCODING_DECLARATION.sub(
            rf"\1{REMOVED_LINE}\n", decode_source(self.path.read_bytes())
        )  # the copy is UTF-8
        self.append_source(_remove_course_decorators(source, self.package))

    @property
    def package(self) -> str:
        return self.name if self.path.name == "__init__.py" else self.name.rpartition(".")[0]

    @property
    def is_from_course(self) -> bool:
        return self.name.startswith(f"{COURSE_PACKAGE}.")

    @property
    def statements(self) -> list[Statement]:
        return [statement for block in self.blocks for statement in block.statements]

    def append_source(self, source: str) -> None:
        data, position = source.encode(), 0
        for node in ast.parse(source, self.path).body:
            start, end = _get_span(data, node)
            if decorators := getattr(node, "decorator_list", None):
                start = data.rindex(b"@", 0, _get_span(data, decorators[0])[0])
            ending = STATEMENT_END.match(data, end)
            assert ending  # the pattern matches empty text
            comment = f"  {ending[1].decode()}" if ending[1] else ""
            statements = [Statement(self, part) for part in _split_import(node)]
            self.blocks.append(
                Block(data[position:start].decode(), data[start:end].decode(), comment, node, statements)
            )
            position = ending.end()

    def render(self, kept: Container[Statement]) -> str:
        """Return the source of the `kept` statements. The first comment, which may be a licence, always stays."""
        text, blank_line_count = "", 0
        for index, block in enumerate(self.blocks):
            comments = block.leading_text.lstrip("\n")
            blank_line_count = max(blank_line_count, len(block.leading_text) - len(comments))
            if statements := [statement for statement in block.statements if statement in kept]:
                code = self._render_import(block, statements) if statements[0].is_import else block.code
                text += "\n" * blank_line_count + comments + code + block.trailing_comment + "\n"
                blank_line_count = 0
            elif index == 0:
                text += comments
        return text.replace(f"{REMOVED_LINE}\n", "").lstrip("\n")

    def _render_import(self, block: Block, statements: list[Statement]) -> str:
        is_from_course = any(statement.imports[0].startswith(f"{COURSE_PACKAGE}.") for statement in statements)
        if statements == block.statements and not is_from_course:
            return block.code
        names = ", ".join(ast.unparse(statement.node).partition("import ")[2] for statement in statements)
        if isinstance(block.node, ast.Import):
            return MOCK_MODULE.sub(MOCK_PACKAGE, f"import {names}")
        origin = MOCK_MODULE.sub(MOCK_PACKAGE, statements[0].imports[0].rpartition(".")[0])
        return f"from {origin} import {names}"


def list_imports(tree: ast.AST, package: str) -> Iterator[str]:
    """Yield `a.b` for each `import a.b`, `from a import b` and `import_module("a.b")`."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level) if package or not level:
                origin = resolve_name("." * level + (module or ""), package)
                yield from (f"{origin}.{alias.name}" for alias in names)
            case ast.Call(ast.Name("import_module") | ast.Attribute(attr="import_module"), [ast.Constant(str(name))]):
                yield resolve_name(name, package) if package else name.lstrip(".")


def _split_import(node: ast.stmt) -> list[ast.stmt]:
    match node:
        case ast.Import(names):
            return [ast.copy_location(ast.Import([alias]), node) for alias in names]
        case ast.ImportFrom(module, names, level):
            return [ast.copy_location(ast.ImportFrom(module, [alias], level), node) for alias in names]
    return [node]


def _list_global_reads(table: SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_global() and symbol.is_referenced() and not symbol.is_comp_iter():
            yield symbol.get_name()
    for child in table.get_children():
        yield from _list_global_reads(child)


def _get_span(data: bytes, node: ast.stmt | ast.expr) -> tuple[int, int]:
    """`ast` counts columns in UTF-8 bytes."""
    offsets = [0, *accumulate(map(len, data.splitlines(keepends=True)))]
    return offsets[node.lineno - 1] + node.col_offset, offsets[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)


def _remove_course_decorators(source: str, package: str) -> str:
    """Remove each `@reported` line, and replace `reported(tool)` with `tool`."""
    data, tree, names = source.encode(), ast.parse(source), set[str]()
    for node in (part for statement in tree.body for part in _split_import(statement)):
        if isinstance(node, ast.Import | ast.ImportFrom) and COURSE_PACKAGE in str([*list_imports(node, package)]):
            name, bound_name = node.names[0].name, node.names[0].asname or node.names[0].name
            names.update([bound_name] if name in COURSE_DECORATORS else COURSE_DECORATORS if name == "*" else [])
            names.update(f"{bound_name}.{decorator}" for decorator in COURSE_DECORATORS)
    for child in ast.walk(tree):
        for decorator in getattr(child, "decorator_list", []):
            if ast.unparse(decorator) in names:
                start, end = _get_span(data, decorator)
                data = data[: data.rfind(b"\n", 0, start) + 1] + REMOVED_LINE.encode() + data[data.index(b"\n", end) :]
                return _remove_course_decorators(data.decode(), package)
        if isinstance(child, ast.Call) and child.args and ast.unparse(child.func) in names:
            (start, end), argument = _get_span(data, child), ast.unparse(child.args[0]).encode()
            return _remove_course_decorators((data[:start] + argument + data[end:]).decode(), package)
    return source
