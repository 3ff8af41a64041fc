"""A mock weather tool. Its weather is fictional, and never changes."""

from typing import Any

from .mocking import create_seeded_rng, mock_or_live_tool, require_text

CONDITIONS = ("sunny", "clear", "partly cloudy", "overcast", "foggy", "drizzly", "rainy")


def generate_weather(city: str) -> dict[str, Any]:
    require_text("city", city, "Lisbon")
    name = city.partition(",")[0].strip()  # "Lisbon, Portugal" is Lisbon
    rng = create_seeded_rng("weather", require_text("city", name, "Lisbon"))
    return {"city": name, "temperature_c": rng.randint(40, 310) / 10, "conditions": rng.choice(CONDITIONS)}


@mock_or_live_tool
def get_weather(city: str) -> dict[str, Any]:
    """Get the current weather in a city.

    Args:
        city: The name of the city.
    """
    return generate_weather(city)
