"""Helpers for graders: they find a run's tool calls, check their order, and parse the answer."""

import re
from collections.abc import Iterable

from .._internal.text import normalize_text
from ..runs.log import Step
from ..runs.run import Run

RECOMMENDATION_PATTERN = (
    r"recommend\w*|suggest\w*|pick|choose|choice|go (?:with|to|for)|head to|try|visit|winner|opt for"
)
SUPERLATIVE_PATTERN = r"(?<!second )(?<!next )(?:best|highest|top|first|number (?:one|1)|rank(?:ed)? 1)"
NEGATION_PATTERN = r"\b(?:not|never|cannot|t|avoid|skip|against|worst)\b"  # "wouldn't" normalizes to "wouldn t"
CLAUSE_END_PATTERN = re.compile(
    r"[.!?;](?:\s|$)|\n|\b(?:but|however|though|although|whereas|while|so|because)\b", re.IGNORECASE
)
COPULA_PATTERN = r"(?:\d+ )*(?:which |that )?(?:is|has|was|would be|gets|ranks|comes|stands out as) (?:\w+ ){0,3}"


def find_calls(run: Run, tool: str, **expected_arguments: str) -> list[Step]:
    """The calls of a tool that returned a result and had these arguments, ignoring case and spacing."""
    return [
        step
        for step in run.steps
        if step.tool == tool and step.outcome == "returned" and isinstance(step.arguments, dict)
        if all(
            normalize_text(step.arguments.get(name)) == normalize_text(value)
            for name, value in expected_arguments.items()
        )
    ]


def find_weather_calls(city: str, run: Run) -> list[Step]:
    """The weather calls for a city, with or without its country."""
    weather_calls = find_calls(run, "get_weather")
    return [
        step
        for step in weather_calls
        if normalize_text(step.arguments["city"].partition(",")[0]) == normalize_text(city)
    ]


def is_dependent_call(later_step: Step, earlier_step: Step, run: Run) -> bool:
    """Whether `later_step` could use the result of `earlier_step`, which a call in the same reply cannot."""
    steps = run.steps
    is_same_reply = later_step.requested_in is not None and later_step.requested_in is earlier_step.requested_in
    return not is_same_reply and steps.index(earlier_step) < steps.index(later_step)


def extract_numbers(text: str) -> set[float]:
    """A dash after a digit is a range, not a sign, and commas between thousands are dropped."""
    matches = re.findall(r"(?:(?<![\w.])-)?\d+(?:,\d{3})*(?:\.\d+)?", text.replace("\u2212", "-"))
    return {float(number.replace(",", "")) for number in matches}


def contains_phrase(text: str, phrase: str) -> bool:
    return f" {normalize_text(phrase)} " in f" {normalize_text(text)} "


def split_clauses(answer: str) -> list[str]:
    return [normalize_text(clause) for clause in CLAUSE_END_PATTERN.split(re.sub(r":\s+", ": ", answer))]


def is_negative(clause: str) -> bool:
    return bool(re.search(r"\b(?:no|not|never|cannot|t)\b", clause))


def find_conclusion(answer: str, options: Iterable[str]) -> str | None:
    """Return the one item of `options` that `answer` selects, or None if it selects none or several.

    In order of precedence: a recommendation ("I recommend X"), a superlative ("X is the best"), a mention.
    """
    names = {normalize_text(option): option for option in options}
    name_pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b")
    recommended_names, top_ranked_names, mentioned_names, rejected_names = (
        set[str](),
        set[str](),
        set[str](),
        set[str](),
    )
    last_mentioned_name = None
    for clause in split_clauses(answer):
        matches = name_pattern.findall(clause)
        last_mentioned_name = matches[-1] if matches else last_mentioned_name
        mentioned_names.update(matches)
        for cue_pattern, matched_names in (
            (RECOMMENDATION_PATTERN, recommended_names),
            (SUPERLATIVE_PATTERN, top_ranked_names),
            ("avoid|skip|worst", rejected_names),
        ):
            for match in re.finditer(rf"\b(?:{cue_pattern})\b", clause):
                text_before, text_after = clause[: match.start()], clause[match.end() :]
                subject = re.search(rf"({name_pattern.pattern}) {COPULA_PATTERN}$", text_before)
                has_back_reference = matches or re.search(r"\b(?:it|there|this one|that one)\b", clause)
                target = (
                    subject[1]
                    if subject
                    else next(iter(name_pattern.findall(text_after)), has_back_reference and last_mentioned_name)
                )
                group = (
                    rejected_names if re.search(NEGATION_PATTERN, " ".join(text_before.split()[-4:])) else matched_names
                )
                if target:
                    group.update([target], re.findall(rf"{target} or ({name_pattern.pattern})", text_after))
                elif re.fullmatch(r"recommend|suggest", match[0]) and not re.match(r" (?:the|a|an|you)\b", text_after):
                    group.add(text_after)  # something that no tool returned
    remaining_names = (recommended_names or top_ranked_names or mentioned_names) - rejected_names
    return names.get(remaining_names.pop()) if len(remaining_names) == 1 else None
