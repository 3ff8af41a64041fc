"""Connects BeeAI to the course."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

from ..._internal.json_types import Json
from ...llm.endpoint import Endpoint
from ...llm.scripts import call
from ..base import AgentConfig, FrameworkAdapter, ScriptedCall

LEAN_PROMPT = "Give your answer by calling final_answer.\n{{&instructions}}"


class Adapter(FrameworkAdapter):
    requirements = ("beeai-framework",)

    def create_agent(self, config: AgentConfig, llm: Endpoint, **options: Any) -> Any:
        if config.lean:
            options["templates"] = {"system": lambda template: template.update(template=LEAN_PROMPT)}
        return super().create_agent(config, llm, **options)

    def format_final_answer(self, text: str) -> Json:
        return call("final_answer", {"response": text})

    def format_turn(self, calls: Sequence[ScriptedCall], answer: str, rng: Random) -> list[str | Json]:
        return super().format_turn([_apply_defaults(scripted_call) for scripted_call in calls], answer, rng)

    def enable_tracing(self) -> None:
        from mlflow.tracing.provider import get_bridged_tracer_provider
        from openinference.instrumentation.beeai import BeeAIInstrumentor

        BeeAIInstrumentor().instrument(tracer_provider=get_bridged_tracer_provider())


def _apply_defaults(scripted_call: ScriptedCall) -> ScriptedCall:
    """BeeAI's strict schemas make every argument required."""
    bound_arguments = inspect.signature(scripted_call.tool).bind(**scripted_call.arguments)
    bound_arguments.apply_defaults()
    return replace(scripted_call, arguments=bound_arguments.arguments)
