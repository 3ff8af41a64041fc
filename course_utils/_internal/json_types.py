"""Decoded JSON, and conversion to it."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

Json = dict[str, Any]


def to_jsonable(value: Any, ancestor_ids: tuple[int, ...] = ()) -> Any:
    """Convert any value that a user's tool takes or returns. What JSON cannot hold becomes its `repr`."""
    from pydantic_core import to_jsonable_python

    if isinstance(value, str | int | None) and type(value).__module__ == "builtins":
        return value
    if id(value) in ancestor_ids:
        return "[circular reference]"
    ancestor_ids = (*ancestor_ids, id(value))
    if is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return {
            key if isinstance(key, str) else str(key): to_jsonable(item, ancestor_ids) for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [to_jsonable(item, ancestor_ids) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value)
    try:
        return to_jsonable_python(value, fallback=repr)
    except ValueError:  # bytes that are not UTF-8, or a circular reference
        return repr(value)
