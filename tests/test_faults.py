"""Error handling in every framework, for provider failures and invalid model output."""

import time
from email.utils import formatdate

import pytest

from course_utils import ask, timeline, watch
from course_utils.frameworks.base import AgentConfig
from course_utils.frameworks.runner import run_agent
from course_utils.llm import retry
from course_utils.llm.scripts import call, refusal
from course_utils.llm.validation import MAX_MESSAGE_CHARACTERS, MAX_REQUEST_BYTES
from course_utils.scenarios import scenario_named

from .helpers import (
    TOOL_CALLING_FRAMEWORKS,
    create_completion,
    create_travel_reply,
    format_final_answer,
    format_tool_call,
    get_error_message,
    post_chat,
)

RATE_LIMIT_ERROR = {"status": 429, "title": "Too Many Requests"}


@pytest.fixture
def short_retry_delays(monkeypatch):
    monkeypatch.setattr(retry, "INITIAL_DELAY_SECONDS", 0.01)
    monkeypatch.setattr(retry, "RETRY_TIMEOUT_SECONDS", 0.1)


@pytest.mark.parametrize(
    ("status", "body", "expected_substrings"),
    [
        (401, {"error": "Bad key secret-key-123"}, ["refused the key", "Bad key [key]", "COURSE_API_KEY"]),
        (403, {"status": 403, "detail": "Authorization failed"}, ["Authorization failed", "COURSE_API_KEY"]),
        (402, {"error": "You have no remaining credits."}, ["credit or quota", "no remaining credits", "COURSE_MODEL"]),
        (429, {"error": {"code": "insufficient_quota"}}, ["credit or quota", "COURSE_MODEL"]),
        # smolagents treats any error message that contains "429" as a rate limit.
        (404, {"detail": "Function 'a4291': Not found for account"}, ["not offer", "'a4291'", "COURSE_MODEL"]),
        (410, {"detail": "The model has reached its end of life"}, ["retired", "end of life", "COURSE_MODEL"]),
    ],
)
def test_provider_rejection_is_explained_and_not_retried(provider, framework, status, body, expected_substrings):
    provider.reply = (status, body)
    run = ask("travel", framework=framework)
    assert (run.status, len(provider.requests)) == ("failed", 1)
    assert all(substring in run.error for substring in expected_substrings), run.error
    assert len(run.error) < 400 and "secret-key-123" not in repr(timeline(run))


def test_connection_error_names_base_url(provider, framework):
    provider.shutdown()
    provider.server_close()
    assert "did not answer (ConnectError). Check COURSE_BASE_URL" in ask("travel", framework=framework).error


def test_rate_limited_requests_are_retried_and_each_tool_runs_once(provider, framework, short_retry_delays):
    provider.reply = lambda body: (
        (429, RATE_LIMIT_ERROR) if len(provider.requests) in (2, 3) else (200, create_travel_reply(body))
    )
    run = ask("travel", framework=framework)
    assert scenario_named("travel").grade(run).problems == ()
    assert [step.tool for step in run.steps] == ["top_destinations", "get_weather"]
    assert (len(provider.requests), run.calls_started) == (5, 3)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_header_is_honoured(provider, monkeypatch, as_date):
    monkeypatch.setattr(retry, "INITIAL_DELAY_SECONDS", 0.01)
    retry_time = int(time.time()) + 2
    provider.headers = {"Retry-After": formatdate(retry_time, usegmt=True) if as_date else 2}
    provider.reply = lambda body: (
        (429, RATE_LIMIT_ERROR) if time.time() < retry_time else (200, create_completion("Hi"))
    )
    assert (post_chat().status_code, len(provider.requests)) == (200, 2)


def test_persistent_429_fails_after_retry_timeout(provider, framework, short_retry_delays):
    provider.reply = (429, RATE_LIMIT_ERROR)
    run = ask("travel", framework=framework)
    assert "Too Many Requests" in run.error and "waits at most 0.1 s" in run.error
    assert (run.status, len(provider.requests)) == ("failed", 4)


def test_retry_after_beyond_retry_timeout_fails_immediately(provider):
    provider.reply, provider.headers = (429, RATE_LIMIT_ERROR), {"Retry-After": 7200}
    assert "would be in 7200 s" in get_error_message(post_chat())


