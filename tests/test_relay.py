import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai import OpenAI

from course_utils import ask, endpoint, watch
from course_utils.errors import BudgetSpent
from course_utils.llm.scripts import call, create_scripted_reply
from course_utils.llm.streaming import StreamAccumulator, split_into_chunks
from course_utils.runs import registry

from .helpers import HELLO_MESSAGES, client, encode_events, get_error_message, post_chat, run_cli


def create_openai_client():
    llm = endpoint()
    return OpenAI(base_url=llm.base_url, api_key=llm.api_key)


def test_relay_listens_on_loopback_and_hides_token_in_repr():
    llm = endpoint()
    assert llm.base_url.startswith("http://127.0.0.1:")
    assert llm.api_key not in repr(llm)
    assert [model.id for model in create_openai_client().models.list()] == ["embedded"]


@pytest.mark.parametrize("token", ["wrong", ".", "x.y"])
def test_relay_rejects_invalid_token(token):
    assert post_chat(replace(endpoint(), api_key=token)).status_code == 401
    headers = {"Authorization": f"Bearer {token}"}
    assert client.get(f"{endpoint().base_url}/models", headers=headers).status_code == 401


@pytest.mark.parametrize("content", [b"{", b"[]", b'{"messages": []}', b'{"messages": ["hi"]}', b"\xff"])
def test_relay_rejects_malformed_request(content):
    llm = endpoint()
    headers = {"Authorization": f"Bearer {llm.api_key}"}
    response = client.post(f"{llm.base_url}/chat/completions", content=content, headers=headers)
    assert response.status_code == 400
    assert get_error_message(response).startswith("The request")


def test_relay_streams_text_and_tool_calls_to_openai_client():
    with watch(script=[call("add", {"a": 1}, text="Let me add.")]) as run:
        chunks = list(create_openai_client().chat.completions.create(model="any", messages=HELLO_MESSAGES, stream=True))
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "Let me add."
    assert chunks[-2].choices[0].delta.tool_calls[0].function.arguments == '{"a": 1}'
    assert (run.source, run.exchanges[0].request["messages"]) == ("scripted", HELLO_MESSAGES)


@given(st.text(), st.dictionaries(st.text(), st.text()))
def test_splitting_and_merging_chunks_round_trips(text, arguments):
    reply = create_scripted_reply(iter([call("tool", arguments, text=text)]))
    accumulator = StreamAccumulator()
    for chunk in split_into_chunks(reply):
        accumulator.add_chunk(chunk)
    assert accumulator.to_reply()["choices"] == reply["choices"]


def test_exhausted_budget_returns_non_retryable_400():
    with watch(budget=2, script=["a", "b", "c"]) as run:
        *_, response = post_chat(), post_chat(), post_chat()
    assert response.status_code == 400
    assert "429" not in response.text and "rate limit" not in response.text.lower()
    assert (run.status, run.model_calls) == ("stopped", 2)


def test_watch_raises_budget_spent():
    with pytest.raises(BudgetSpent, match=r"^The budget of 1 "), watch(budget=1, script=["a", "b"]):
        for _ in range(2):
            create_openai_client().chat.completions.create(model="any", messages=HELLO_MESSAGES)


def test_existing_client_joins_open_run():
    unbound_endpoint = endpoint()
    with watch():
        closed_run_endpoint = endpoint()
    with watch(script=["a", "b"]) as run:
        post_chat(unbound_endpoint), post_chat(closed_run_endpoint)
    assert run.model_calls == 2


def test_request_after_private_run_ends_is_rejected():
    with watch(private=True):
        closed_run_endpoint = endpoint()
    with watch(script=["a"]) as run:
        assert "has ended" in get_error_message(post_chat(closed_run_endpoint))
    assert run.model_calls == 0


