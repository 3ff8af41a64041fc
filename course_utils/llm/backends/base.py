"""The interface between the relay and a model's server."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator

from ..._internal.json_types import Json
from ...settings import Settings
from ..catalogue import PROVIDERS
from ..dialects.rules import RenameOption, Rule
from .provider import Provider

LOCAL_TIMEOUT_SECONDS = 900  # prompt processing can take minutes on a slow CPU
HOSTED_TIMEOUT_SECONDS = 180
HOSTED_REQUESTS_PER_MINUTE = 40  # about what NVIDIA's free tier allows


class ModelBackend(ABC):
    is_restartable = False  # whether `start` replaces a server that has exited

    def __init__(self, settings: Settings, provider: Provider) -> None:
        self.settings, self.provider = settings, provider

    @property
    def timeout(self) -> float:
        return self.settings.timeout or (LOCAL_TIMEOUT_SECONDS if self.provider.is_loopback else HOSTED_TIMEOUT_SECONDS)

    @property
    def requests_per_minute(self) -> int | None:
        return self.settings.rate_limit or (None if self.provider.is_loopback else HOSTED_REQUESTS_PER_MINUTE)

    @property
    def initial_rules(self) -> list[Rule]:
        """The translations that are known before the provider has rejected anything."""
        entry = PROVIDERS.get(self.settings.provider)
        return [RenameOption(*names) for names in entry.renamed_options] if entry else []

    async def start(self) -> None:  # noqa: B027
        """Make the server ready for a request. The wait does not count towards `timeout`."""

    @abstractmethod
    def send_request(self, request: Json) -> AsyncGenerator[Json]:
        """Yield the chunks of a streamed reply as they arrive, or a whole reply as the only item."""
