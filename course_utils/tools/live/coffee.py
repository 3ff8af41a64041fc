"""Real coffee shops from OpenStreetMap. It holds no reviews, and a real shop must never get an invented one."""

from math import cos, hypot, radians
from operator import itemgetter
from typing import Any

from ..._internal.text import normalize_text
from ...settings import load_settings
from ..coffee import MAX_SHOP_COUNT, create_unknown_shop_error, parse_shop_count
from ..mocking import require_text
from .openstreetmap import fetch_json_with_rate_limit

ATTRIBUTION = "© OpenStreetMap contributors (https://openstreetmap.org/copyright)"
NO_REVIEW_MESSAGE = "There is no review or rating of this shop. Do not make one up."
SEARCH_RADIUS_METERS = 1000
KM_PER_DEGREE = 111.2
DETAIL_TAGS = ("opening_hours", "cuisine", "outdoor_seating", "internet_access", "wheelchair", "website")


def search_coffee_shops(address: str, n: int = MAX_SHOP_COUNT) -> list[dict[str, Any]]:
    shop_count = parse_shop_count(n)
    matched_address, shops = _fetch_shops(address)
    if not shops:  # an empty list could not show that the address matched the wrong town
        raise ValueError(f"OpenStreetMap has no named café within {SEARCH_RADIUS_METERS} m of {matched_address!r}.")
    context = {"matched_address": matched_address, "source": ATTRIBUTION}
    return [
        {"name": shop["name"], "distance_km": shop["distance_km"], **context} for shop in [*shops.values()][:shop_count]
    ]


def coffee_shop_review(shop_name: str, address: str) -> dict[str, Any]:
    matched_address, shops = _fetch_shops(address)
    shop = shops.get(normalize_text(shop_name) or shop_name)
    if shop is None:
        raise create_unknown_shop_error(shop_name, matched_address)
    return shop | {
        "rating": None,
        "review": NO_REVIEW_MESSAGE,
        "matched_address": matched_address,
        "source": ATTRIBUTION,
    }


def _fetch_shops(address: str) -> tuple[str, dict[str, dict[str, Any]]]:
    """The matched address and its shops by normalized name, nearest first. A chain appears once."""
    require_text("address", address, "12 Main St, Springfield")
    settings = load_settings()
    params = {"q": " ".join(address.lower().split()), "format": "jsonv2", "limit": 1}
    matches = fetch_json_with_rate_limit("Nominatim", "GET", settings.nominatim_url, params=params)
    if not matches:
        raise ValueError(f"OpenStreetMap cannot find {address!r}. Give a street, a number and a town.")
    latitude, longitude = float(matches[0]["lat"]), float(matches[0]["lon"])
    selector = f'nwr["amenity"="cafe"]["name"](around:{SEARCH_RADIUS_METERS},{latitude:.6f},{longitude:.6f})'
    query = {"data": f"[out:json][timeout:25];{selector};out center;"}
    elements = fetch_json_with_rate_limit("Overpass", "POST", settings.overpass_url, data=query)["elements"]
    shops = [_parse_shop(element, latitude, longitude) for element in elements if element.get("tags", {}).get("name")]
    shops_by_name: dict[str, dict[str, Any]] = {}
    for shop in sorted(shops, key=itemgetter("distance_km")):
        shops_by_name.setdefault(normalize_text(shop["name"]) or shop["name"], shop)
    return matches[0]["display_name"], shops_by_name


def _parse_shop(element: dict[str, Any], latitude: float, longitude: float) -> dict[str, Any]:
    position, tags = element.get("center", element), element["tags"]
    degrees = hypot(position["lat"] - latitude, (position["lon"] - longitude) * cos(radians(latitude)))
    details = {name: tags[name] for name in DETAIL_TAGS if name in tags}
    return {"name": tags["name"], "distance_km": round(degrees * KM_PER_DEGREE, 2), **details}
