"""Connects the hand-written loop to the course."""

from ..langchain import adapter as langchain


class Adapter(langchain.Adapter):
    requirements = ("langchain-core", "langchain-nvidia-ai-endpoints")
    traced_module = f"{__package__}.agent"

    def enable_tracing(self) -> None:
        """LangChain's adapter traces the model and the tools. Without a root span, each call would be a trace."""
        import mlflow

        conversation = self.agent_module.Conversation
        conversation.run_turn = mlflow.trace(conversation.run_turn, span_type="AGENT")
