"""Finds the data files and environment variables that the extracted code names."""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from .credentials import contains_secret, is_credentials_file
from .extraction import Extraction
from .source import Statement

MAX_DATA_BYTES = 20_000_000  # in total
GLOB_PATTERN = re.compile(r"[\w/-]*\*[\w*/-]*\.\w+")


def collect_data_files(extraction: Extraction, scenario_path: Path) -> tuple[dict[str, bytes], list[str]]:
    """Return the contents by relative path, and a message for each file that was left out."""
    files: dict[str, bytes] = {}
    messages = []
    directory = scenario_path.parent
    paths = {path for statement in extraction.user_statements for path in _find_named_files(statement, directory)}
    for path in sorted(paths - {scenario_path, *(directory / name for name in extraction.files)}):
        if not path.resolve().is_relative_to(directory) or not path.is_relative_to(directory):
            reason = "it is outside the scenario's directory"
        elif is_credentials_file(path.relative_to(directory)):
            reason = "it may hold a key"
        elif path.stat().st_size + sum(map(len, files.values())) > MAX_DATA_BYTES:
            reason = f"the data files exceed {MAX_DATA_BYTES:,} bytes"
        elif contains_secret(content := path.read_bytes(), directory):
            reason = "it may hold a key"
        else:
            files[path.relative_to(directory).as_posix()] = content
            continue
        messages.append(f"{path} was not copied, because {reason}. Provide it if the tools need it.")
    return files, messages


def find_variable_names(statements: Sequence[Statement]) -> list[str]:
    source = "\n".join(ast.unparse(statement.node) for statement in statements)
    return sorted(set(re.findall(r"\b(?:environ\[|environ\.get\(|getenv\()'(\w+)'(?!\] = )", source)))


def _find_named_files(statement: Statement, directory: Path) -> Iterator[Path]:
    """A string may be a path relative to its module, or to the working directory."""
    for text in _list_path_strings(statement.node):
        for base in (statement.module.path.parent, directory):
            path = Path(os.path.normpath(base / os.path.expanduser(text)))  # noqa: PTH111  # Path.expanduser raises on '~5 kg'
            if GLOB_PATTERN.fullmatch(text) and not text.startswith("/"):
                yield from filter(Path.is_file, base.glob(text))
            elif path.is_file():
                yield path
            elif path.is_dir() and directory in path.parents and not (path / "__init__.py").exists():
                yield from (file for file in path.rglob("*") if file.is_file() and file.suffix not in (".py", ".pyc"))


def _list_path_strings(node: ast.AST) -> Iterator[str]:
    """Yield each string, except dictionary keys. `Path("a") / "b"` also gives "a/b"."""
    match node:
        case ast.Constant(str(text)) if text.strip("./") and text.isprintable():
            yield text.removeprefix("sqlite:///")
        case ast.BinOp(op=ast.Div()):
            strings = [text for side in (node.left, node.right) for text in _list_path_strings(side)]
            yield from [*strings, "/".join(strings[-2:])] if strings else []
        case ast.Dict(values=children):
            yield from (text for child in children for text in _list_path_strings(child))
        case ast.Subscript(value):
            yield from _list_path_strings(value)
        case _:
            yield from (text for child in ast.iter_child_nodes(node) for text in _list_path_strings(child))
