"""A mock of a hosted model, on loopback. It calls the weather tool twice and then answers."""

import asyncio
import json
import time
from typing import Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from course_utils._internal.loopback import serve_on_loopback
from course_utils.llm.scripts import call, create_scripted_reply
from course_utils.settings import Settings


class MockProvider:
    def __init__(self, reply_seconds: float = 0, requests_per_minute: int | None = None) -> None:
        self.reply_seconds, self.requests_per_minute = reply_seconds, requests_per_minute
        self.request_times: list[float] = []  # of the accepted requests
        self.rejected_count = 0
        app = Starlette(routes=[Route("/v1/chat/completions", self.complete_chat, methods=["POST"])])
        self.base_url = f"{serve_on_loopback(app)}/v1"

    def create_settings(self, **overrides: Any) -> Settings:
        """Settings that select this provider. They do not depend on the environment."""
        return Settings(model="custom:mock", base_url=self.base_url, replay="off", **overrides)

    async def complete_chat(self, request: Request) -> Response:
        now = time.monotonic()
        recent_count = sum(request_time > now - 60 for request_time in self.request_times)
        if self.requests_per_minute and recent_count >= self.requests_per_minute:
            self.rejected_count += 1
            return JSONResponse({"error": "Too many requests"}, 429)
        self.request_times.append(now)
        result_count = sum(message["role"] == "tool" for message in json.loads(await request.body())["messages"])
        await asyncio.sleep(self.reply_seconds)
        reply = call("get_weather", {"city": f"Town {result_count}"}) if result_count < 2 else "A scripted answer."
        return JSONResponse(create_scripted_reply(iter([reply])))
