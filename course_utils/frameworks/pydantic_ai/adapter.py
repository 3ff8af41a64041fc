"""Connects Pydantic AI to the course."""

from ..base import FrameworkAdapter


class Adapter(FrameworkAdapter):
    requirements = ("pydantic-ai-slim[openai]",)
    traced_module = "pydantic_ai"

    def enable_tracing(self) -> None:
        import mlflow

        mlflow.pydantic_ai.autolog()
