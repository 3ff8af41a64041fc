"""Mock tools for the coffee scenario. Every shop and every review is fictional."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from .._internal.text import normalize_text
from .mocking import create_seeded_rng, mock_or_live_tool, require_text

MAX_SHOP_COUNT = 3
NAME_PREFIXES = """
    Copper Marble Juniper Maple Cobalt Saffron Drowsy Nimble Tin Cedar Indigo Rusty Humble Foggy Scarlet Gentle
    Midnight Clever Wandering Early Honey Granite Poppy Brass Mossy Silver Plum Dapper Sunny Hazel
""".split()  # noqa: SIM905
NAME_NOUNS = """
    Kettle Finch Spoon Badger Saucer Sparrow Whisk Walrus Acorn Thimble Pelican Ladle Moth Turtle Canoe Magpie Bison
    Pebble Teapot Cricket Ferry Quill Lark Barrel
""".split()  # noqa: SIM905
NAME_SUFFIXES = ("Cafe", "Coffee", "Roasters", "Espresso")
DRINKS = ("cortado", "flat white", "cold brew", "macchiato", "pour-over", "cappuccino", "mocha", "ristretto")
REVIEW_TEMPLATES = (  # from the highest rating at an address to the lowest
    ("A superb {} and a warm welcome.", "The {} is rich and smooth, and the staff are kind.", "A flawless {}."),
    ("A decent {}, but few seats.", "The {} is fine, though the line moves slowly.", "A fair {} in a noisy room."),
    ("The {} was lukewarm.", "A bitter {} and sticky tables.", "The {} is thin and overpriced."),
)


@dataclass(frozen=True)
class Shop:
    name: str
    distance_km: float
    rating: float
    drink: str
    review: str


def generate_shops(address: str) -> list[Shop]:
    """The shops at `address`, nearest first. Graders use this as ground truth."""
    rng = create_seeded_rng("coffee", require_text("address", address, "12 Main St, Springfield"))
    names = zip(rng.sample(NAME_PREFIXES, MAX_SHOP_COUNT), rng.sample(NAME_NOUNS, MAX_SHOP_COUNT), strict=True)
    distances = rng.sample(range(1, 20), MAX_SHOP_COUNT)
    ratings = sorted([rng.randint(43, 49), *rng.sample(range(28, 43), MAX_SHOP_COUNT - 1)], reverse=True)
    drinks = rng.sample(DRINKS, MAX_SHOP_COUNT)
    shops = [
        Shop(
            " ".join([*name, rng.choice(NAME_SUFFIXES)]),
            distance / 10,
            rating / 10,
            drink,
            rng.choice(templates).format(drink),
        )
        for name, distance, rating, drink, templates in zip(
            names, distances, ratings, drinks, REVIEW_TEMPLATES, strict=True
        )
    ]
    return sorted(shops, key=lambda shop: shop.distance_km)


def parse_shop_count(n: int | str) -> int:
    """Accepts a numeric string for `n`, because models often send one."""
    if not str(n).isdecimal() or int(n) < 1:
        raise ValueError(f"n must be a whole number from 1 to {MAX_SHOP_COUNT}, not {n!r}.")
    return min(int(n), MAX_SHOP_COUNT)


def create_unknown_shop_error(shop_name: str, address: str) -> ValueError:
    return ValueError(
        f"There is no {shop_name!r} near {address!r}. Use a name from search_coffee_shops, with the same address."
    )


@mock_or_live_tool
def search_coffee_shops(address: str, n: int = MAX_SHOP_COUNT) -> list[dict[str, Any]]:
    """Find the coffee shops nearest to an address.

    Args:
        address: The full street address to search from.
        n: How many shops to return, at most 3.
    """
    shops = generate_shops(address)[: parse_shop_count(n)]
    return [{"name": shop.name, "distance_km": shop.distance_km} for shop in shops]


@mock_or_live_tool
def coffee_shop_review(shop_name: str, address: str) -> dict[str, Any]:
    """Get the rating and a review of one coffee shop.

    Args:
        shop_name: The shop's name, as the search gave it.
        address: The address that was searched from.
    """
    shops = generate_shops(address)
    for shop in shops:
        if normalize_text(shop.name) == normalize_text(shop_name):
            return {"name": shop.name, "rating": shop.rating, "review": shop.review}
    if close_matches := get_close_matches(str(shop_name), [shop.name for shop in shops], cutoff=0.8):
        raise ValueError(f"Unknown shop_name {shop_name!r}. Did you mean {close_matches[0]!r}? Try again with that.")
    raise create_unknown_shop_error(shop_name, address)
