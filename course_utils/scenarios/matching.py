"""Compares an answer with an expected text by whole words and numbers, ignoring case, Markdown and the kind of dash."""

import re
import unicodedata

DASH_PATTERN = re.compile(r"[\u2010-\u2015\u2212]")
MARKDOWN_PATTERN = re.compile(r"[*`\\]")
SYMBOLS = "<>≤≥$€£¥₹"  # compared only where the expected text has them
UNSPACED_SCRIPTS = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese: a token for each character
TOKEN_PATTERN = re.compile(
    rf"""(?P<number> (?:(?<![\w)%°])-)? (?:\d{{1,3}}(?:,\d{{3}})+(?!\d) | \d+ | (?<![\w.])(?=\.\d)) (?:\.\d+)* )
       | [{UNSPACED_SCRIPTS}{SYMBOLS}]
       | [a-z]{{1,2}} [+-] (?![\w+-])
       | [^\W_{UNSPACED_SCRIPTS}]+ (?:\+\+|\#)?""",
    re.VERBOSE,
)


def tokenize_text(value: object, expected: object = "") -> list[str]:
    """`1,400.50` and `1400.5` are one token; so are `M8`, `A+` and `C++`; `140kg` is two."""
    text = DASH_PATTERN.sub("-", unicodedata.normalize("NFKC", MARKDOWN_PATTERN.sub("", str(value))).casefold())
    text = re.sub(r"-([$€£])(?=\d)", r"\1-", text)  # -$5 is negative
    tokens = [_normalize_number(match[0]) if match["number"] else match[0] for match in TOKEN_PATTERN.finditer(text)]
    return [token for token in tokens if token not in SYMBOLS or token in str(expected)]


def equals_text(answer: str, expected: object) -> bool:
    return tokenize_text(answer, expected) == tokenize_text(expected, expected)


def contains_text(answer: str, expected: object) -> bool:
    return f" {' '.join(tokenize_text(expected, expected))} " in f" {' '.join(tokenize_text(answer, expected))} "


def _normalize_number(number: str) -> str:
    number = re.sub(r"^(-?)\.", r"\g<1>0.", number.replace(",", ""))
    return number.rstrip("0").rstrip(".") if number.count(".") == 1 else number
