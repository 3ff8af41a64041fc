"""The live tools, against a loopback server that replies as Open-Meteo and OpenStreetMap are documented to."""

import json
import time
from email.utils import formatdate
from urllib.parse import parse_qsl, urlsplit

import pytest

from course_utils import ask, timeline, watch
from course_utils.llm.scripts import call
from course_utils.tools.coffee import coffee_shop_review, search_coffee_shops
from course_utils.tools.live import openstreetmap, web
from course_utils.tools.travel import get_weather, top_destinations
from course_utils.tools.weather import generate_weather

from .helpers import Handler, run_cli, serve_handler

HTML_RESPONSE = (b"<html>Busy</html>", "text/html")
MATCHED_ADDRESS = "5, Rue X, Paris, France"
CAFES = [
    {"type": "way", "center": {"lat": 48.867, "lon": 2.29}, "tags": {"name": "Far"}},
    {"type": "node", "lat": 48.858, "lon": 2.29, "tags": {"amenity": "cafe"}},
    {"type": "node", "lat": 48.865, "lon": 2.29, "tags": {"name": "Café Près"}},
    {"type": "node", "lat": 48.858, "lon": 2.2941, "tags": {"name": "Café Près", "opening_hours": "Mo-Fr 08:00-18:00"}},
]


@pytest.fixture
def services(home, monkeypatch):
    class Services(Handler):
        def do_GET(self):
            url = urlsplit(self.path)
            form = url.query or self.rfile.read(int(self.headers["Content-Length"])).decode()
            self.server.requests.append((url.path, dict(parse_qsl(form))))
            has_user_agent = self.headers["User-Agent"].startswith("agents-side-by-side/")
            self.send(
                *(self.server.replies[url.path] if has_user_agent else (406, *HTML_RESPONSE)), **self.server.headers
            )

        def do_POST(self):
            self.do_GET()

    with serve_handler(Services) as server:
        server.requests, server.headers = [], {}
        server.replies = {
            "/geocoding": (200, {"results": [{"name": "Paris", "country": "France", "latitude": 48.85}]}),
            "/forecast": (200, {"current": {"temperature_2m": 0.0, "weather_code": 53}}),
            "/nominatim": (200, [{"lat": "48.858", "lon": "2.29", "display_name": MATCHED_ADDRESS}]),
            "/overpass": (200, {"elements": CAFES}),
        }
        for path in server.replies:
            monkeypatch.setenv(f"COURSE_{path[1:].upper()}_URL", server.url + path)
        monkeypatch.setenv("COURSE_TOOLS", "live")
        monkeypatch.setattr(openstreetmap, "MIN_INTERVAL_SECONDS", 0)
        yield server


def test_weather_is_attributed_and_not_labelled_fictional(services):
    with watch() as run:
        weather = get_weather("Paris & <more>")
    assert weather.items() >= {"city": "Paris, France", "temperature_c": 0.0, "conditions": "drizzly"}.items()
    assert services.requests[0][1]["name"] == "Paris & <more>"
    assert (services.requests[1][1]["latitude"], services.requests[1][1]["longitude"]) == ("48.85", "0")
    assert "open-meteo.com" in repr(timeline(run)) and "fictional" not in repr(timeline(run))


def test_shops_are_sorted_by_distance_and_have_no_review(services):
    shops = search_coffee_shops('5 Rue "X"];out;')
    assert [(shop["name"], shop["distance_km"]) for shop in shops] == [("Café Près", 0.3), ("Far", 1.0)]
    assert "Rue" not in services.requests[1][1]["data"] and "OpenStreetMap contributors" in shops[0]["source"]
    review = coffee_shop_review("cafe pres", ' 5  RUE "X"];out;')
    assert (review["rating"], review["opening_hours"]) == (None, "Mo-Fr 08:00-18:00")
    assert review["review"].startswith("There is no review")
    assert len(services.requests) == 2
    with pytest.raises(ValueError, match="There is no 'Tin Lark'"):
        coffee_shop_review("Tin Lark", "5 Rue X")


def test_results_and_errors_name_the_matched_location(services):
    assert search_coffee_shops("5 Elm St")[0]["matched_address"] == MATCHED_ADDRESS
    assert coffee_shop_review("Far", "5 Elm St")["matched_address"] == MATCHED_ADDRESS
    with pytest.raises(ValueError, match=MATCHED_ADDRESS):
        coffee_shop_review("Tin Lark", "5 Elm St")
    services.replies["/geocoding"] = (200, {"results": [{"name": "Portland", "admin1": "Maine", "country": "USA"}]})
    assert get_weather("Portland")["city"] == "Portland, Maine, USA"


