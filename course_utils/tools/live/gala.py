"""Web and news search through ddgs, and download counts from the Hugging Face Hub."""

from functools import partial
from typing import Any

from ddgs import DDGS
from ddgs.exceptions import DDGSException
from huggingface_hub import HfApi, ModelInfo

from ..mocking import require_text
from .web import ServiceError, call_with_timeout

MAX_RESULT_COUNT = 4
MAX_FIELD_LENGTH = 300  # in characters, so that a few searches fit a small model's context


def web_search(query: str) -> list[dict[str, Any]]:
    require_text("query", query, "Hugging Face")
    return [
        {"title": _get_field(hit, "title"), "url": _get_field(hit, "href"), "snippet": _get_field(hit, "body")}
        for hit in _run_search("text", query)
    ]


def search_news(topic: str) -> list[dict[str, Any]]:
    require_text("topic", topic, "Hugging Face")
    return [
        {name: _get_field(hit, name) for name in ("date", "title", "source", "url")}
        for hit in _run_search("news", topic)
    ]


def most_downloaded_model(author: str) -> dict[str, Any]:
    require_text("author", author, "google")
    name_tokens = author.lower().split()
    for account in dict.fromkeys(["-".join(author.split()), "".join(name_tokens), "-".join(name_tokens)]):
        if model := call_with_timeout("The Hugging Face Hub", partial(_fetch_top_model, account)):
            return {"model": model.id, "downloads": model.downloads, "period": "the last 30 days"}
    raise ValueError(f"The Hub has no models by {author!r}. Give the account's name as in its address, like 'google'.")


def _run_search(method_name: str, query: str) -> list[dict[str, Any]]:
    """Returns [] for no results, which ddgs also reports when every search engine has blocked it."""
    try:
        hits: list[dict[str, Any]] = call_with_timeout(
            "The search", partial(getattr(DDGS(timeout=10), method_name), query, max_results=MAX_RESULT_COUNT)
        )
    except DDGSException as error:
        if str(error) == "No results found.":
            return []
        raise ServiceError(f"The search failed: {error}") from None
    return hits


def _get_field(hit: dict[str, Any], name: str) -> str:
    return str(hit.get(name) or "")[:MAX_FIELD_LENGTH]


def _fetch_top_model(account: str) -> ModelInfo | None:
    try:  # token=False, so that a token stored on this machine is never sent
        return next(iter(HfApi(token=False).list_models(author=account, sort="downloads", limit=1)), None)
    except Exception as error:
        raise ServiceError(f"The Hugging Face Hub failed: {error}") from None
