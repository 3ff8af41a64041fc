"""The pattern syntax of the cases.

Matching ignores case and punctuation. Text that starts with `~` has regular expressions, joined by ` & `,
that must all match. In a call, `...` matches any value. In an answer, `a|b` is either phrase.
"""

import re
from typing import Any

from course_utils._internal.text import normalize_text
from course_utils.scenarios.grading import contains_phrase, extract_numbers


def matches_pattern(value: Any, pattern: Any) -> bool:
    """Whether an argument or a JSON value matches `pattern`. Types must agree, and list order is ignored."""
    match pattern:
        case bool() | None:
            return value is pattern
        case int() | float():
            return not isinstance(value, bool) and bool(value == pattern)
        case str() if pattern.startswith("~"):
            return all(re.search(regex, str(value), re.IGNORECASE | re.DOTALL) for regex in pattern[1:].split(" & "))
        case str():
            return isinstance(value, str) and normalize_text(value) == normalize_text(pattern)
        case list():
            same_size = isinstance(value, list) and len(value) == len(pattern)
            return same_size and all(any(matches_pattern(item, subpattern) for item in value) for subpattern in pattern)
        case dict():
            same_keys = isinstance(value, dict) and value.keys() == pattern.keys()
            return same_keys and all(matches_pattern(value[key], subpattern) for key, subpattern in pattern.items())
    return pattern is ...


def contains_pattern(text: str, pattern: str | float) -> bool:
    if not isinstance(pattern, str):
        return pattern in extract_numbers(text)
    if pattern.startswith("~"):
        return matches_pattern(text, pattern)
    return any(contains_phrase(text, phrase) for phrase in pattern.split("|"))
