"""Converts a provider's error response into an exception that names the cause and the setting to change."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress

from ...errors import (
    BlockedRequestError,
    ModelConnectionError,
    ModelError,
    ModelServerError,
    NonRetryableModelError,
    RequestRejectedError,
    RetryableModelError,
)
from .provider import Provider

MAX_QUOTE_LENGTH = 400
CONTEXT_OVERFLOW_PATTERN = re.compile(
    r"context[ _](length|size|window)|too many tokens|(prompt|input) is too long", re.I
)
# Providers report these with a status that means something else, such as 400, 403 or 429.
QUOTA_EXHAUSTED_PATTERN = re.compile(r"insufficient_quota|quota_reached|credit balance|out of credit", re.I)
INVALID_KEY_PATTERN = re.compile(r"API key not valid|API_KEY_INVALID|pass a valid API key", re.I)
OUTAGE_PATTERN = re.compile(r"DEGRADED function")
UNKNOWN_MODEL_PATTERN = re.compile(
    r"model_not_(found|supported)|not supported by any provider|(invalid|unknown) model\b|not a valid model"
    r"|model identifier is invalid|model \S+ (does not exist|is not a chat model)",
    re.I,
)
ECHO_FIELDS = ("input", "flagged_input", "failed_generation")  # they repeat the request or the model's text
ECHOED_INPUT_PATTERN = re.compile(r"""['"]input['"]: ?[{\[].*""", re.DOTALL)  # a Pydantic error inside a message
HTML_PAGE_PATTERN = re.compile(r"\s*<(!doctype|html|head|body|h1|title)\b", re.I)
OPTIONS_ADVICE = 'To set or remove an option, use COURSE_MODEL_OPTIONS, such as {"reasoning_effort": "none"}.'


def create_http_error(provider: Provider, status: int, body: str, headers: Mapping[str, str]) -> ModelError:
    name, detail = provider.name, f"HTTP {status}: {quote_response(provider, body)}"
    body = remove_echoed_text(body)
    if status == 402 or QUOTA_EXHAUSTED_PATTERN.search(body):
        advice = "Add credit, wait until the quota resets, or change COURSE_MODEL."
        return NonRetryableModelError(f"{name} says that your credit or quota is used up ({detail}). {advice}", 402)
    if status == 403:
        advice = f"Check {provider.key_variable}, and the provider's content policy."
        return BlockedRequestError(f"{name} refused the key or the request ({detail}). {advice}", status)
    if status == 401 or INVALID_KEY_PATTERN.search(body):
        return NonRetryableModelError(f"{name} refused the key ({detail}). Check {provider.key_variable}.", status)
    if status in (404, 410) or (status == 400 and UNKNOWN_MODEL_PATTERN.search(body)):
        cause = "has retired this model" if status == 410 else "does not offer you this model id at this address"
        return NonRetryableModelError(
            f"{name} {cause} ({detail}). Change COURSE_MODEL. {provider.model_advice}", status
        )
    if OUTAGE_PATTERN.search(body):
        return NonRetryableModelError(
            f"{name} has an outage of this model ({detail}). Try again later, or change COURSE_MODEL."
        )
    if status in (408, 409, 425, 429, 498) or (status > 501 and status not in (504, 505, 524)):
        cause = "is limiting your requests" if status == 429 else "is busy or unavailable"
        return RetryableModelError(f"{name} {cause} ({detail}).", headers.get("retry-after", ""))
    if status == 413 or CONTEXT_OVERFLOW_PATTERN.search(body):
        advice = "Shorten the conversation or the tool results, or choose a model with a longer context."
        return RequestRejectedError(f"{name} found the prompt too long for its context ({detail}). {advice}")
    if status in (400, 422):
        return RequestRejectedError(f"{name} refused the request ({detail}). {OPTIONS_ADVICE}", body=body)
    return (ModelServerError if status >= 500 else ModelError)(f"{name} failed on the request ({detail}).")


def remove_echoed_text(body: str) -> str:
    """A user's own words, such as "credit balance", must not decide what kind of error it is."""
    with suppress(ValueError):
        error = json.loads(
            body, object_pairs_hook=lambda items: dict(item for item in items if item[0] not in ECHO_FIELDS)
        )
        body = json.dumps(error, ensure_ascii=False)
    return ECHOED_INPUT_PATTERN.sub("", body)


def create_connection_error(provider: Provider, cause: BaseException) -> ModelConnectionError:
    return ModelConnectionError(
        f"{provider.name} did not answer ({type(cause).__name__}). {provider.connection_advice}"
    )


def quote_response(provider: Provider, body: str) -> str:
    """Some providers echo the key, so it is redacted before the text is truncated."""
    if HTML_PAGE_PATTERN.match(body):  # a gateway's error page
        from bs4 import BeautifulSoup

        body = BeautifulSoup(body, "html.parser").get_text(" ")
    return " ".join((body.replace(provider.api_key, "[key]") if provider.api_key else body).split())[:MAX_QUOTE_LENGTH]
