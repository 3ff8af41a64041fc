"""The exercise checks of lesson 10."""

from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from ...tools import weather
from ...tools.gala import search_news
from ..assertions import assert_documented, assert_raises, assert_returns, assert_true, reject_stub, try_call

DRY_CONDITIONS = ("sunny", "clear", "partly cloudy", "overcast")
UNSAFE_CONDITIONS = ("rainy", "drizzly", "foggy", "stormy")


def check_decide_fireworks(decide_fireworks: Callable[[str], Any]) -> str:
    reject_stub(decide_fireworks, "Paris")
    for conditions in (*DRY_CONDITIONS, *UNSAFE_CONDITIONS):
        expected = {"conditions": conditions, "fireworks": "on" if conditions in DRY_CONDITIONS else "off"}
        with patch.object(weather, "CONDITIONS", (conditions,)):
            assert_returns(f"check_fireworks('Paris') when it is {conditions}", expected, decide_fireworks, "Paris")
    assert_documented(decide_fireworks)
    return "It decided rightly in eight kinds of weather, and a framework can describe it."


def check_get_headlines(get_headlines: Callable[..., Any]) -> str:
    for topic, limit in (("Quillfeather Labs", 2), ("Brindlewick AI", 3), ("Fennimoor Labs", 9)):
        articles = sorted(search_news(topic), key=lambda article: article["date"], reverse=True)
        expected = "\n".join(f"{article['date']}: {article['title']}" for article in articles[:limit])
        assert_returns(f"headlines({topic!r}, {limit})", expected, get_headlines, topic, limit)
    case, expected = "headlines('Nobody Inc', 2), which finds nothing", "a sentence that starts with 'No news'"
    actual = try_call(case, expected, get_headlines, "Nobody Inc", 2)
    assert_true(str(actual).lower().startswith("no news"), case, expected, actual)
    assert_raises("headlines('', 2), on which the search itself fails", get_headlines, "", 2)
    assert_documented(get_headlines)
    return "It put the newest first, kept to n, and told finding nothing apart from failing."
