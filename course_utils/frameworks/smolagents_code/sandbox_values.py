"""Copies values into and out of the sandbox, so that its code never holds a host object."""

import dataclasses
import sys
from collections.abc import Hashable, Mapping, Sequence, Set, ValuesView
from datetime import date, timedelta
from datetime import time as time_of_day
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from typing import Any
from uuid import UUID

import pydantic_monty as monty
from pydantic import BaseModel

MAX_EXPORT_BYTES = 10_000_000  # of a tool call's arguments, a final answer or a step's output


@dataclasses.dataclass
class _Record(monty.ClassInstance):
    """A copy of an object's public fields. Its methods and other attributes are not exposed."""

    fields: dict[str, Any] = dataclasses.field(default_factory=dict)

    def get_eager_attrs(self) -> dict[str, Any]:
        return self.fields


def import_value(value: Any, records: dict[UUID, Any]) -> Any:
    """Copy a value as plain data for the sandbox. An object of any other type becomes its `str`."""
    match value:
        case Enum():
            return import_value(value.value, records)
        case None | bool() | str() | bytes() | Decimal() | date() | time_of_day() | timedelta():
            return value
        case Integral():
            return int(value)
        case Real():
            return float(value)
        case Mapping():
            return {import_value(key, records): import_value(item, records) for key, item in value.items()}
        case tuple() if hasattr(value, "_fields"):
            items = [import_value(item, records) for item in value]
            return monty.MontyNamedTuple(type(value).__name__, value._fields, items)
        case tuple():
            return tuple(import_value(item, records) for item in value)
        case Sequence() | Set() | ValuesView():
            items = [import_value(item, records) for item in value]
            return set(items) if isinstance(value, Set) and all(isinstance(item, Hashable) for item in items) else items
        case BaseModel():
            fields = dict(value)
        case _ if dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        case _ if hasattr(value, "__array__") and hasattr(value, "tolist"):  # NumPy's arrays and scalars
            return import_value(value.tolist(), records)
        case _:
            return str(value)
    public_fields = {name: import_value(item, records) for name, item in fields.items() if not name.startswith("_")}
    record = _Record(value, fields=public_fields)
    records[record.id] = value
    return record


def export_value(value: Any, records: dict[UUID, Any]) -> Any:
    """Copy a value from the sandbox, with each record replaced by its original.

    The size is limited because shared references let a small heap hold a value whose text would fill the host's memory.
    """
    total_bytes = 0

    def copy_value(item: Any) -> Any:
        nonlocal total_bytes
        total_bytes += sys.getsizeof(item)
        if total_bytes > MAX_EXPORT_BYTES:
            raise OverflowError(f"A value that leaves the sandbox must be at most {MAX_EXPORT_BYTES} bytes.")
        match item:
            case monty.MontyClassProxy():
                return records[item.id] if item.id in records else copy_value(item.attributes)
            case monty.MontyNamedTuple():
                return item._make(map(copy_value, item))
            case dict():
                return {copy_value(key): copy_value(child) for key, child in item.items()}
            case list() | tuple() | set() | frozenset():
                return type(item)(map(copy_value, item))
        return item

    return copy_value(value)
