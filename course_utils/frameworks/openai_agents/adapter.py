"""Connects the OpenAI Agents SDK to the course."""

from ..base import FrameworkAdapter


class Adapter(FrameworkAdapter):
    requirements = ("openai-agents",)
    traced_module = "agents"

    def enable_tracing(self) -> None:
        try:
            from agents import set_trace_processors, set_tracing_disabled
        except ImportError:  # the user's own module is named `agents`
            return
        from mlflow.openai._agent_tracer import MlflowOpenAgentTracingProcessor

        # mlflow.openai.autolog() would also patch the OpenAI client, and duplicate other frameworks' model spans.
        set_trace_processors([MlflowOpenAgentTracingProcessor()])  # this removes the processor that uploads to OpenAI
        set_tracing_disabled(False)
