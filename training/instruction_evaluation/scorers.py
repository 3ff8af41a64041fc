"""Factories of scorers that check an answer's form. Like `expected_text`, most ignore letter case and punctuation."""

import json
import re
from collections.abc import Callable

from course_utils._internal.json_types import Json
from course_utils._internal.text import normalize_text
from course_utils.scenarios.matching import contains_text, tokenize_text
from course_utils.scenarios.scenario import Scorer

COMMON_WORDS = {  # without accents, and without words such as "a" and "in" that English shares with another language
    "English": "the is are has have it its of and with your you there at for to this that weighs costs left",
    "French": "le la les l d de des du un une est sont se il elle vous votre dans au en et pour avec trouve pese reste",
    "German": "der die das den dem ein eine ist sind es sie ihr ihre im und mit fur bei hat betragt grad noch stehen",
    "Spanish": "el la los las de del un una es esta se su tu en y para con hay tiene paginas pesa quedan clases",
}


def forbid_text(*texts: str | float) -> Scorer:
    return _create_scorer(
        f"contains one of {texts}", lambda answer: not any(contains_text(answer, text) for text in texts)
    )


def require_exact_text(text: str | float) -> Scorer:
    return _create_scorer(f"is not only {text!r}", lambda answer: tokenize_text(answer) == tokenize_text(text))


def require_prefix(text: str) -> Scorer:
    tokens = tokenize_text(text)
    return _create_scorer(
        f"does not start with {text!r}", lambda answer: tokenize_text(answer)[: len(tokens)] == tokens
    )


def require_suffix(text: str) -> Scorer:
    tokens = tokenize_text(text)
    return _create_scorer(f"does not end with {text!r}", lambda answer: tokenize_text(answer)[-len(tokens) :] == tokens)


def limit_word_count(max_count: int) -> Scorer:
    return _create_scorer(f"has over {max_count} words", lambda answer: len(answer.split()) <= max_count)


def require_uppercase() -> Scorer:
    return _create_scorer("is not in upper case", str.isupper)


def require_pattern(pattern: str) -> Scorer:
    """The whole answer must match `pattern`."""
    return _create_scorer(f"does not match {pattern!r}", lambda answer: bool(re.fullmatch(pattern, answer)))


def require_list(marker_pattern: str, item_count: int) -> Scorer:
    """Exactly `item_count` lines must start with `marker_pattern`. Other lines are allowed."""
    return _create_scorer(
        f"does not have {item_count} lines that start with {marker_pattern!r}",
        lambda answer: len(re.findall(rf"^ *{marker_pattern}", answer, re.MULTILINE)) == item_count,
    )


def require_json(expected: Json) -> Scorer:
    """The answer must be only this object, with or without a code fence."""

    def is_expected_json(answer: str) -> bool:
        try:
            return bool(json.loads(answer.strip("`").removeprefix("json")) == expected)
        except ValueError:
            return False

    return _create_scorer(f"is not {json.dumps(expected)}", is_expected_json)


def require_language(language: str) -> Scorer:
    """No language may have more of its common words in the answer than `language`, and English must have fewer."""

    def is_in_language(answer: str) -> bool:
        words = normalize_text(answer).split()
        counts = {name: sum(word in text.split() for word in words) for name, text in COMMON_WORDS.items()}
        return counts[language] == max(counts.values()) > counts["English"]

    return _create_scorer(f"is not in {language}", is_in_language)


def _create_scorer(problem: str, is_valid: Callable[[str], bool]) -> Scorer:
    return lambda task, run: [] if is_valid(run.answer) else [f"The answer {problem}."]
