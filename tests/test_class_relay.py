"""The class's relay and roster, without JupyterHub. test_workshop.py has the end-to-end tests."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from course_utils import ask
from course_utils._internal.loopback import serve_on_loopback
from course_utils.classroom.relay import ClassRelay
from course_utils.classroom.roster import read_roster
from course_utils.errors import CourseError
from course_utils.llm.endpoint import Endpoint
from course_utils.settings import load_settings
from course_utils.views.progress import render_class_progress

from .helpers import create_travel_reply, post_chat, run_cli


@pytest.fixture
def create_class_endpoint(provider, monkeypatch):
    """Configure this process as Ada's kernel, and return a function from a token to the class relay's `Endpoint`."""

    async def authenticate_learner(token):
        return token.removeprefix("token-") if token.startswith("token-") else None

    url = f"{serve_on_loopback(ClassRelay(load_settings(), authenticate_learner, budget=3).app)}/v1"
    monkeypatch.delenv("COURSE_API_KEY")
    monkeypatch.delenv("COURSE_BASE_URL")
    monkeypatch.setenv("COURSE_CLASS_RELAY", url)
    monkeypatch.setenv("COURSE_CLASS_TOKEN", "token-ada")
    return lambda token: Endpoint(url, token, "any", 60)


def test_repeated_run_is_cached_and_labelled_as_recorded(create_class_endpoint, provider, framework):
    provider.reply = lambda request: (200, create_travel_reply(request))
    runs = [ask("travel", framework=framework) for _ in range(2)]
    assert [(run.status, run.source) for run in runs] == [("answered", "live"), ("answered", "recorded")]
    assert [request["key"] for request in provider.requests] == ["Bearer secret-key-123"] * 3


def test_concurrent_identical_requests_share_one_provider_call(create_class_endpoint, provider):
    success_reply = provider.reply
    provider.reply = lambda request: threading.Event().wait(0.5) or success_reply
    with ThreadPoolExecutor(30) as executor:
        replies = list(executor.map(lambda index: post_chat(create_class_endpoint(f"token-{index}")), range(30)))
    assert {reply.status_code for reply in replies} == {200} and len(provider.requests) == 1


def test_budget_is_per_learner(create_class_endpoint, provider):
    runs = [ask("travel", f"Question {index}") for index in (1, 2, 3, 4, 1)]
    assert [run.status for run in runs] == ["answered"] * 3 + ["failed", "answered"]
    assert "your 3 live model calls" in runs[3].error
    assert post_chat(create_class_endpoint("token-bashir")).status_code == 200


def test_failed_request_redacts_key_and_is_neither_cached_nor_counted(create_class_endpoint, provider):
    success_reply, provider.reply = provider.reply, (401, {"error": "secret-key-123 is wrong"})
    assert all("[key] is wrong" in ask("travel").error for _ in range(4))
    provider.reply = success_reply
    assert ask("travel").source == "live"


def test_invalid_token_is_rejected_for_cached_request(create_class_endpoint):
    assert [post_chat(create_class_endpoint(token)).status_code for token in ("token-ada", "invalid")] == [200, 401]


def test_learner_cannot_start_trace_server_or_download_model(create_class_endpoint):
    assert "teacher" in run_cli("download").stderr
    assert "no sign-in" in run_cli("traces").stderr


def test_roster_accepts_bom_crlf_and_comments(tmp_path):
    (tmp_path / "roster.txt").write_bytes("\ufeffAda \r\n\r\n# row two\r\nbashir.k  # late\r\n".encode())
    assert read_roster(tmp_path / "roster.txt") == ["ada", "bashir.k"]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "names 0 learners"),
        (b"ada\nAda", "2 times"),
        (b"Ada Lovelace", "cannot be a user name"),
        (b"a" * 21, "at most 20"),
        (b"--root", "cannot be a user name"),
        (b"ada:password", "cannot be a user name"),
        ("ada".encode("utf-16"), "not UTF-8"),
    ],
)
def test_invalid_roster_raises_course_error(tmp_path, content, problem):
    (tmp_path / "roster.txt").write_bytes(content)
    with pytest.raises(CourseError, match=problem):
        read_roster(tmp_path / "roster.txt")


def test_class_progress_has_column_per_started_lesson():
    view = render_class_progress(
        {"ada": {"00.2", "02.1", "02.quiz1", "02.quiz2", "02.quiz3"}, "bashir": {"00.quiz1", "odd"}}
    )
    assert "| ada | .2. | 1..q | | bashir | ... | .... |" in " ".join(view.text.split())
