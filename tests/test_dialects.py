"""Every framework, streamed and not, on a provider that departs from OpenAI's conventions in one way."""

import json
import os

import pytest

from course_utils import ask, endpoint, timeline, watch, wire
from course_utils.errors import CourseError
from course_utils.llm.backends import openai_compatible
from course_utils.llm.backends.http_errors import remove_echoed_text
from course_utils.llm.dialects.inference import infer_rules
from course_utils.llm.dialects.normalization import split_reasoning
from course_utils.llm.scripts import call
from course_utils.llm.streaming import split_into_chunks
from course_utils.scenarios.travel import SCENARIO
from course_utils.settings import load_settings

from .fake_provider import REASONING, ProviderTraits
from .helpers import HELLO_MESSAGES, create_completion, encode_events, get_error_message, post_chat

GATEWAY_PAGE = (
    b"<!DOCTYPE html><html><style>p {color: red}</style><body><h1>Access denied</h1><p>Ray 7</p></body></html>"
)


def fragment_calls(chunks):
    """Split each call's arguments in two, with no index, and with the id and the name repeated."""
    for chunk in chunks:
        calls = chunk["choices"] and chunk["choices"][0]["delta"].get("tool_calls")
        if not calls:
            yield chunk
            continue
        function = calls[0]["function"]
        for arguments in (function["arguments"][:5], function["arguments"][5:]):
            fragment = {"id": calls[0]["id"], "function": function | {"arguments": arguments}}
            yield chunk | {"choices": [{"index": 0, "delta": {"tool_calls": [fragment]}}]}


TRAITS = {
    "rejects sampling options": {"rejected_options": ("temperature", "max_tokens", "stop", "parallel_tool_calls")},
    "rejects tool_choice and streams": {"rejected_options": ("tool_choice", "stream_options", "stream")},
    "requires reasoning_content back": {"echoed_field": "reasoning_content"},
    "requires a field of its own back": {"echoed_field": "thought_trace"},
    "requires a call's signature back": {"signs_calls": True},
    "rejects its own field in the history": {"rejects_unknown_fields": True},
    "rejects content lists": {"rejects_content_lists": True},
    "think tag": {"reasoning_tag": "think"},
    "reasoning tag": {"reasoning_tag": "reasoning"},
    "content parts": {"sends_content_parts": True},
    "no usage": {"sends_usage": False},
    "unconventional call fragments": {"edit_chunks": fragment_calls},
    "line separator": {"answer_suffix": "\u2028"},
    "queues requests": {"queues_requests": True},
    "ignores tool_choice": {"ignores_tool_choice": True},
    "object arguments": {"sends_object_arguments": True},
}


@pytest.fixture(autouse=True)
def shorten_polling(monkeypatch):
    monkeypatch.setattr(openai_compatible, "POLL_SECONDS", 0.001)


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def configure_provider(request, fake_provider):
    def set_traits(**traits):
        fake_provider.traits = ProviderTraits(is_streamed=request.param, **traits)
        return fake_provider

    return set_traits


def assert_scenario_passes(framework, max_model_calls=3):
    run = ask("travel", framework=framework)
    assert SCENARIO.grade(run).problems == ()
    assert [step.tool for step in run.steps] == ["top_destinations", "get_weather"]
    assert run.model_calls <= max_model_calls
    assert run.answer.startswith("Go to Ljubljana")
    return run


@pytest.mark.parametrize("trait", TRAITS)
def test_agent_passes_with_no_setting_changed(configure_provider, framework, trait):
    server = configure_provider(**TRAITS[trait])
    # BeeAI asks three more times for a tool call before it accepts a text answer.
    run = assert_scenario_passes(framework, 6 if server.traits.ignores_tool_choice and framework == "beeai" else 3)
    if server.traits.reasoning_tag or server.traits.sends_content_parts:
        assert [exchange.reasoning for exchange in run.exchanges] == [REASONING] * 3
        assert "(reasoning) I could run" in repr(timeline(run))
    if not server.traits.sends_usage:
        assert (run.prompt_tokens, run.completion_tokens) == (None, None)
        assert "tokens unknown" in repr(timeline(run))


def test_transient_errors_are_retried(configure_provider, framework):
    server = configure_provider(errors=[(status, {"error": "Try again"}) for status in (500, 408, 529)])
    assert_scenario_passes(framework)
    assert len(server.requests) == 6


def test_model_options_supply_a_required_option(configure_provider, framework):
    configure_provider(required_options={"reasoning_effort": "none"})
    run = ask("travel", framework=framework)
    is_code_agent = run.exchanges and "tools" not in run.exchanges[0].request
    assert is_code_agent or "COURSE_MODEL_OPTIONS" in run.error
    os.environ["COURSE_MODEL_OPTIONS"] = '{"reasoning_effort": "none", "temperature": null}'
    assert 'reasoning_effort="none"' in repr(wire(assert_scenario_passes(framework)))


