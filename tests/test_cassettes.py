import json
import os
from contextlib import suppress

import pytest

from course_utils import Scenario, Task, ask, llm_judge, watch
from course_utils.errors import CassetteError
from course_utils.scenarios.travel import SCENARIO

from .fake_provider import ProviderTraits
from .helpers import create_completion, format_tool_call, post_chat


@pytest.fixture
def cassette_path(tmp_path):
    return tmp_path / "cassettes" / "run.json"


def record_two_calls(cassette_path):
    with watch(cassette=cassette_path):
        post_chat(), post_chat(temperature=1)


def test_cassette_replays_with_no_model_and_holds_no_key(fake_provider, framework, cassette_path):
    fake_provider.traits = ProviderTraits(reasoning_tag="think", rejected_options=("temperature",))
    live_run = ask("travel", framework=framework, cassette=cassette_path)
    request_count, content = len(fake_provider.requests), cassette_path.read_text(encoding="utf-8")
    os.environ.update(COURSE_MODEL="not even valid", COURSE_REPLAY="off")
    run = ask("travel", framework=framework, cassette=cassette_path)
    assert (live_run.source, run.source, run.answer) == ("live", "recorded", live_run.answer)
    assert SCENARIO.grade(run) and len(fake_provider.requests) == request_count
    assert json.loads(content)["format"] == 1 and "secret-key-123" not in content and fake_provider.url not in content


@pytest.mark.parametrize(
    ("instructions", "stock", "expected"),
    [
        ("Be terse.", 140, ["Model call 1", "system message", "'Be brief.'", "'Be terse.'"]),
        ("Be brief.", 139, ["Model call 2", "tool message", "'140'", "'139'"]),
    ],
)
def test_changed_prompt_or_result_fails_with_the_difference(provider, cassette_path, instructions, stock, expected):
    def run_scenario(instructions, stock):
        def get_stock() -> int:
            """Get the stock."""
            return stock

        return ask(Scenario("parts", instructions, [get_stock], [Task("How many?")]), cassette=cassette_path)

    replies = iter([format_tool_call("langchain", "get_stock"), "140."])
    provider.reply = lambda request: (200, create_completion(next(replies)))
    run_scenario("Be brief.", 140)
    content = cassette_path.read_bytes()
    with pytest.raises(CassetteError) as error:
        run_scenario(instructions, stock)
    assert all(part in str(error.value) for part in expected), error.value
    assert cassette_path.read_bytes() == content and len(provider.requests) == 2


@pytest.mark.parametrize(
    ("temperatures", "cause"), [([], "1 of the 2"), ([1, 1], "more than the 2"), ([0], "temperature")]
)
def test_mismatch_is_raised_even_if_the_client_ignores_it(provider, cassette_path, temperatures, cause):
    record_two_calls(cassette_path)
    with pytest.raises(CassetteError, match=cause), watch(cassette=cassette_path):
        post_chat()
        for temperature in temperatures:
            post_chat(temperature=temperature)


@pytest.mark.parametrize("length", [0, 200, -3])
def test_truncated_cassette_is_named_and_not_overwritten(provider, cassette_path, length):
    record_two_calls(cassette_path)
    cassette_path.write_bytes(content := cassette_path.read_bytes()[:length])
    with pytest.raises(CassetteError, match=r"run\.json is damaged"):
        record_two_calls(cassette_path)
    assert cassette_path.read_bytes() == content and len(provider.requests) == 2


def test_failed_run_writes_no_cassette(provider, cassette_path):
    with suppress(AssertionError), watch(cassette=cassette_path):
        assert post_chat().status_code == 500
    provider.reply = (200, create_completion("Cut", "length"))
    assert ask("travel", cassette=cassette_path).status == "stopped"
    assert not cassette_path.exists()


def test_missing_cassette_is_an_error_under_replay_only(provider, cassette_path):
    os.environ["COURSE_REPLAY"] = "only"
    with pytest.raises(CassetteError, match="COURSE_REPLAY=only"):
        ask("travel", cassette=cassette_path)
    assert not provider.requests


def test_scripted_replies_stay_labelled_in_a_cassette(provider, cassette_path):
    ask("travel", script=["Oslo."], cassette=cassette_path)
    assert ask("travel", cassette=cassette_path).source == "scripted"


def test_refused_reply_writes_no_cassette(provider, cassette_path):
    provider.reply = (200, create_completion("", "error"))
    with watch(cassette=cassette_path):
        post_chat()
    assert not cassette_path.exists()


def test_judge_of_a_replayed_run_calls_no_model(provider, cassette_path):
    provider.reply = (200, create_completion("Verdict: PASS"))
    scenario = Scenario("greeting", "Greet.", [], [Task("Hello?")], scorers=[llm_judge("Polite.")])
    for _ in range(2):
        assert scenario.grade(ask(scenario, framework="by-hand", cassette=cassette_path))
    assert len(provider.requests) == 2
