"""Random values. They differ in every example, so the model must copy them and cannot memorize them."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

SYLLABLES = (
    "bar bel cor dan el fen gal har is jor kel lin mar nor os pel quin ros sal tor ul ver wick yar zen ka mi to ra su"
)
GIVEN_NAMES = (
    "Amara Bo Chidi Dana Élodie Farid Greta Hiro Inés Jonas Kavya Liam Mei Noor Oskar Priya Rui Sven Tariq Zoë"
)
REAL_TOWNS = (
    "Leeds,Osaka,Tucson,Malmö,Lille,Pune,Gdańsk,Halifax,Córdoba,Accra,Perth,Graz,San Diego,Da Nang,Izmir,Bilbao,"
    "Durban,Tampere,Fort Worth,Recife,Nagoya,Brno,St. Louis,Düsseldorf,Medellín,Christchurch,Turin,Novi Sad"
)
WORDS = {
    "adjective": "Amber Quiet Iron Little Northern Velvet Crooked Golden Hidden Blue Lucky Salt Paper Wild Second Old",
    "noun": "Heron Anchor Lantern Orchard Fox Harbour Compass Thistle Bridge Otter Meadow Anvil Comet Willow Key Mill",
    "firm": "Works Ltd Studio Partners Collective Labs House Depot Bros Group Corner",
    "street": "St Ave Road Lane Blvd Street Drive Way Square",
    "weekday": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "country": "Poland Chile Kenya Japan Canada Spain Finland India Brazil Austria Ghana Mexico Norway Vietnam",
    "state": "OH TX CA WA IL GA MA CO PA",
}
REGIONS = "Scandinavia,Latin America,the Baltics,Asia,West Africa,the Midwest,Europe,Oceania,North America,the Alps"

NUMBERS: dict[str, Sequence[float]] = {  # d, n and t are small or round, for arithmetic that a 1.7B model can do
    "d": range(2, 10),
    "n": range(2, 13),
    "t": range(20, 100, 10),
    "m": range(13, 100),
    "k": range(100, 2401),
    "f": [tenths / 10 for tenths in range(11, 601)],
    "r": [tenths / 10 for tenths in range(25, 51)],
    "age": range(17, 40),
    "year": range(1950, 2025),
}
DATA_DIRECTORY = Path(__file__).parent / "data"


def sample_distinct(kind: str, count: int, rng: Random) -> list[Any]:
    """`count` different values of a kind such as `person` or `n`."""
    if kind in NUMBERS:
        return rng.sample(NUMBERS[kind], count)
    values: list[str] = []
    while len(values) < count:
        if (value := rng.choice(_generate_candidates(kind, rng))) not in values:
            values.append(value)
    return values


@cache
def _load_rare_words() -> list[str]:
    words: str = tomllib.loads((DATA_DIRECTORY / "rare_words.toml").read_text(encoding="utf-8"))["words"]
    return words.split()


def _generate_candidates(kind: str, rng: Random) -> list[str]:
    def sample_word(group: str) -> str:
        return rng.choice(WORDS[group].split())

    def generate_name() -> str:
        return "".join(rng.sample(SYLLABLES.split(), rng.randint(2, 3))).title()

    def sample_town() -> str:
        return rng.choice([generate_name(), *rng.sample(REAL_TOWNS.split(","), 2)])

    randint, given_name = rng.randint, rng.choice(GIVEN_NAMES.split())
    match kind:
        case "person":
            return [f"{given_name} {generate_name()}"]
        case "town":
            return [sample_town()]
        case "region":
            return REGIONS.split(",")
        case "company":
            pair = f"{sample_word('adjective')} {sample_word('noun')}"
            alternatives = [
                f"{generate_name()} {sample_word('firm')}",
                f"{given_name}'s {sample_word('noun')}",
                f"{sample_word('noun')} & {sample_word('noun')}",
            ]
            return [pair, f"The {pair}", f"{pair} {sample_word('firm')}", *alternatives]
        case "rare":
            first, second, third = rng.sample(_load_rare_words(), 3)
            return [f"{first} {second} {third}", f"{sample_word('adjective')} {first} {second}"]
        case "title":
            return [
                f"The {sample_word('adjective')} {sample_word('noun')}",
                f"{sample_word('noun')} of {generate_name()}",
                f"{given_name}'s {sample_word('noun')}",
            ]
        case "slug":
            return [
                f"{generate_name()}-{randint(2, 90)}".lower(),
                f"{sample_word('noun')}-{generate_name()}-v{randint(1, 9)}".lower(),
            ]
        case "code":
            return [f"{generate_name()[:2].upper()}-{randint(10, 9999)}", f"{generate_name()[0]}{randint(100, 99999)}"]
        case "digits":
            return [f"{randint(0, 99999):05}", str(randint(10**5, 10**8))]
        case "address":
            name = rng.choice([generate_name(), sample_word("noun"), f"{rng.choice('NSEW')} {randint(4, 190)}th"])
            street = f"{rng.choice([randint(1, 60), randint(1, 2400)])} {name} {sample_word('street')}"
            return [
                street,
                f"{street}, {sample_town()}",
                f"{street}, {sample_town()}, {sample_word('state')} {randint(10000, 99999)}",
            ]
        case "phone":
            return [
                f"555-{randint(100, 199):04}",
                f"+1 {randint(201, 989)} 555 {randint(100, 199):04}",
                f"07700 900{randint(100, 999)}",
            ]
        case "email":
            return [f"{generate_name().lower()}{randint(1, 99)}@example.org"]
        case "date":
            return [f"{randint(2025, 2029)}-{randint(1, 12):02}-{randint(1, 28):02}"]
        case "time":
            return [f"{randint(7, 20):02}:{randint(0, 11) * 5:02}"]
        case _:
            return [sample_word(kind)]
