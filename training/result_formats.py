"""The formats in which tools return the same records."""

import json
from dataclasses import dataclass
from random import Random
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True)
class ResultFormat:
    style: str

    @classmethod
    def sample(cls, rng: Random) -> ResultFormat:
        return cls(rng.choices(["plain", "wrapped", "json", "lines", "inline", "prose"], [18, 2, 1, 2, 2, 2])[0])

    def format_result(self, result: Any) -> Any:
        """Format a record or a list of records. Any other result is returned unchanged."""
        match result:
            case dict():
                return self._format_record(result)
            case [dict(), *_]:
                return self._format_records(result)
            case _:
                return result

    def _format_record(self, record: Record) -> Any:
        labelled_values = [(name.replace("_", " "), value) for name, value in record.items()]
        match self.style:
            case "plain":
                return record
            case "wrapped":
                return {"ok": True, "data": record}
            case "json":
                return json.dumps(record, ensure_ascii=False)
            case "lines":
                return "\n".join(f"{name.capitalize()}: {value}" for name, value in labelled_values)
            case "inline":
                return " | ".join(f"{name}={value}" for name, value in record.items())
            case _:
                return "; ".join(f"{name} {value}" for name, value in labelled_values)

    def _format_records(self, records: list[Record]) -> Any:
        match self.style:
            case "plain":
                return records
            case "wrapped":
                return {"count": len(records), "results": records}
            case "json":
                return json.dumps(records, ensure_ascii=False)
            case _:
                rows = [self._format_row(row_number, record) for row_number, record in enumerate(records, start=1)]
                return "\n".join(rows)

    def _format_row(self, row_number: int, record: Record) -> str:
        (_, name), *other_fields = [(key, value) for key, value in record.items() if key != "rank"]
        details = ", ".join(f"{key.replace('_', ' ')}: {value}" for key, value in other_fields)
        bullet = "-" if self.style == "inline" and "rank" not in record else f"{row_number}."
        return f"{bullet} {name} ({details})" if details else f"{bullet} {name}"
