"""watsonx.ai has its own request format, and exchanges its key for a token first. LiteLLM implements both."""

import asyncio
from collections.abc import AsyncGenerator
from importlib import import_module

from ..._internal.json_types import Json
from ...errors import ModelError, NonRetryableModelError
from ..dialects.rules import DropOption, Rule
from .base import ModelBackend
from .http_errors import create_connection_error, create_http_error

# An allowlist, because any other field could be one of LiteLLM's own options, such as where to send the key.
LITELLM_FIELDS = {
    "messages",
    "tools",
    "tool_choice",
    "response_format",
    "temperature",
    "top_p",
    "max_tokens",
    "stop",
    "seed",
}
NATIVE_FIELDS = {
    "max_completion_tokens",
    "reasoning_effort",
    "frequency_penalty",
    "presence_penalty",
}  # sent as they are


class WatsonxBackend(ModelBackend):
    @property
    def initial_rules(self) -> list[Rule]:
        return [DropOption("parallel_tool_calls")]

    async def start(self) -> None:
        self.litellm = await asyncio.to_thread(import_module, "litellm")
        self.litellm.suppress_debug_info = True  # type: ignore[attr-defined]  # it prints advertisements on an error

    async def send_request(self, request: Json) -> AsyncGenerator[Json]:
        project_id, space_id = map(self.settings.get_provider_variable, ("WATSONX_PROJECT_ID", "WATSONX_SPACE_ID"))
        if not (self.provider.api_key and (project_id or space_id)):
            raise NonRetryableModelError(
                f"{self.provider.name} needs WATSONX_API_KEY, and WATSONX_PROJECT_ID or WATSONX_SPACE_ID, in .env."
            )
        native_fields = (NATIVE_FIELDS | self.settings.model_options.keys()) - LITELLM_FIELDS
        try:
            reply = await self.litellm.acompletion(
                model=f"watsonx/{request['model']}",
                api_base=self.provider.base_url,
                api_key=self.provider.api_key,
                **({"project_id": project_id} if project_id else {"space_id": space_id}),
                **{name: value for name, value in request.items() if name in LITELLM_FIELDS and value is not None},
                extra_body={name: request[name] for name in native_fields if request.get(name) is not None},
                max_retries=0,
            )
        except Exception as error:
            raise self._convert_error(error) from None
        yield reply.model_dump(exclude_none=True)

    def _convert_error(self, error: BaseException) -> ModelError:
        """LiteLLM wraps errors. The HTTP response, if there was one, is on the root cause."""
        while cause := error.__cause__ or error.__context__:
            error = cause
        response = getattr(error, "response", None)
        if response is None:
            return create_connection_error(self.provider, error)
        is_key_error = response.status_code == 400 and response.url.path.endswith("/identity/token")
        return create_http_error(
            self.provider, 401 if is_key_error else response.status_code, response.text, response.headers
        )
