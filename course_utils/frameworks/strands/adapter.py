"""Connects Strands Agents to the course."""

from ..base import FrameworkAdapter


class Adapter(FrameworkAdapter):
    requirements = ("strands-agents[openai]",)
    traced_module = "strands"

    def enable_tracing(self) -> None:
        from mlflow.strands.autolog import StrandsSpanProcessor
        from opentelemetry.sdk.trace import TracerProvider

        from ..span_routing import route_spans

        provider = TracerProvider()  # mlflow.strands.autolog() would collect the spans of every other library too
        provider.add_span_processor(StrandsSpanProcessor())  # type: ignore[no-untyped-call]
        route_spans("strands.telemetry.tracer", provider)
