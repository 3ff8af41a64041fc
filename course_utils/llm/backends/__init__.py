"""The servers that answer live requests."""

from ...settings import Settings
from .base import ModelBackend as ModelBackend
from .class_relay import ClassRelayBackend
from .embedded import EmbeddedBackend
from .openai_compatible import OpenAICompatibleBackend
from .provider import resolve_provider
from .watsonx import WatsonxBackend


def create_backend(settings: Settings) -> ModelBackend:
    if settings.class_relay:
        return ClassRelayBackend(settings)
    if settings.is_local:
        return EmbeddedBackend(settings)
    backend_class = WatsonxBackend if settings.provider == "watsonx" else OpenAICompatibleBackend
    return backend_class(settings, resolve_provider(settings))
