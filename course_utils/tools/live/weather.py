"""The current weather from Open-Meteo, which is free for non-commercial use: https://open-meteo.com/en/terms"""

from typing import Any

from ...settings import load_settings
from ..mocking import require_text
from .web import ServiceError, fetch_json

ATTRIBUTION = "Weather data by Open-Meteo.com (https://open-meteo.com/)"
WMO_CODES = {
    "clear": (0, 1),
    "partly cloudy": (2,),
    "overcast": (3,),
    "foggy": (45, 48),
    "drizzly": (51, 53, 55, 56, 57),
    "rainy": (61, 63, 65, 66, 67, 80, 81, 82),
    "snowy": (71, 73, 75, 77, 85, 86),
    "stormy": (95, 96, 99),
}


def get_weather(city: str) -> dict[str, Any]:
    require_text("city", city, "Lisbon")
    settings = load_settings()
    # With a count of 1, the service can drop "Paris, Texas" before it looks at "Texas".
    geocoding = fetch_json("Open-Meteo", "GET", settings.geocoding_url, params={"name": city.strip(), "count": 10})
    if not geocoding.get("results"):
        raise ValueError(f"Open-Meteo knows no place named {city!r}. Check the spelling, or give the name alone.")
    location = geocoding["results"][0]
    coordinates = {axis: location.get(axis, 0) for axis in ("latitude", "longitude")}  # zero fields are omitted
    query = coordinates | {"current": "temperature_2m,weather_code", "timezone": "auto"}
    current_weather = fetch_json("Open-Meteo", "GET", settings.forecast_url, params=query).get("current") or {}
    if current_weather.get("temperature_2m") is None:
        raise ServiceError(f"Open-Meteo has no current temperature for {city}.")
    return {
        "city": ", ".join(dict.fromkeys(filter(None, map(location.get, ("name", "admin1", "country"))))) or city,
        "temperature_c": current_weather["temperature_2m"],
        "conditions": next(
            (label for label, codes in WMO_CODES.items() if current_weather.get("weather_code") in codes), "unknown"
        ),
        "source": ATTRIBUTION,
    }