def test_location_without_cafes_is_named(services):
    services.replies["/overpass"] = (200, {"elements": []})
    with pytest.raises(ValueError, match=MATCHED_ADDRESS):
        search_coffee_shops("1 Desert Rd")


@pytest.mark.parametrize(
    ("path", "reply", "message"),
    [
        ("/geocoding", (200, {"generationtime_ms": 0.5}), "knows no place named 'Paris'"),
        ("/forecast", (429, {"error": True, "reason": "Daily API request limit exceeded"}), "429: Daily API request"),
        ("/forecast", (200, {"current": {"temperature_2m": None}}), "no current temperature"),
        ("/forecast", (503, *HTML_RESPONSE), "Open-Meteo failed with HTTP 503"),
        ("/nominatim", (200, []), "cannot find 'Paris'"),
        ("/nominatim", (403, *HTML_RESPONSE), "Nominatim failed with HTTP 403"),
        ("/nominatim", (200, *HTML_RESPONSE), "not JSON"),
        ("/overpass", (504, *HTML_RESPONSE), "Overpass failed with HTTP 504"),
        ("/overpass", (200, {"elements": CAFES[:1], "remark": "runtime error: Query timed out"}), "did not finish"),
    ],
)
def test_failure_reports_cause_and_is_not_cached(services, monkeypatch, path, reply, message):
    monkeypatch.setattr(web, "BACKOFF_SECONDS", {})
    tool = get_weather if path in ("/geocoding", "/forecast") else search_coffee_shops
    valid_reply, services.replies[path] = services.replies[path], reply
    with pytest.raises((ValueError, RuntimeError), match=message):
        tool("Paris")
    services.replies[path] = valid_reply
    assert reply == (200, []) or tool("Paris")  # "no such address" is an answer, and is cached like one


def test_unreachable_service_raises(services):
    services.shutdown()
    services.server_close()
    with pytest.raises(RuntimeError, match="Open-Meteo could not be reached"):
        get_weather("Paris")


def test_openstreetmap_requests_are_rate_limited(services, monkeypatch):
    delays = []
    monkeypatch.setattr(openstreetmap, "MIN_INTERVAL_SECONDS", 1000)
    monkeypatch.setattr(time, "sleep", delays.append)
    search_coffee_shops("Paris")
    assert delays[0] == 0 and delays[1] > 900


@pytest.mark.parametrize(("path", "tool"), [("/nominatim", search_coffee_shops), ("/geocoding", get_weather)])
@pytest.mark.parametrize(
    ("status", "retry_after", "expected_delay"),
    [(403, "", 600), (406, "", 600), (429, "soon", 30), (504, "", 30), (429, "120", 120), (503, "date", 900)],
)
def test_refusal_starts_backoff(services, monkeypatch, path, tool, status, retry_after, expected_delay):
    start_time = int(time.time())
    monkeypatch.setattr(time, "time", lambda: start_time)
    services.headers = {
        "Retry-After": formatdate(start_time + 900, usegmt=True) if retry_after == "date" else retry_after
    }
    valid_reply, services.replies[path] = services.replies[path], (status, *HTML_RESPONSE)
    with pytest.raises(web.ServiceError, match=str(status)):
        tool("Paris")
    services.replies[path] = valid_reply
    with pytest.raises(web.ServiceError, match=f" {expected_delay} seconds"):
        tool("Lyon")
    assert len(services.requests) == 1
    monkeypatch.setattr(time, "time", lambda: start_time + expected_delay)
    assert tool("Lyon")


def test_destinations_come_from_model_and_are_validated(services, provider):
    cities = [{"city": city, "country": "Peru", "reason": "Old.", "interests": ["food"]} for city in ("Lima", "Ica")]
    message = provider.reply[1]["choices"][0]["message"]
    message["content"] = json.dumps({"destinations": cities})
    assert [(result["rank"], result["city"]) for result in top_destinations("the Andes")] == [(1, "Lima"), (2, "Ica")]
    message["content"] = json.dumps({"destinations": cities[:1]})
    with pytest.raises(RuntimeError, match=r"unusable: .* at least 2"):
        top_destinations("the Andes")


def test_live_tools_keep_mock_schemas(services):
    run = ask("coffee")  # its first request matches the one recorded with mock tools
    assert run.exchanges[0].source == "recorded" and run.steps[0].result[0]["name"] == "Café Près"


def test_scripts_use_mocks_and_compare_rejects_live_tools(services):
    run = ask("travel", script=[call("get_weather", {"city": "Oslo"}), "Cold."])
    assert run.steps[0].result == generate_weather("Oslo")
    assert "COURSE_TOOLS=mock" in run_cli("compare").stderr and not services.requests
