"""The state and the helper functions that the tools of both parts share."""

from collections.abc import Mapping
from typing import Any

from course_utils._internal.json_types import Json
from course_utils._internal.text import normalize_text
from course_utils.runs.reporting import Tool

state: dict[str, Json] = {}  # by a record's key, the fields that a variant's setup or a tool call has changed


def mark_state_changing[ToolT: Tool](tool: ToolT) -> ToolT:
    vars(tool)["changes_state"] = True
    return tool


def is_state_changing(tool: Tool) -> bool:
    return getattr(tool, "changes_state", False)


def read_record(records: Mapping[str, Any], key: str) -> Any:
    """Match `key` in any letter case. An error is returned, not raised, because an exception ends some agents' runs."""
    for record_key, record in records.items():
        if normalize_text(record_key) == normalize_text(key):
            return record | state[record_key] if record_key in state else record
    return {"error": f"There is no record for {key!r}."}


def update_record(records: Mapping[str, Any], key: str, **fields: Any) -> Json:
    """Match `key` exactly, as `ExpectedCall` does, so that a call that succeeds is not graded as misspelt."""
    if key not in records:
        return {"error": f"There is no record for {key!r}."}
    state[key] = state.get(key, {}) | fields
    return {"updated": key} | fields
