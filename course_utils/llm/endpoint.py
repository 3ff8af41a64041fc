"""The address, key and model name that any OpenAI-compatible client needs."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote

from .._internal.privacy import bypass_proxy_for_loopback
from ..errors import CourseError
from ..runs.registry import get_current_settings, get_current_token


@dataclass(frozen=True)
class Endpoint:
    base_url: str = field(repr=False)  # the port and the key stay out of saved notebooks
    api_key: str = field(repr=False)
    model: str
    timeout: int = field(repr=False)


def endpoint(agent: str = "") -> Endpoint:
    """Start the relay if it is not running, and return what a client needs to reach the model.

    With several agents, pass each one's name as `agent`, and timelines label each call with it.
    """
    from .relay import get_client_timeout, start_relay  # the server is too slow to import for `course --help`

    if not re.fullmatch(r"[\w -]*", agent):
        raise CourseError(f"agent must have only letters, digits, spaces, - and _, got {agent!r}.")
    settings = get_current_settings()
    bypass_proxy_for_loopback()
    path = f"/as/{quote(agent)}/v1" if agent else "/v1"
    return Endpoint(start_relay() + path, get_current_token(), settings.model_id, get_client_timeout(settings))
