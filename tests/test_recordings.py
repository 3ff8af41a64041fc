import json
from datetime import datetime

import pytest

from course_utils import ask
from course_utils.llm import recordings
from course_utils.llm.embedded.model import get_fingerprint

from .helpers import get_error_message, post_chat


def create_request(
    system="Help.", question="Hi", result="3", description="Add.\n\n    Args:\n        a: One.", **options
):
    messages = [("system", system), ("user", question), ("tool", result)]
    tools = [{"type": "function", "function": {"name": "add", "description": description}}]
    return {"messages": [{"role": role, "content": text} for role, text in messages], "tools": tools} | options


@pytest.mark.parametrize("change", [{"description": "Add.\n\nArgs:\n    a: One."}, {"stream": True}, {"model": "x"}])
def test_key_ignores_machine_specific_fields(change):
    assert recordings.compute_request_key(create_request(**change)) == recordings.compute_request_key(create_request())


@pytest.mark.parametrize(
    "change",
    [
        {"system": "Refuse."},
        {"question": "hi"},
        {"question": " Hi"},
        {"result": "4"},
        {"description": "Subtract."},
        {"temperature": 1},
        {"tool_choice": "none"},
    ],
)
def test_key_changes_with_request(change):
    assert recordings.compute_request_key(create_request(**change)) != recordings.compute_request_key(create_request())


def test_key_includes_dates_in_questions_and_tool_results():
    date_template = "The current date and time is: 2030-01-0{}"
    for field in ("question", "result"):
        assert (
            len(
                {recordings.compute_request_key(create_request(**{field: date_template.format(day)})) for day in (1, 2)}
            )
            == 2
        )


def test_recordings_match_on_another_date(monkeypatch):
    class FutureDatetime(datetime):
        @classmethod
        def now(cls, tz=None):
            return cls(2031, 7, 9, tzinfo=tz)

    monkeypatch.setattr("beeai_framework.agents.requirement.prompts.datetime", FutureDatetime)
    run = ask("travel", framework="beeai")
    assert "2031-07-09" in run.exchanges[0].request["messages"][0]["content"]
    assert (run.status, run.source) == ("answered", "recorded")


def test_different_adapter_matches_no_recording(monkeypatch):
    monkeypatch.setattr(recordings, "get_fingerprint", lambda: "another")
    assert "no recording" in ask("travel").error


def test_every_recording_has_embedded_model_fingerprint():
    assert {json.loads(path.read_bytes())["model"] for path in recordings.COURSE_RECORDINGS.path.glob("*.json")} == {
        get_fingerprint()
    }


def test_other_model_does_not_read_recordings(provider):
    run = ask("travel")
    assert (run.source, run.answer) == ("live", "Hi there")


def test_other_model_does_not_write_recordings(provider, tmp_path, monkeypatch):
    """The store is empty and recording is on, so only the choice of model prevents a write."""
    monkeypatch.setattr(recordings.COURSE_RECORDINGS, "path", tmp_path / "store")
    monkeypatch.setenv("COURSE_RECORDING_LOG", str(tmp_path / "used-keys.txt"))
    assert ask("travel").source == "live"
    assert not list(tmp_path.iterdir())


def test_missing_recording_fails_in_replay_only_mode():
    assert "COURSE_REPLAY=only" in get_error_message(post_chat())


@pytest.mark.parametrize(("replay", "question"), [("auto", "Something new"), ("off", None)])
def test_missing_model_error_suggests_download(home, monkeypatch, framework, replay, question):
    monkeypatch.setenv("COURSE_REPLAY", replay)
    run = ask("coffee", question, framework=framework)
    assert run.status == "failed"
    assert run.error.startswith("This request") and "course download" in run.error
    assert not home.exists()
