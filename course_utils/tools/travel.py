"""Mock tools for the travel scenario. The cities are real; their ranking is fictional."""

from typing import Any

from .._internal.text import normalize_text
from .mocking import mock_or_live_tool, require_text
from .weather import get_weather as get_weather

# Not the famous cities that a model would guess: an answer with one of these has used the tool.
DESTINATIONS = {
    "Europe": (
        ("Ljubljana", "Slovenia", "A car-free old town along a green river.", "architecture, markets"),
        ("Ghent", "Belgium", "Medieval canals without the crowds.", "art, cycling"),
    ),
    "Asia": (
        ("Kanazawa", "Japan", "Quiet gardens and old teahouse streets.", "gardens, crafts"),
        ("Samarkand", "Uzbekistan", "Blue-tiled squares on the Silk Road.", "history, bazaars"),
    ),
    "Africa": (
        ("Essaouira", "Morocco", "A walled port with a long Atlantic beach.", "surfing, music"),
        ("Kigali", "Rwanda", "Green hills and lively galleries.", "art, hiking"),
    ),
    "North America": (
        ("Oaxaca", "Mexico", "Colourful streets and famous kitchens.", "food, crafts"),
        ("Savannah", "United States", "Shady squares and riverside walks.", "history, parks"),
    ),
    "South America": (
        ("Arequipa", "Peru", "White stone buildings below three volcanoes.", "hiking, food"),
        ("Cuenca", "Ecuador", "Cobbled lanes high in the Andes.", "architecture, markets"),
    ),
    "Oceania": (
        ("Hobart", "Australia", "A harbour between a mountain and the sea.", "art, sailing"),
        ("Dunedin", "New Zealand", "Penguins and albatrosses close to town.", "wildlife, beaches"),
    ),
    "the Caribbean": (
        ("Willemstad", "Curaçao", "A pastel waterfront beside coral reefs.", "diving, architecture"),
        ("Roseau", "Dominica", "Rainforest and hot springs at its door.", "hiking, whales"),
    ),
    "the Middle East": (
        ("Muscat", "Oman", "Forts and souks between cliffs and the sea.", "history, diving"),
        ("Madaba", "Jordan", "Ancient mosaics near the Dead Sea.", "mosaics, food"),
    ),
    "Scandinavia": (
        ("Aarhus", "Denmark", "Bold museums beside beech woods.", "design, food"),
        ("Trondheim", "Norway", "Wooden wharves on a wide fjord.", "history, kayaking"),
    ),
    "Southeast Asia": (
        ("Ipoh", "Malaysia", "Cave temples and street food.", "food, temples"),
        ("Kampot", "Cambodia", "A slow river among pepper farms.", "kayaking, food"),
    ),
}


def get_destinations(region: str) -> list[dict[str, Any]]:
    normalized_region = require_text("region", region, "Europe").removeprefix("the ")
    for name, cities in DESTINATIONS.items():
        if normalize_text(name).removeprefix("the ") == normalized_region:
            return [
                {"rank": rank, "city": city, "country": country, "reason": reason, "interests": interests.split(", ")}
                for rank, (city, country, reason, interests) in enumerate(cities, start=1)
            ]
    raise ValueError(f"Unknown region {region!r}. Use one of: {', '.join(DESTINATIONS)}.")


@mock_or_live_tool
def top_destinations(region: str) -> list[dict[str, Any]]:
    """Get the two best vacation cities in a region, ranked.

    Args:
        region: A continent or a large region.
    """
    return get_destinations(region)
