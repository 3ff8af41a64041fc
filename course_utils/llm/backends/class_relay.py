"""A learner's connection to the class's relay, which holds the teacher's key."""

import httpx

from ...errors import ModelError, NonRetryableModelError, RequestRejectedError
from ...settings import Settings
from .openai_compatible import OpenAICompatibleBackend
from .provider import Provider

CACHE_HIT_FIELD = "from_class_cache"  # marks a reply that the class's relay took from its cache


class ClassRelayBackend(OpenAICompatibleBackend):
    def __init__(self, settings: Settings) -> None:
        token = settings.class_token.get_secret_value()
        provider = Provider("The class's relay", settings.class_relay, token, connection_advice="Tell your teacher.")
        super().__init__(settings, provider)

    def create_error(self, response: httpx.Response) -> ModelError:
        """The class's relay has already retried, and its body is the message."""
        error_class = RequestRejectedError if response.status_code == 400 else NonRetryableModelError
        return error_class(f"{self.provider.name} says: {response.text}")