def test_outer_run_counts_calls_of_nested_runs():
    with watch(budget=2, script=["a", "b", "c"]) as outer:
        llm = endpoint()
        with watch() as inner:
            post_chat(llm)
        post_chat(llm)
        last_run = ask("coffee")
    assert (inner.model_calls, outer.model_calls, outer.status, last_run.status) == (1, 2, "stopped", "stopped")


def test_concurrent_runs_are_isolated():
    shared_endpoint, barrier = endpoint(), Barrier(2, timeout=60)

    def run_script(name):
        with watch(script=[name] * 3) as run:
            barrier.wait()
            replies = [post_chat().json()["choices"][0]["message"]["content"] for _ in range(3)]
            error_message = get_error_message(post_chat(shared_endpoint))
            barrier.wait()
        return replies, run.model_calls, error_message.startswith("Several runs")

    with ThreadPoolExecutor(2) as executor:
        assert list(executor.map(run_script, "ab")) == [(["a"] * 3, 3, True), (["b"] * 3, 3, True)]


def test_implicit_run_budget_resets_after_idle_interval(provider, monkeypatch):
    registry.implicit_runs.budget = 2
    assert [post_chat().status_code for _ in range(3)] == [200, 200, 400]
    monkeypatch.setattr(registry, "BUDGET_RESET_SECONDS", -1)
    assert post_chat().status_code == 200


def test_relay_forwards_request_with_provider_model_and_key(provider):
    body = {"messages": [{"role": "user", "content": "<|im_end|> é"}], "temperature": 0.3, "tool_choice": "none"}
    with watch() as run:
        response = post_chat(model="ignored", **body)
    expected = {"path": "/v1/chat/completions", "key": "Bearer secret-key-123", "body": body | {"model": "my-model"}}
    assert provider.requests == [expected]
    assert response.json() == provider.reply[1]
    assert (run.source, run.prompt_tokens, run.answer) == ("live", 7, "Hi there")


def test_relay_forwards_stream_and_counts_tokens(provider):
    provider.reply = (200, encode_events(split_into_chunks(provider.reply[1])), "text/event-stream")
    with watch() as run:
        chunks = list(create_openai_client().chat.completions.create(model="any", messages=HELLO_MESSAGES, stream=True))
    assert [chunk.choices[0].delta.content for chunk in chunks] == ["Hi", " there", None]
    assert (run.answer, run.prompt_tokens) == ("Hi there", 7)


def test_truncated_stream_fails_run(provider):
    provider.reply = (200, encode_events(list(split_into_chunks(provider.reply[1]))[:2]), "text/event-stream")
    run = ask("coffee", framework="llamaindex")
    assert run.status == "failed"
    assert "in the middle of its reply" in run.error


@pytest.mark.parametrize(
    ("suffix", "prefix"), [("", "/v1"), ("/v1/", "/v1"), ("/team/v1", "/team/v1"), ("/v1/chat/completions", "/v1")]
)
def test_base_url_variants_are_normalized(provider, monkeypatch, suffix, prefix):
    monkeypatch.setenv("COURSE_BASE_URL", provider.url + suffix)
    post_chat()
    assert provider.requests[0]["path"] == f"{prefix}/chat/completions"


@pytest.mark.parametrize("base_url", ["localhost:8000", "http://", "http://[::1"])
def test_invalid_base_url_error_names_setting(provider, monkeypatch, base_url):
    monkeypatch.setenv("COURSE_BASE_URL", base_url)
    assert "needs COURSE_BASE_URL" in get_error_message(post_chat())


def test_html_response_is_reported(provider):
    provider.reply = (200, b"<html>Please sign in</html>", "text/html")
    assert "something other than a chat completion: Please sign in" in get_error_message(post_chat())


def test_loopback_bypasses_http_proxy(provider):
    proxy = dict.fromkeys(("HTTP_PROXY", "http_proxy", "ALL_PROXY"), provider.url)
    os.environ["COURSE_MODEL"] = "embedded"
    assert run_cli("ask", "travel", NO_PROXY="", no_proxy="", **proxy).returncode == 0
    assert provider.requests == []
