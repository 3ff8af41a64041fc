"""The relay's HTTP side: an OpenAI-compatible server on loopback that every framework connects to."""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from functools import cache
from threading import Lock

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route

from .._internal.json_types import Json
from .._internal.loopback import serve_on_loopback
from ..errors import CourseError, ModelError
from ..runs import registry
from ..runs.run import Run
from ..settings import Settings
from .backends.base import LOCAL_TIMEOUT_SECONDS
from .replies import generate_reply
from .retry import RETRY_TIMEOUT_SECONDS
from .validation import read_request

# smolagents sleeps for minutes on any error that has one of these phrases, even inside an id.
RATE_LIMIT_PHRASE_BREAK = re.compile(r"(?<=4)(?=29)|(?<=rate)[ _](?=limit)|(?<=too) (?=many requests)", re.IGNORECASE)
STOP_POLL_SECONDS = 0.1
_start_lock = Lock()


def start_relay() -> str:
    """Return the address of this process's relay, which the first call starts."""
    with _start_lock:
        return _serve_relay()


def get_client_timeout(settings: Settings) -> int:
    """Longer than the relay's own timeouts, so that its error arrives before the client times out."""
    return round(settings.timeout or LOCAL_TIMEOUT_SECONDS) + 2 * round(RETRY_TIMEOUT_SECONDS)


@cache
def _serve_relay() -> str:
    routes = [Route("/v1/models", _list_models), Route("/v1/chat/completions", _complete_chat, methods=["POST"])]
    routes.append(Route("/v1/{path:path}", _reject_unknown_path, methods=["GET", "POST"]))
    handlers = dict.fromkeys((HTTPException, CourseError), _create_error_response)
    return serve_on_loopback(
        Starlette(routes=[*routes, Mount("/as/{agent}", routes=routes)], exception_handlers=handlers)
    )


async def _list_models(request: Request) -> Response:
    settings = _authenticate_request(request).settings
    model = {"id": settings.model_id, "object": "model", "created": 0, "owned_by": settings.provider}
    return JSONResponse({"object": "list", "data": [model]})


async def _reject_unknown_path(request: Request) -> Response:
    error = ModelError(
        f"The relay has no {request.method} /v1/{request.path_params['path']}. It serves POST /v1/chat/completions, "
        "so set your client to use the Chat Completions API.",
        404,
    )
    run = _authenticate_request(request)
    if request.method == "POST":  # clients probe with GET, and continue after a 404
        run.end_model_call(error)
    raise error


async def _complete_chat(request: Request) -> Response:
    run = _authenticate_request(request)
    try:
        body = await read_request(request.stream())
    except CourseError as error:
        run.end_model_call(error)
        raise
    items = _track_model_call(generate_reply(body, run, request.path_params.get("agent", "")), run)
    if not body.get("stream"):
        (reply,) = [item async for item in items]
        return Response(json.dumps(_fill_usage(reply)), media_type="application/json")
    first_chunk = await anext(items)  # a failure before the first chunk can still be an HTTP error
    include_usage = bool((body.get("stream_options") or {}).get("include_usage"))
    return StreamingResponse(_encode_events(first_chunk, items, include_usage), media_type="text/event-stream")


def _authenticate_request(request: Request) -> Run:
    token = request.headers.get("authorization", "").removeprefix("Bearer ")
    if not registry.is_valid_token(token):
        raise HTTPException(401, "The relay needs its token. Give the client endpoint().api_key as its API key.")
    return registry.get_model_call_run(token)


async def _track_model_call(items: AsyncIterator[Json], run: Run) -> AsyncIterator[Json]:
    try:
        while item := await _get_next_item_unless_stopped(items, run):
            yield item
        run.end_model_call(None)
    except CourseError as error:
        run.end_model_call(error)
        raise
    except Exception as cause:  # a bare HTTP 500 would hide the cause, and clients would retry it
        unexpected_error = ModelError(f"The relay could not handle the model call: {type(cause).__name__}: {cause}")
        run.end_model_call(unexpected_error)
        raise unexpected_error from cause
    finally:
        registry.implicit_runs.record_activity()


async def _get_next_item_unless_stopped(items: AsyncIterator[Json], run: Run) -> Json | None:
    """Cancellation closes the connection, which also stops the model's server."""

    async def expire_when_stopped(timeout: asyncio.Timeout) -> None:
        while not run.is_stopping:
            await asyncio.sleep(STOP_POLL_SECONDS)
        timeout.reschedule(0)

    try:
        async with asyncio.timeout(None) as timeout:
            watcher = asyncio.create_task(expire_when_stopped(timeout))
            return await anext(items, None)
    except TimeoutError:
        run.raise_if_stopped()
        raise
    finally:
        watcher.cancel()


async def _encode_events(first_chunk: Json, chunks: AsyncIterator[Json], include_usage: bool) -> AsyncIterator[str]:
    def encode_event(chunk: Json) -> str:
        is_usage_chunk = chunk.get("choices") == []
        if is_usage_chunk and not include_usage:
            return ""
        return f"data: {json.dumps(_fill_usage(chunk) if is_usage_chunk else chunk)}\n\n"

    yield encode_event(first_chunk)
    try:
        async for chunk in chunks:
            yield encode_event(chunk)
    except CourseError as error:
        yield encode_event(_create_error_body(str(error)))
    yield "data: [DONE]\n\n"


def _fill_usage(reply: Json) -> Json:
    """Some clients crash on a reply with no token counts. The run's log keeps them as unknown."""
    usage = reply.get("usage") or {}
    counts = {name: usage.get(name) or 0 for name in ("prompt_tokens", "completion_tokens")}
    return reply | {"usage": usage | counts | {"total_tokens": usage.get("total_tokens") or sum(counts.values())}}


async def _create_error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse(_create_error_body(error.detail), error.status_code)
    status = error.status if isinstance(error, ModelError) else 400
    headers = {"Retry-After": "1"} if status == 429 else {}  # only a script sends one: retry.py handles a provider's
    return JSONResponse(_create_error_body(str(error)), status, headers)


def _create_error_body(message: str) -> Json:
    return {"error": {"message": RATE_LIMIT_PHRASE_BREAK.sub("-", message), "type": "course_error"}}
