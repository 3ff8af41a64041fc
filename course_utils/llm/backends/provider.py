"""Resolves the settings to the address and the key of a live request."""

import re
from dataclasses import dataclass, field

from pydantic import HttpUrl

from ..._internal.privacy import LOOPBACK_HOSTS
from ...errors import NonRetryableModelError
from ...settings import Settings
from ..catalogue import PROVIDERS, ProviderEntry

LOOPBACK_URL_HOSTS = (*LOOPBACK_HOSTS, "[::1]")


@dataclass(frozen=True)
class Provider:
    name: str
    base_url: str
    api_key: str = field(repr=False)
    key_variable: str = "COURSE_API_KEY"
    model_advice: str = "Check COURSE_BASE_URL too."
    connection_advice: str = "Check COURSE_BASE_URL, and that the server is running."

    @property
    def is_loopback(self) -> bool:
        return HttpUrl(self.base_url).host in LOOPBACK_URL_HOSTS


def resolve_provider(settings: Settings) -> Provider:
    """For `custom:` and the catalogue's providers."""
    key = settings.api_key.get_secret_value()
    if settings.provider == "custom":
        base_url = _normalize_url(settings.base_url, settings)
        return Provider(f"The server at {HttpUrl(base_url).host}", base_url, _validate_key(key, "COURSE_API_KEY"))

    entry = PROVIDERS[settings.provider]
    url = settings.base_url or entry.base_url
    base_url = _normalize_url(
        url.replace("{region}", _get_aws_region(settings)) if "{region}" in url else url, settings
    )
    key_variable = "COURSE_API_KEY" if key or not entry.key_variable else entry.key_variable
    key = key or (settings.get_provider_variable(entry.key_variable) if entry.key_variable else "no-key-needed")
    if not key and not settings.base_url:  # a self-hosted server may need none
        raise NonRetryableModelError(
            f"{entry.title} needs a key. Put {key_variable}=... in the course's .env file.", 401
        )
    _reject_mismatched_key(settings, entry, HttpUrl(base_url))
    is_overridden = bool(settings.base_url)
    return Provider(
        f"{entry.title} at {HttpUrl(base_url).host}" if is_overridden else entry.title,
        base_url,
        _validate_key(key, key_variable),
        key_variable,
        "Check COURSE_BASE_URL too. " * is_overridden + entry.model_advice,
        Provider.connection_advice
        if is_overridden or not entry.key_variable
        else "Check your connection and any proxy.",
    )


def _reject_mismatched_key(settings: Settings, entry: ProviderEntry, url: HttpUrl) -> None:
    """A stale variable from another model must not send a key to the wrong host."""
    is_provider_host = url.host in LOOPBACK_URL_HOSTS or (
        url.scheme == "https" and re.fullmatch(entry.host_pattern, url.host or "")
    )
    if settings.api_key.get_secret_value():
        # watsonx sends its key to IBM's token service, whatever the base URL is.
        if not settings.base_url or (settings.provider == "watsonx" and not is_provider_host):
            rename_advice = f", or rename it to {entry.key_variable} if it is that provider's key" * bool(
                entry.key_variable
            )
            raise NonRetryableModelError(
                f"COURSE_API_KEY is sent only to COURSE_BASE_URL, but COURSE_MODEL={settings.model} would send it to "
                f"{entry.title}. Remove COURSE_API_KEY{rename_advice}."
            )
    elif settings.get_provider_variable(entry.key_variable) and not is_provider_host:
        raise NonRetryableModelError(
            f"{entry.key_variable} is sent only to {entry.title} over HTTPS, but COURSE_BASE_URL is "
            f"{url.scheme}://{url.host}. Remove COURSE_BASE_URL, or set COURSE_MODEL=custom:{settings.model_id} "
            "with that server's key in COURSE_API_KEY."
        )


def _normalize_url(url: str, settings: Settings) -> str:
    base_url = url.rstrip("/").removesuffix("/chat/completions")
    try:
        path = HttpUrl(base_url).path
    except ValueError:
        message = f"COURSE_MODEL={settings.model} needs COURSE_BASE_URL, such as http://localhost:8000/v1."
        raise NonRetryableModelError(message) from None
    return f"{base_url}/v1" if path == "/" and settings.provider != "watsonx" else base_url


def _validate_key(key: str, variable: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise NonRetryableModelError(f"{variable} has a non-ASCII character, such as a curly quote. Paste it again.")
    return key


def _get_aws_region(settings: Settings) -> str:
    region = settings.get_provider_variable("AWS_REGION") or settings.get_provider_variable("AWS_DEFAULT_REGION")
    region = region.lower() or "us-east-1"
    if not re.fullmatch(r"[a-z]+(-[a-z]+)+-\d+", region):  # it becomes part of the host that receives the key
        raise NonRetryableModelError(f"AWS_REGION cannot be {region!r}. Give a region's code, such as us-east-1.")
    return region