@pytest.mark.parametrize(
    ("status", "body", "expected", "unexpected"),
    [
        (403, {"errors": [{"code": "token_quota_reached"}]}, "quota is used up", "COURSE_API_KEY"),
        (400, {"detail": "Function id 'f': DEGRADED function cannot be invoked"}, "outage", "COURSE_MODEL_OPTIONS"),
        (400, {"error": {"code": "model_not_supported"}}, "model id", "COURSE_MODEL_OPTIONS"),
        (403, GATEWAY_PAGE, "HTTP 403: Access denied Ray 7)", "<"),
    ],
    ids=["quota", "outage", "model id", "gateway page"],
)
def test_error_names_the_root_cause(configure_provider, framework, status, body, expected, unexpected):
    server = configure_provider(errors=[(status, body)])
    error = ask("travel", framework=framework).error
    assert expected in error and unexpected not in error and len(server.requests) == 1


@pytest.mark.parametrize(
    ("message", "finish_reason", "cause"),
    [
        ("Go to Ljub", "content_filter", "content filter"),
        ("Go to Ljub", "error", "finish_reason=error"),
        ({"content": None, "refusal": "I cannot help with that."}, "stop", "I cannot help with that."),
    ],
)
@pytest.mark.parametrize("is_streamed", [False, True])
def test_blocked_reply_fails_early_with_its_cause(provider, framework, message, finish_reason, cause, is_streamed):
    reply = create_completion(message, finish_reason)
    provider.reply = (
        (200, encode_events(split_into_chunks(reply)), "text/event-stream") if is_streamed else (200, reply)
    )
    run = ask("travel", framework=framework)
    assert (run.status, run.answer) == ("failed", "") and cause in run.error
    assert run.model_calls <= 5


def test_text_beside_a_malformed_call_is_not_an_answer(provider, framework):
    provider.reply = (200, create_completion(call("get_weather", '{"city": "Os', text="Let me check.")))
    run = ask("travel", framework=framework, budget=3)
    assert run.status != "answered" and run.answer == ""


def test_stock_agent_fails_early_when_tool_choice_is_ignored(configure_provider):
    from smolagents import LogLevel, OpenAIServerModel, ToolCallingAgent, tool

    configure_provider(ignores_tool_choice=True)
    with pytest.raises(CourseError, match="ignores tool_choice=required"), watch() as run:
        model = OpenAIServerModel(endpoint().model, api_base=endpoint().base_url, api_key=endpoint().api_key)
        ToolCallingAgent(list(map(tool, SCENARIO.tools)), model, verbosity_level=LogLevel.OFF).run("Where to?")
    assert run.model_calls == 4


@pytest.mark.parametrize("stream", [False, True])
def test_dropped_stop_option_still_truncates_the_reply(configure_provider, stream):
    server = configure_provider(rejected_options=("stop",), answer_suffix=" HALT invented result")
    with watch() as run:
        responses = [post_chat(stop="HALT", stream=stream) for _ in range(2)]
    assert all("</code>" in response.text and "invented" not in response.text for response in responses)
    assert run.exchanges[1].translations == ["dropped stop", "cut the reply at a stop sequence"]
    assert ["stop" in request for request in server.requests] == [True, False, False]  # learned from the first error


def test_translation_leaves_text_tools_and_calls_unchanged(configure_provider, framework):
    server = configure_provider(rejected_options=("temperature", "stop"), echoed_field="reasoning_content")

    def extract_content(request):
        messages = [
            [message.get(name) for name in ("role", "content", "tool_calls")] for message in request["messages"]
        ]
        return json.dumps([messages, request.get("tools")])

    run = assert_scenario_passes(framework)
    assert list(dict.fromkeys(map(extract_content, server.requests))) == [
        extract_content(exchange.request) for exchange in run.exchanges
    ]
    assert "dropped temperature" in run.exchanges[0].translations


def test_malformed_call_in_the_history_does_not_end_the_conversation(provider):
    def create_response(request):
        try:
            json.loads(request["messages"][1]["tool_calls"][0]["function"]["arguments"])
        except ValueError:
            return 400, {"error": "Unterminated string"}
        return 200, create_completion("Hi")

    provider.reply = create_response
    history = [
        *HELLO_MESSAGES,
        {"role": "assistant", **call("get_weather", '{"city": "Os')},
        {"role": "tool", "content": "Error"},
    ]
    assert post_chat(messages=history).status_code == 200


