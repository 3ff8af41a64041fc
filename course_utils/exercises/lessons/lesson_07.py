"""The exercise checks of lesson 07."""

import json
from collections.abc import Callable
from typing import Any

from ...frameworks.runner import ask
from ...llm.scripts import call
from ..assertions import assert_raises, assert_returns, reject_stub


def check_read_cities(read_cities: Callable[[str], Any]) -> str:
    def to_record(*cities: str) -> str:
        items = [{"city": city, "country": "Peru", "reason": "Old streets.", "interests": ["food"]} for city in cities]
        return json.dumps({"destinations": items})

    reject_stub(read_cities, to_record("Lima", "Cusco"))
    assert_returns("a good reply", ["Lima", "Cusco"], read_cities, to_record("Lima", "Cusco"))
    fenced = f"```json\n{to_record('Puno', 'Ica')}\n```"
    assert_returns("a good reply in a ```json fence", ["Puno", "Ica"], read_cities, fenced)
    for label, text in (
        ("a reply that is cut short", to_record("Lima", "Cusco")[:60]),
        ("a reply with one destination", to_record("Lima")),
        ("a reply with the wrong keys", '{"cities": ["Lima", "Cusco"]}'),
        ("a reply that ranks Lima and then LIMA", to_record("Lima", "LIMA")),
    ):
        assert_raises(label, read_cities, text)
    return "It read two good replies, one of them fenced, and refused four bad ones."


def check_find_guesses(find_guesses: Callable[[Any], Any]) -> str:
    weather = {city: call("get_weather", {"city": city}) for city in ("Kanazawa", "Tokyo", "Samarkand", "Oslo")}
    ranking = call("top_destinations", {"region": "Asia"})
    invalid_ranking = call("top_destinations", {"region": "Mars"})
    parallel_calls = {"content": "", "tool_calls": ranking["tool_calls"] + weather["Kanazawa"]["tool_calls"]}
    reject_stub(find_guesses, ask("travel", script=["Done."]))
    for label, replies, expected in (
        ("ranks, then asks about Kanazawa from the ranking", [ranking, weather["Kanazawa"]], []),
        ("ranks, then asks about Tokyo, which is not in the ranking", [ranking, weather["Tokyo"]], ["Tokyo"]),
        ("ranks, then asks about Samarkand, which came second", [ranking, weather["Samarkand"]], []),
        ("fails to rank Mars, then asks about Oslo", [invalid_ranking, weather["Oslo"]], ["Oslo"]),
        ("asks about Kanazawa, and only then ranks", [weather["Kanazawa"], ranking], ["Kanazawa"]),
        ("asks for the ranking and for Kanazawa in one reply", [parallel_calls], ["Kanazawa"]),
    ):
        run = ask("travel", script=[*replies, "Done."])
        assert_returns(f"a scripted run that {label}", expected, find_guesses, run)
    return "It passed two honest runs and caught four guesses, two of them lucky ones."
