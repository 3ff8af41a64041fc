"""The embedded model, or a `gguf:` file, on this user's llama.cpp server."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from ..._internal.json_types import Json
from ...settings import Settings
from ..dialects.rules import QuoteMalformedArguments, Rule
from ..embedded.markers import escape_template_markers
from ..embedded.model import EMBEDDED_MODEL
from ..embedded.prompt_cache import load_system_prompt
from ..embedded.server import ensure_server_running, get_server_files
from .openai_compatible import OpenAICompatibleBackend
from .provider import Provider


class EmbeddedBackend(OpenAICompatibleBackend):
    is_restartable = True
    requests_per_minute = None

    def __init__(self, settings: Settings) -> None:
        advice = f"It may have run out of memory: the embedded model needs about {EMBEDDED_MODEL.memory_gb:g} GB."
        super().__init__(settings, Provider("The local model", "http://127.0.0.1", "", connection_advice=advice))

    @property
    def initial_rules(self) -> list[Rule]:
        return [QuoteMalformedArguments()]  # llama.cpp answers 500 otherwise

    async def start(self) -> None:
        self._address = address = await asyncio.to_thread(ensure_server_running, self.settings)
        self.provider = replace(self.provider, base_url=f"{address.url}/v1", api_key=address.token)

    async def send_request(self, request: Json) -> AsyncGenerator[Json]:
        request = escape_template_markers(request)
        if self.settings.provider == "embedded":  # another GGUF file's template has other markers
            await load_system_prompt(request, self._address, get_server_files(self.settings))
        async with aclosing(super().send_request(request)) as items:
            async for item in items:
                yield item
