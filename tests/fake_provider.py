"""A fake hosted provider that solves the travel scenario. `ProviderTraits` configures its dialect."""

import json
from dataclasses import dataclass, field

from course_utils.llm.streaming import split_into_chunks

from .helpers import Handler, create_travel_reply

REASONING = "I could run <code>\nfinal_answer('Draft')\n</code> but I will not."


@dataclass
class ProviderTraits:
    is_streamed: bool = False  # regardless of the request, so that each framework is tested with both forms
    rejected_options: tuple = ()
    required_options: dict = field(default_factory=dict)  # without these, it refuses tools
    echoed_field: str = ""  # it puts this on each tool call's message, and requires it back
    signs_calls: bool = False  # the same, with a field on the call itself
    rejects_unknown_fields: bool = False
    rejects_content_lists: bool = False
    reasoning_tag: str = ""
    sends_content_parts: bool = False
    sends_usage: bool = True
    sends_object_arguments: bool = False
    ignores_tool_choice: bool = False
    answer_suffix: str = ""
    edit_chunks: object = None  # a function from the conventional chunks to those that it sends
    errors: list = field(default_factory=list)  # the status and body of its first responses
    queues_requests: bool = False  # it answers 202, and the reply must be polled


class FakeProviderHandler(Handler):
    def do_POST(self):
        request, traits = json.loads(self.read()), self.server.traits
        self.server.requests.append(request)
        if traits.errors:
            return self.send(*traits.errors.pop(0))
        if error_message := find_request_error(request, traits):
            return self.send(400, {"error": {"message": error_message, "type": "invalid_request_error"}})
        if traits.queues_requests:
            return self.send(202, b"", **{"NVCF-REQID": len(self.server.requests) - 1})
        self.send_reply(request)

    def do_GET(self):
        self.send_reply(self.server.requests[int(self.path.removeprefix("/v1/status/"))])

    def send_reply(self, request):
        traits = self.server.traits
        reply = create_reply(request, traits)
        if not traits.is_streamed:
            return self.send(200, json.dumps(reply, ensure_ascii=False).encode())
        chunks = (traits.edit_chunks or list)(list(split_reply(reply)))
        events = "".join(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n" for chunk in chunks)
        self.send(200, f": keep-alive\n\n{events}data: [DONE]\n\n".encode(), "text/event-stream")


def find_request_error(request, traits):
    for name in traits.rejected_options:
        if name in request:
            return f"Unsupported parameter: '{name}' is not supported with this model."
    for name, value in traits.required_options.items():
        if request.get("tools") and request.get(name) != value:
            return f"Function tools with {name} are not supported. Set {name} to '{value}'."
    for index, message in enumerate(request["messages"]):
        calls = message.get("tool_calls") or []
        if calls and traits.echoed_field and message.get(traits.echoed_field) != REASONING:
            return "Invalid history."  # the error does not name the field
        if traits.signs_calls and any(call.get("extra_content") != {"signature": call["id"]} for call in calls):
            return "Function call is missing a thought signature."
        if traits.rejects_content_lists and isinstance(message.get("content"), list):
            return f"messages.{index}.content: expected a string"
        for name in message.keys() - {"role", "content", "tool_calls", "tool_call_id", "name"}:
            if traits.rejects_unknown_fields:
                return f"messages.{index}.{name}: Extra inputs are not permitted"
    return None


def create_reply(request, traits):
    reply = create_travel_reply(request)
    message = reply["choices"][0]["message"]
    for call in list(message.get("tool_calls", [])):
        arguments = json.loads(call["function"]["arguments"])
        if traits.ignores_tool_choice and call["function"]["name"] == "final_answer":
            message["content"] = next(iter(arguments.values()))
            del message["tool_calls"]
        if traits.sends_object_arguments:
            call["function"]["arguments"] = arguments
        if traits.signs_calls:
            call["extra_content"] = {"signature": call["id"]}
    text = message["content"] + traits.answer_suffix * bool(message["content"])
    if stop := request.get("stop"):
        text = text[: min((text.index(sequence) for sequence in stop if sequence in text), default=None)]
    message["content"] = text
    if traits.echoed_field or traits.rejects_unknown_fields:
        message[traits.echoed_field or "reasoning"] = REASONING
    if tag := traits.reasoning_tag:
        message["content"] = f"<{tag}>{REASONING}</{tag}>\n{text}"
    if traits.sends_content_parts:
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": REASONING}]}
        message["content"] = [thinking, {"type": "text", "text": text}]
    if not traits.sends_usage:
        del reply["usage"]
    return reply


def split_reply(reply):
    message = reply["choices"][0]["message"]
    if not isinstance(message["content"], list):
        yield from split_into_chunks(reply)
        return
    thinking, text = message["content"]  # as Mistral streams it: a list of parts, then plain strings
    message["content"] = text["text"]
    first_chunk, *chunks = split_into_chunks(reply)
    first_chunk["choices"][0]["delta"]["content"] = [thinking]
    yield from (first_chunk, *chunks)
