"""Lesson 09's weather service, with an intentional bug. Locate the bug from its trace before reading this file.

Its stations and readings are fictional.
"""

from typing import Any

import mlflow

from .._internal.text import normalize_text
from ..tools.mocking import create_seeded_rng, mock_tool
from ..tools.weather import generate_weather


@mlflow.trace
def find_station(city: str) -> dict[str, Any]:
    return {"station": create_seeded_rng("station", normalize_text(city)).randint(100, 999), "city": city}


@mlflow.trace
def read_sensor(station: dict[str, Any]) -> dict[str, Any]:
    return {"value": generate_weather(station["city"])["temperature_c"], "unit": "C"}


@mlflow.trace
def fahrenheit_to_celsius(degrees: float) -> float:
    return round((degrees - 32) * 5 / 9, 1)


@mock_tool
def get_weather(city: str) -> dict[str, Any]:
    """Get the current weather in a city.

    Args:
        city: The name of the city.
    """
    reading = read_sensor(find_station(city))
    return {"city": city, "temperature_c": fahrenheit_to_celsius(reading["value"])}
