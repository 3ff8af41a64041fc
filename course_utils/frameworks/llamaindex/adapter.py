"""Connects LlamaIndex to the course."""

from typing import Any

from ...runs.reporting import Tool
from ..base import FrameworkAdapter


class Adapter(FrameworkAdapter):
    requirements = ("llama-index-core", "llama-index-llms-openai-like")

    def shorten_tool(self, tool: Tool) -> Any:
        from llama_index.core.tools import FunctionTool

        short_tool = super().shorten_tool(tool)
        # By default the description repeats the whole signature.
        return FunctionTool.from_defaults(short_tool, description=short_tool.__doc__)

    def enable_tracing(self) -> None:
        import mlflow

        mlflow.llama_index.autolog()
