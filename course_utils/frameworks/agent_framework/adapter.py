"""Connects Microsoft Agent Framework to the course."""

from ..base import FrameworkAdapter


class Adapter(FrameworkAdapter):
    requirements = ("agent-framework-core", "agent-framework-openai")
    traced_module = "agent_framework"

    def enable_tracing(self) -> None:
        from agent_framework.observability import enable_instrumentation
        from mlflow.tracing.provider import get_bridged_tracer_provider

        from ..span_routing import route_spans

        route_spans("agent_framework", get_bridged_tracer_provider())
        enable_instrumentation(enable_sensitive_data=True)  # otherwise spans omit prompts, arguments and results
