"""The class's one relay. Learners' own relays forward their live requests to it, and it alone has the teacher's key."""

import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable

from cachetools import LRUCache
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from .._internal.json_types import Json
from ..errors import CourseError, ModelError, RequestRejectedError
from ..llm.backends.class_relay import CACHE_HIT_FIELD
from ..llm.recordings import compute_request_key
from ..llm.replies import generate_reply
from ..llm.validation import read_request
from ..runs.run import Run
from ..settings import Settings

CACHE_SIZE = 20_000
TokenAuthenticator = Callable[[str], Awaitable[str | None]]  # from a token to a name, or None if the token is not valid


class ClassRelay:
    def __init__(self, settings: Settings, authenticate_token: TokenAuthenticator, budget: int) -> None:
        self.settings, self.authenticate_token, self.budget = settings, authenticate_token, budget
        self.call_counts = Counter[str]()
        # Tasks and not replies, so that the same request from thirty learners at once is sent only once.
        self.replies: LRUCache[str, asyncio.Task[Json]] = LRUCache(CACHE_SIZE)
        self.app = Starlette(routes=[Route("/v1/chat/completions", self.complete_chat, methods=["POST"])])

    async def complete_chat(self, request: Request) -> Response:
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        learner = await self.authenticate_token(token)
        if learner is None:
            return _create_error_response(401, "The class's relay does not know this token. Sign in again.")
        try:
            reply = await self._get_reply(learner, await read_request(request.stream()))
        except CourseError as error:
            return _create_error_response(400 if isinstance(error, RequestRejectedError) else 403, str(error))
        return Response(json.dumps(reply), media_type="application/json")

    async def _get_reply(self, learner: str, body: Json) -> Json:
        body = {name: value for name, value in body.items() if name not in ("stream", "stream_options")}
        key = compute_request_key(body)
        if cached_task := self.replies.get(key):
            return await asyncio.shield(cached_task) | {CACHE_HIT_FIELD: True}
        if self.call_counts[learner] >= self.budget:
            raise ModelError(f"You have used your {self.budget} live model calls. Ask your teacher for more.")
        self.call_counts[learner] += 1
        self.replies[key] = task = asyncio.create_task(self._call_model(learner, key, body))
        return await asyncio.shield(task)  # other requests may await it after this client disconnects

    async def _call_model(self, learner: str, key: str, body: Json) -> Json:
        run = Run(explicit_settings=self.settings)
        try:
            (reply,) = [part async for part in generate_reply(body, run)]
        except Exception:  # a failure is neither cached nor counted
            self.replies.pop(key, None)
            self.call_counts[learner] -= 1
            raise
        return reply | {CACHE_HIT_FIELD: run.source == "recorded"}


def _create_error_response(status: int, message: str) -> Response:
    return Response(message, status, media_type="text/plain")
