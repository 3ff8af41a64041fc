"""The exercise checks of lesson 15."""

import json
from collections.abc import Callable
from typing import Any

from ..assertions import assert_returns, assert_true, reject_stub, try_call
from ..exercise import NotAttemptedError


def check_app(app: Any) -> str:
    def send_event(amount: str) -> Any:
        parameters = [{"name": "amount", "type": "number", "value": amount}]
        event = {"actionGroup": "review", "apiPath": "/review", "httpMethod": "GET", "parameters": parameters}
        response = app.resolve(event, None)["response"]
        status, body = response["httpStatusCode"], response["responseBody"]["application/json"]["body"]
        return json.loads(body) if status == 200 else f"status {status}"

    case = "generating your app's OpenAPI schema"
    paths = try_call(case, "a BedrockAgentResolver", lambda: json.loads(app.get_openapi_json_schema()).get("paths"))
    if not paths:
        raise NotAttemptedError
    for amount, expected in (("12500", False), ("12500.01", True), ("900", False), ("0", False)):
        assert_returns(f"GET /review with the amount {amount!r}", {"needs_review": expected}, send_event, amount)
    for amount in ("-1", "a lot"):
        assert_returns(f"GET /review with the amount {amount!r}", "status 422", send_event, amount)
    parameter = paths["/review"]["get"]["parameters"][0]
    assert_true(parameter.get("description"), case, "a description of amount", parameter)
    return "It answered four of Bedrock's events, refused two bad amounts, and its schema describes the parameter."


def check_read_stream(read_stream: Callable[[Any], Any]) -> str:
    def create_trace(step: str, **content: Any) -> dict[str, Any]:
        return {"trace": {"sessionId": "check", "trace": {step: content}}}

    def create_result(text: str) -> dict[str, Any]:
        observation = {"type": "ACTION_GROUP", "actionGroupInvocationOutput": {"text": text}}
        return create_trace("orchestrationTrace", observation=observation)

    text_event = {"chunk": {"bytes": b"Hello."}}
    reject_stub(read_stream, iter([text_event]))
    assert_returns("a stream of one chunk", ("Hello.", []), read_stream, iter([text_event]))
    events = [
        create_trace("preProcessingTrace", modelInvocationOutput={"parsedResponse": {"isValid": True}}),
        create_trace("orchestrationTrace", invocationInput={"invocationType": "ACTION_GROUP"}),
        create_result("first"),
        create_result("second"),
        create_trace("orchestrationTrace", observation={"type": "FINISH", "finalResponse": {"text": "Done."}}),
        *({"chunk": {"bytes": chunk}} for chunk in (b"Filed for Zo\xc3", b"\xab.")),
    ]
    case = "a stream with two actions, whose answer is cut in the middle of the letter ë"
    assert_returns(case, ("Filed for Zoë.", ["first", "second"]), read_stream, iter(events))
    return "It picked two results out of a trace, and put a letter back together."
