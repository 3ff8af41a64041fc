"""Connects LangChain to the course."""

from ..base import FrameworkAdapter


class Adapter(FrameworkAdapter):
    requirements: tuple[str, ...] = ("langchain", "langgraph", "langchain-nvidia-ai-endpoints")

    def enable_tracing(self) -> None:
        import mlflow

        mlflow.langchain.autolog()