def test_rule_is_not_learned_from_a_request_that_still_fails(provider):
    success_reply, provider.reply = provider.reply, (400, {"error": "temperature is fine, but this prompt is not"})
    assert post_chat(temperature=0).status_code == 400
    provider.reply = success_reply
    post_chat(temperature=0)
    assert provider.requests[-1]["body"]["temperature"] == 0


def test_users_own_option_is_never_dropped(configure_provider):
    server = configure_provider(rejected_options=("seed",))
    os.environ["COURSE_MODEL_OPTIONS"] = '{"seed": 1}'
    assert "COURSE_MODEL_OPTIONS" in get_error_message(post_chat()) and len(server.requests) == 1


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (
            "'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
            "sent max_tokens as max_completion_tokens",
        ),
        ("Unsupported value: 'temperature' does not support 0 with this model.", "dropped temperature=0"),
        ("top_p and temperature cannot both be specified", "dropped top_p"),
        ("Invalid value at generationConfig.topP", "dropped top_p"),
        ('[{"loc": ["body", "n"], "input": {"temperature": 0}}]', "dropped n"),
        ("The prompt was flagged.\\n It is unstoppable.", None),
    ],
)
def test_error_text_selects_the_rule(error, expected):
    request = {"messages": HELLO_MESSAGES, "max_tokens": 9, "temperature": 0, "top_p": 1, "n": 1, "stop": ["x"]}
    assert next(map(str, infer_rules(remove_echoed_text(error), request, [], set())), None) == expected


def test_timeline_shows_cached_and_reasoning_tokens(provider):
    details = {"prompt_tokens_details": {"cached_tokens": 5}, "completion_tokens_details": {"reasoning_tokens": 1}}
    provider.reply[1]["usage"] |= details
    assert "7 in (5 cached), 2 out (1 reasoning)" in repr(timeline(ask("travel")))


@pytest.mark.parametrize("value", ["{reasoning_effort: none}", "[1]", '{"messages": []}'])
def test_invalid_model_options_are_rejected(value):
    os.environ["COURSE_MODEL_OPTIONS"] = value
    with pytest.raises(CourseError, match="COURSE_MODEL_OPTIONS"):
        load_settings()


def test_option_set_after_a_rule_was_learned_is_sent(configure_provider):
    server = configure_provider(rejected_options=("temperature",))
    post_chat(temperature=0)
    server.traits.rejected_options = ()
    os.environ["COURSE_MODEL_OPTIONS"] = '{"temperature": 1, "max_completion_tokens": 50}'
    post_chat(temperature=0, max_tokens=9)
    assert server.requests[-1]["temperature"] == 1 and "max_tokens" not in server.requests[-1]


@pytest.mark.parametrize(
    ("reported_reason", "expected"),
    [
        ("function_call_filter: MALFORMED_FUNCTION_CALL", "error"),
        ("content_filter: RECITATION", "content_filter"),
        ("guardrail_intervened", "content_filter"),
        ("model_context_window_exceeded", "length"),
        ("end_turn", "stop"),
    ],
)
def test_provider_specific_finish_reason_is_normalized(provider, reported_reason, expected):
    provider.reply = (200, create_completion("Partial", reported_reason))
    assert post_chat().json()["choices"][0]["finish_reason"] == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Hmm.</think>Paris", "Paris"),
        ("Hmm.\n</think>\n\nParis", "Paris"),
        ("It ends with `</think>`.", None),
        ("It ends with </think> there.", None),
        ("Write <think>so</think>.", None),
    ],
)
def test_unopened_reasoning_is_removed_but_a_mention_of_the_tag_is_not(content, expected):
    assert split_reasoning(content)[1] == (expected or content)


def test_stream_that_fails_before_any_text_is_retried(provider):
    chunks = list(split_into_chunks(create_completion(call("get_weather", {"city": "Oslo"}))))
    streams = [encode_events([*chunks[:2], {"error": {"code": 529}}]), encode_events(chunks)]
    provider.reply = lambda request: (200, streams.pop(0), "text/event-stream")
    with watch() as run:
        post_chat(stream=True)
    assert [step.arguments for step in run.steps] == [{"city": "Oslo"}] and not streams


def test_key_in_a_choices_error_is_redacted(provider):
    provider.reply[1]["choices"][0]["error"] = {"message": "Bad upstream key secret-key-123"}
    assert "Bad upstream key [key]" in ask("travel", framework="by-hand").error


def test_echoed_text_does_not_decide_the_kind_of_error(provider):
    provider.reply = (400, {"error": {"failed_generation": "Your credit balance is 5", "code": "tool_use_failed"}})
    assert "refused the request" in get_error_message(post_chat())


def test_reasoning_that_only_the_total_counts_is_output(provider):
    provider.reply[1]["usage"]["total_tokens"] = 107
    assert ask("travel", framework="by-hand").completion_tokens == 100
