"""One `invoke_agent`: pre-processing, the orchestration loop and post-processing, on the course's model."""

import json
import re
from base64 import b64encode
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from openai import OpenAIError

from .._internal.json_types import Json
from ..llm.client import request_completion
from . import events
from .actions import MEDIA_TYPE, Action, LambdaHandler
from .prompts import render_template

MAX_TURN_COUNT = 8
REJECTION_MESSAGE = "Sorry, I cannot help with that request."


class InvocationError(Exception):
    pass


@dataclass(frozen=True)
class AgentSnapshot:
    """An agent as it was when it was prepared."""

    name: str
    instruction: str
    prompts: dict[str, str]  # the template of each step that is enabled, by prompt type
    actions: tuple[Action, ...]
    session_ttl_seconds: int


@dataclass
class Session:
    messages: list[Json] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    expires_at: float = 0  # on the time.monotonic clock


@dataclass
class Invocation:
    agent: AgentSnapshot
    ids: Json  # agentId, agentAliasId, agentVersion and sessionId
    input_text: str
    session: Session
    prompt_attributes: dict[str, str]  # promptSessionAttributes, which last for this invocation
    functions: dict[str, LambdaHandler]
    enable_trace: bool

    def stream_frames(self) -> Iterator[bytes]:
        try:
            answer = REJECTION_MESSAGE
            if "PRE_PROCESSING" not in self.agent.prompts or (yield from self._pre_process()):
                answer = yield from self._orchestrate()
                if "POST_PROCESSING" in self.agent.prompts:
                    answer = yield from self._post_process(answer)
            yield events.encode_event("chunk", {"bytes": b64encode(answer.encode()).decode()})
        except (OpenAIError, InvocationError) as error:
            yield events.encode_exception("dependencyFailedException", str(error))

    def _pre_process(self) -> Generator[bytes, None, bool]:
        verdict = self._call_model([{"role": "user", "content": self._render_prompt("PRE_PROCESSING")}]).content or ""
        is_valid = bool(re.match(r"\W*yes\b", verdict, re.IGNORECASE))
        parsed = {"isValid": is_valid, "rationale": verdict}
        yield self._encode_trace("preProcessingTrace", modelInvocationOutput={"parsedResponse": parsed})
        return is_valid

    def _orchestrate(self) -> Generator[bytes, None, str]:
        messages: list[Json] = [*self.session.messages, {"role": "user", "content": self.input_text}]
        tools = {"tools": [action.to_tool_schema() for action in self.agent.actions]} if self.agent.actions else {}
        for _ in range(MAX_TURN_COUNT):
            system = {"role": "system", "content": self._render_prompt("ORCHESTRATION")}
            reply = self._call_model([system, *messages], **tools)
            messages.append(reply.model_dump(include={"role", "content", "tool_calls"}, exclude_none=True))
            for call in reply.tool_calls or []:
                result = yield from self._run_action(call.function.name, call.function.arguments)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
            if not reply.tool_calls:
                self.session.messages = messages
                finish = {"type": "FINISH", "finalResponse": {"text": reply.content}}
                yield self._encode_trace("orchestrationTrace", observation=finish)
                return str(reply.content)
        raise InvocationError(f"The model had not answered after {MAX_TURN_COUNT} turns.")

    def _run_action(self, name: str, arguments_json: str) -> Generator[bytes, None, str]:
        action = next((known for known in self.agent.actions if known.name == name), None)
        arguments = None
        with suppress(ValueError):
            arguments = json.loads(arguments_json or "{}")
        if action is None or not isinstance(arguments, dict):
            reprompt = f"Error: call one of {[known.name for known in self.agent.actions]}, with a JSON object."
            yield self._encode_trace(
                "orchestrationTrace", observation={"type": "REPROMPT", "repromptResponse": {"text": reprompt}}
            )
            return reprompt
        fields = action.build_event_fields(arguments)
        route = {"actionGroupName": action.group, "apiPath": action.path, "verb": action.method.lower()}
        inputs: Json = {"parameters": fields["parameters"]}
        if action.body:
            inputs["requestBody"] = {
                "content": {MEDIA_TYPE: fields["requestBody"]["content"][MEDIA_TYPE]["properties"]}
            }
        invocation = {"invocationType": "ACTION_GROUP", "actionGroupInvocationInput": route | inputs}
        yield self._encode_trace("orchestrationTrace", invocationInput=invocation)
        result = self._call_function(action, fields)
        observation = {"type": "ACTION_GROUP", "actionGroupInvocationOutput": {"text": result}}
        yield self._encode_trace("orchestrationTrace", observation=observation)
        return result

    def _call_function(self, action: Action, fields: Json) -> str:
        agent = {"name": self.agent.name, "id": self.ids["agentId"], "alias": self.ids["agentAliasId"]}
        event = fields | {
            "messageVersion": "1.0",
            "agent": agent | {"version": self.ids["agentVersion"]},
            "inputText": self.input_text,
            "sessionId": self.ids["sessionId"],
            "sessionAttributes": dict(self.session.attributes),
            "promptSessionAttributes": dict(self.prompt_attributes),
        }
        try:
            reply = self.functions[action.function_arn](event, None)
        except Exception as error:
            raise InvocationError(f"The Lambda function of {action.group} failed: {error!r}") from None
        try:
            body = action.read_response_body(reply)
            self.session.attributes = _read_attributes(reply, "sessionAttributes", self.session.attributes)
            self.prompt_attributes = _read_attributes(reply, "promptSessionAttributes", self.prompt_attributes)
        except (LookupError, TypeError, ValueError) as error:
            raise InvocationError(f"The Lambda function of {action.group} sent an invalid reply: {error!r}") from None
        return body

    def _post_process(self, answer: str) -> Generator[bytes, None, str]:
        text = str(
            self._call_model([{"role": "user", "content": self._render_prompt("POST_PROCESSING", answer)}]).content
        )
        yield self._encode_trace("postProcessingTrace", modelInvocationOutput={"parsedResponse": {"text": text}})
        return text

    def _render_prompt(self, step: str, latest_response: str = "") -> str:
        return render_template(
            self.agent.prompts[step],
            instruction=self.agent.instruction,
            question=self.input_text,
            latest_response=latest_response,
            prompt_session_attributes="\n".join(f"{name}: {value}" for name, value in self.prompt_attributes.items()),
        )

    def _call_model(self, messages: Any, **options: Any) -> Any:
        choice = request_completion(messages, **options)
        if choice.finish_reason in ("length", "content_filter", "error"):
            raise InvocationError(f"The model's reply is incomplete: finish_reason is {choice.finish_reason!r}.")
        if not ((choice.message.content or "").strip() or choice.message.tool_calls):
            raise InvocationError("The model's reply was empty.")
        return choice.message

    def _encode_trace(self, step: str, **content: Json) -> bytes:
        return events.encode_event("trace", self.ids | {"trace": {step: content}}) if self.enable_trace else b""


def _read_attributes(reply: Json, name: str, current: dict[str, str]) -> dict[str, str]:
    attributes = reply.get(name, current)
    if not isinstance(attributes, dict) or not all(isinstance(value, str) for value in attributes.values()):
        raise ValueError(f"{name} must map strings to strings, got {attributes!r}")
    return attributes
