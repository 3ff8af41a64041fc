"""Fills the placeholders of a dialogue with random values. data/README.md lists their forms."""

import re
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from course_utils.scenarios import judge

from .values import sample_distinct

PLACEHOLDER_PATTERN = re.compile(r"<<([^<>]+)>>|<(?! )([^<>]+)>")
VARIABLE_PATTERN = re.compile(r"([a-z]+)([2-5]?)")
SERIES_LENGTH = 5
LEVELS = ("low", "mid", "high")


@dataclass(frozen=True)
class Scope:
    """Within a scope, a placeholder always has the same value."""

    rng: Random
    custom_kinds: dict[str, list[str]]
    values: dict[str, Any] = field(default_factory=dict)

    def create_child(self) -> Scope:
        return replace(self, values=dict(self.values))

    def fill_placeholders(self, text: str) -> str:
        return PLACEHOLDER_PATTERN.sub(
            lambda match: f"<{match[1]}>" if match[1] else str(self._evaluate(match[2], text)), text
        )

    def _evaluate(self, placeholder: str, text: str) -> Any:
        if placeholder.startswith("="):
            names = {name for name in re.findall(r"[a-z]+\d?", placeholder) if name != "round"}
            return eval(placeholder[1:], {name: self._get_variable(name) for name in names})
        if "/" in placeholder:
            return self.values.setdefault(placeholder, self.rng.choice(placeholder.split("/")))
        match placeholder.split():
            case ["judge"]:
                return judge.INSTRUCTIONS.format(rubric="").rstrip().replace("\n", r"\n")
            case ["max" | "min" as extreme, kind, *other_kinds]:
                select = max if extreme == "max" else min
                suffix = select(re.findall(rf"<{kind}(\d?)>", text), key=lambda end: self._get_variable(kind + end))
                return self._get_variable([kind, *other_kinds][-1] + suffix)
            case _:
                return self._get_variable(placeholder)

    def _get_variable(self, name: str) -> Any:
        if name not in self.values:
            self.values.update(self._sample_series(name))
        return self.values[name]

    def _sample_series(self, name: str) -> dict[str, Any]:
        """Different values for `name` and its numbered siblings, such as person and person2."""
        if name in LEVELS:  # at least 4 apart, so that no comparison is a near tie
            bases = sorted(self.rng.sample(range(5, 95, 6), len(LEVELS)))
            return {level: base + self.rng.randrange(3) for level, base in zip(LEVELS, bases, strict=True)}
        if not (match := VARIABLE_PATTERN.fullmatch(name)):
            raise ValueError(f"<{name}> is not a placeholder. Write <<{name}>> for literal angle brackets.")
        kind = match[1]
        samples = (
            self.rng.sample(self.custom_kinds[kind], SERIES_LENGTH)
            if kind in self.custom_kinds
            else sample_distinct(kind, SERIES_LENGTH, self.rng)
        )
        return {f"{kind}{number if number > 1 else ''}": value for number, value in enumerate(samples, start=1)}
