"""A server that implements OpenAI's chat completions."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import suppress
from functools import cache
from urllib.parse import quote

import httpx
from httpx_sse import EventSource

from ..._internal.json_types import Json
from ...errors import ConnectionClosedError, ModelError, ModelServerError
from .base import ModelBackend
from .http_errors import create_connection_error, create_http_error, quote_response

POLL_SECONDS = 0.5


class OpenAICompatibleBackend(ModelBackend):
    async def send_request(self, request: Json) -> AsyncGenerator[Json]:
        response = await self._send_http_request("POST", "chat/completions", request)
        try:
            while response.status_code == 202 and (request_id := response.headers.get("nvcf-reqid")):
                await response.aclose()  # NVIDIA has queued the request, and its result must be polled
                await asyncio.sleep(POLL_SECONDS)
                response = await self._send_http_request("GET", f"status/{quote(request_id, safe='')}")
            if response.status_code == 200 and "text/event-stream" in response.headers.get("content-type", ""):
                async for chunk in self._read_chunks(response):
                    yield chunk
                return
            await response.aread()
            if response.status_code != 200:
                raise self.create_error(response)
            yield self._parse_reply(response.text, is_chunk=False)
        except httpx.HTTPError as error:
            message = f"{self.provider.name} stopped in the middle of its reply ({type(error).__name__}). Try again."
            raise ConnectionClosedError(message) from None
        finally:
            await response.aclose()

    def create_error(self, response: httpx.Response) -> ModelError:
        return create_http_error(self.provider, response.status_code, response.text, response.headers)

    async def _send_http_request(self, method: str, path: str, body: Json | None = None) -> httpx.Response:
        client = _get_client(use_proxy=not self.provider.is_loopback)
        headers = {"Authorization": f"Bearer {self.provider.api_key}"} if self.provider.api_key else {}
        try:
            request = client.build_request(method, f"{self.provider.base_url}/{path}", json=body, headers=headers)
            return await client.send(request, stream=True)
        except (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError) as error:
            raise ConnectionClosedError(
                f"{self.provider.name} closed the connection ({type(error).__name__})."
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise create_connection_error(self.provider, error) from None

    async def _read_chunks(self, response: httpx.Response) -> AsyncGenerator[Json]:
        is_complete = False
        async for event in EventSource(response).aiter_sse():
            if event.data.strip() == "[DONE]":
                is_complete = True
            elif event.data.strip():
                chunk = self._parse_reply(event.data, is_chunk=True)
                is_complete = is_complete or any(choice.get("finish_reason") for choice in chunk["choices"])
                yield chunk
        if not is_complete:
            raise ModelServerError(f"{self.provider.name} stopped in the middle of its reply. Try again.")

    def _parse_reply(self, text: str, is_chunk: bool) -> Json:
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            reply: Json = json.loads(text)
            if (error := reply.get("error")) and not reply.get("choices"):  # a gateway had already sent HTTP 200
                code = error.get("code") if isinstance(error, dict) else None
                raise create_http_error(self.provider, code if isinstance(code, int) else 500, text, {})
            for choice in reply.get("choices") or []:
                if choice_error := choice.get("error") or error:
                    choice |= {"finish_reason": "error", "error": quote_response(self.provider, str(choice_error))}
            if is_chunk:
                return reply | {"choices": reply.get("choices") or []}
            if isinstance(reply["choices"][0]["message"], dict):
                return reply
        excerpt = quote_response(self.provider, text)
        raise ModelServerError(f"{self.provider.name} sent something other than a chat completion: {excerpt}")


@cache
def _get_client(use_proxy: bool) -> httpx.AsyncClient:
    return httpx.AsyncClient(timeout=httpx.Timeout(None, connect=10), trust_env=use_proxy)  # retry.py times the reply
