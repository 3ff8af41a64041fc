"""Routes the spans of frameworks that use OpenTelemetry's global tracer provider."""

from functools import cache
from typing import Any

from opentelemetry import trace


class ScopedTracerProvider(trace.TracerProvider):
    """Drops the spans of any other library, such as the MCP client, which would each become a trace."""

    def __init__(self) -> None:
        self.providers_by_scope: dict[str, trace.TracerProvider] = {}

    def get_tracer(self, instrumenting_module_name: str, *args: Any, **kwargs: Any) -> trace.Tracer:
        provider = self.providers_by_scope.get(instrumenting_module_name, trace.NoOpTracerProvider())
        return provider.get_tracer(instrumenting_module_name, *args, **kwargs)


def route_spans(scope: str, provider: trace.TracerProvider) -> None:
    """Send the spans of the tracer named `scope` to `provider`."""
    _install_global_provider().providers_by_scope[scope] = provider


@cache
def _install_global_provider() -> ScopedTracerProvider:
    provider = ScopedTracerProvider()
    trace.set_tracer_provider(provider)
    return provider
