"""Connects Google's Agent Development Kit to the course."""

import os

from ..base import FrameworkAdapter


class Adapter(FrameworkAdapter):
    requirements = ("google-adk[openai]",)
    traced_module = "google.adk"

    def enable_tracing(self) -> None:
        from mlflow.tracing.provider import get_bridged_tracer_provider

        from ..span_routing import route_spans

        os.environ.setdefault("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "SPAN_ONLY")  # for tools' values
        route_spans("gcp.vertex.agent", get_bridged_tracer_provider())
