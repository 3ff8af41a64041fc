"""Recognizes keys, so that none is copied into a project."""

import ast
import os
import re
from pathlib import Path

from dotenv import dotenv_values

from ..errors import CourseError
from ..settings import read_variables
from .extraction import Extraction

MIN_KEY_LENGTH = 12
SECRET_VARIABLE_PATTERN = re.compile(r"(key|token|secret|password)$", re.IGNORECASE)
CREDENTIALS_FILE_PATTERN = re.compile(
    r"(^|/)\.|credential|secret|password|(\b|_)(token|key)s?\b|\.(env|pem|p12|pfx)$|id_rsa"
)
KEY_PATTERN = re.compile(
    rb"""\b(sk-|nvapi-|hf_|gh[pos]_|xox[bp]-|AIza)(?=[\w-]*\d)[\w-]{20,} | \bAKIA[A-Z0-9]{16} | PRIVATE\ KEY-----
    | ://[^\s/:@"']+:[^\s/@"'{}$<>]+@  # a password in a URL
    | (?i:(api.?key|_key|token|secret|password)["']?(:\ str)?\s*[=:,]\s*["']|Bearer\ )
      (?=[\w+/=-]*\d)(?=[\w+/=-]*[a-z])[\w+/=-]{16,}["']""",
    re.VERBOSE,
)


def reject_secrets(extraction: Extraction, directory: Path) -> None:
    for statement in extraction.user_statements:
        if contains_secret(ast.unparse(statement.node).encode(), directory):
            raise CourseError(f"{statement.location} appears to contain a credential. Read it from os.environ instead.")
    for path, source in extraction.files.items():
        if contains_secret(source.encode(), directory):
            raise CourseError(f"A comment that would be copied to {path} appears to contain a credential. Remove it.")


def is_credentials_file(relative_path: Path) -> bool:
    return bool(CREDENTIALS_FILE_PATTERN.search(relative_path.as_posix().lower()))


def contains_secret(content: bytes, directory: Path) -> bool:
    """Search `content` for KEY_PATTERN, and for the value of each variable that matches SECRET_VARIABLE_PATTERN."""
    variables = [*os.environ.items(), *read_variables().items(), *dotenv_values(directory / ".env").items()]
    keys = [
        os.fsencode(value)
        for name, value in variables
        if value and len(value) >= MIN_KEY_LENGTH and SECRET_VARIABLE_PATTERN.search(name)
    ]
    return any(key in content for key in keys) or bool(KEY_PATTERN.search(content))