def test_unresponsive_provider_times_out(provider, framework, monkeypatch):
    monkeypatch.setenv("COURSE_TIMEOUT", "0.3")
    provider.reply = None
    run = ask("travel", framework=framework)
    assert "no reply for 0.3 s" in run.error and "COURSE_TIMEOUT" in run.error and len(provider.requests) == 1


@pytest.mark.parametrize("framework", TOOL_CALLING_FRAMEWORKS)
@pytest.mark.parametrize("arguments", ['{"city": "Os', "Oslo", '["Oslo"]'])
def test_non_object_arguments_are_retried_or_reported(framework, arguments):
    script = [
        call("get_weather", arguments),
        call("get_weather", {"city": "Oslo"}),
        format_final_answer(framework, "Mild."),
    ]
    run = ask("travel", framework=framework, script=script)
    if run.status == "answered":
        assert (run.answer, run.steps[-1].outcome) == ("Mild.", "returned")
    else:
        assert (run.status, run.answer) == ("failed", "") and "not a valid JSON object" in run.error


def test_truncated_reply_error_names_max_tokens(provider, framework):
    provider.reply = (200, create_completion("The best city is", finish_reason="length"))
    run = ask("travel", framework=framework, budget=3)
    assert run.status == "stopped" and "max_tokens" in run.error


@pytest.mark.parametrize("finish_reason", ["stop", "length"])
def test_reasoning_only_reply_error_names_max_tokens(provider, framework, finish_reason):
    provider.reply = (200, create_completion({"content": None, "reasoning_content": "Hmm."}, finish_reason))
    run = ask("travel", framework=framework, budget=3)
    assert run.status == "stopped" and "only its reasoning" in run.error and "max_tokens" in run.error


def test_context_overflow_error_names_context_length(provider, framework):
    provider.reply = (400, {"error": {"message": "This model's maximum context length is 4096 tokens."}})
    assert "too long for its context" in (error := ask("travel", framework=framework).error) and "4096" in error


def test_parallel_tool_calls_do_not_end_run():
    parallel_calls = {"tool_calls": [call("get_weather", {"city": city})["tool_calls"][0] for city in ("Oslo", "Lima")]}
    for framework in TOOL_CALLING_FRAMEWORKS:
        run = ask("travel", framework=framework, script=[parallel_calls, format_final_answer(framework, "Mild.")])
        assert (run.answer, run.steps[0].outcome) == ("Mild.", "returned"), framework


def get_oversized_text(topic: str) -> str:
    """Return a text that exceeds the message size limit.

    Args:
        topic: Any topic.
    """
    return "word " * MAX_MESSAGE_CHARACTERS


@pytest.mark.parametrize("framework", TOOL_CALLING_FRAMEWORKS)  # a code agent truncates its printed output
def test_oversized_tool_result_is_rejected_before_provider_request(provider, framework):
    provider.reply = (200, create_completion(format_tool_call(framework, "get_oversized_text", topic="tea")))
    run = run_agent(AgentConfig("Help.", (get_oversized_text,)), "Tea?", framework)
    assert (run.status, len(provider.requests)) == ("failed", 1)
    assert f"the limit is {MAX_MESSAGE_CHARACTERS:,}" in run.error


def test_request_is_rejected_only_above_size_limit(provider):
    message = {"role": "user", "content": "x" * MAX_MESSAGE_CHARACTERS}
    max_message_count = MAX_REQUEST_BYTES // MAX_MESSAGE_CHARACTERS - 1
    assert post_chat(messages=[message] * max_message_count).status_code == 200
    response = post_chat(messages=[message] * (max_message_count + 1))
    assert (response.status_code, len(provider.requests)) == (413, 1) and f"{MAX_REQUEST_BYTES:,}" in get_error_message(
        response
    )


def test_scripted_refusal_reaches_client_and_is_labelled():
    with watch(script=[refusal(429), "Hi"]) as run:
        response, _ = post_chat(), post_chat()
    assert (response.status_code, response.headers["Retry-After"], run.answer) == (429, "1", "Hi")
    assert "scripted" in get_error_message(response)
