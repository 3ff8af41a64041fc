import os

import pytest
from bs4 import BeautifulSoup

from course_utils import doctor
from course_utils.diagnostics import machine, run_diagnostics
from course_utils.frameworks.registry import FRAMEWORKS

from .fake_provider import ProviderTraits
from .helpers import create_travel_reply, run_cli

pytestmark = pytest.mark.usefixtures("home")
TITLES = [framework.title for framework in FRAMEWORKS.values()]


def find_problems():
    return {finding.subject: finding.text for finding in run_diagnostics() if finding.state == "Problem"}


def test_new_installation_passes_with_no_model():
    process = run_cli("doctor", COURSE_REPLAY="auto")
    assert process.returncode == 0, process.stdout + process.stderr
    assert "OK      Recordings" in process.stdout and "course download" in process.stdout


def test_each_framework_is_run_and_its_translations_are_listed(fake_provider):
    fake_provider.traits = ProviderTraits(
        rejected_options=("temperature",), sends_content_parts=True, ignores_tool_choice=True, sends_usage=False
    )
    findings = list(run_diagnostics())
    frameworks = [finding for finding in findings if finding.subject in TITLES]
    assert [(finding.subject, finding.state) for finding in frameworks] == [(title, "OK") for title in TITLES]
    assert all("dropped temperature" in finding.text for finding in frameworks)
    notes = " ".join(finding.text for finding in findings if finding.state == "Note")
    assert "ignores tool_choice=required" in notes and "no token counts" in notes
    assert sum("temperature" in request for request in fake_provider.requests) == 1


def test_only_the_frameworks_that_fail_are_problems(provider):
    rejection = 400, {"error": "Not like that"}
    provider.reply = lambda request: (200, create_travel_reply(request)) if request.get("tools") else rejection
    assert list(find_problems()) == ["smolagents (code)"]


def test_required_option_names_the_setting_and_not_the_doctor(fake_provider):
    fake_provider.traits = ProviderTraits(required_options={"reasoning_effort": "none"})
    problem = find_problems()["LangChain"]
    assert "COURSE_MODEL_OPTIONS" in problem and "doctor" not in problem
    os.environ["COURSE_MODEL_OPTIONS"] = '{"reasoning_effort": "none"}'
    assert find_problems() == {}


def test_invalid_key_fails_the_command_after_one_request(provider):
    provider.reply = (401, {"error": "Bad key secret-key-123"})
    process = run_cli("doctor")
    assert (process.returncode, process.stderr, len(provider.requests)) == (1, "", 1)
    assert "Check COURSE_API_KEY" in process.stdout and "secret-key-123" not in process.stdout


def test_model_that_cannot_call_tools_is_a_problem_in_every_framework(provider):
    problems = find_problems()
    assert list(problems) == TITLES and "no usable tool call" in problems["LangChain"]


def test_unexpected_exception_is_a_finding(monkeypatch):
    monkeypatch.setattr(machine, "requires", lambda name: 1 / 0)
    assert "ZeroDivisionError" in find_problems()["Libraries"]


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        (".env", "COURSE_MODLE=embedded", "Did you mean COURSE_MODEL?"),
        (".env", "COURSE_MODEL=nvida:x", "COURSE_MODEL cannot be"),
        (".env.txt", "COURSE_MODEL=embedded", "Rename it"),
        (".env", "COURSE_HOME=.env/inside", "set COURSE_HOME"),
    ],
)
def test_invalid_setting_is_reported(env_file, name, text, advice):
    env_file.with_name(name).write_text(text)
    assert advice in next(finding.text for finding in run_diagnostics() if finding.state == "Problem")


def test_library_of_another_version_is_named(monkeypatch):
    monkeypatch.setattr(machine, "requires", lambda name: ["langchain==0.0.1", "absent==1", "torch; extra == 'x'"])
    assert "version: langchain, absent." in find_problems()["Libraries"]


def test_button_runs_once_for_two_queued_clicks_and_escapes_the_error(provider):
    provider.reply = (401, {"error": "<script>alert(1)</script>"})
    widget = doctor()
    assert not provider.requests
    widget.button.click()
    widget.button.click()
    widget.worker.join(60)
    page = BeautifulSoup(widget.report.value, "html.parser")
    assert "<script>" in page.text and not page.find("script") and not widget.button.disabled
    assert len(provider.requests) == 1
