import threading

import pytest
from bs4 import BeautifulSoup

from course_utils import playground

from .helpers import Handler, serve_handler


def get_widget_text(widget):
    return BeautifulSoup(
        "".join(element.value for element in [widget.error_message, *widget.columns.children]), "html.parser"
    ).text


def click_run_button(widget):
    widget.run_button.click()
    widget.worker.join(60)
    assert not widget.run_button.disabled and widget.stop_button.disabled


def test_run_button_runs_agent_repeatedly(recorded_framework):
    widget = playground("travel", (recorded_framework,))
    for _ in range(2):
        click_run_button(widget)
        assert [(run.status, run.source) for run in widget.runs] == [("answered", "recorded")]
        assert "Ljubljana" in get_widget_text(widget)


def test_failure_is_displayed_and_run_button_is_reenabled(recorded_framework):
    widget = playground("travel", (recorded_framework,))
    widget.question.value = "Something that nobody recorded"
    click_run_button(widget)
    assert "There is no recording" in get_widget_text(widget)
    widget.scenario.value = "support"
    click_run_button(widget)
    assert widget.runs[0].status == "answered" and "There is no recording" not in get_widget_text(widget)


def test_edited_inputs_are_sent_and_escaped(provider):
    widget = playground("travel", ("langchain", "llamaindex"))
    widget.question.value, widget.instructions.value = "<script>alert(1)</script>", "Be brief."
    click_run_button(widget)
    sent_messages = [[message["content"] for message in request["body"]["messages"]] for request in provider.requests]
    assert sent_messages == [["Be brief.", "<script>alert(1)</script>"]] * 2
    assert not any("<script>" in column.value for column in widget.columns.children)


@pytest.mark.parametrize(
    ("frameworks", "question", "expected_message"), [((), "Hi", "Select at least"), (("beeai",), " ", "empty")]
)
def test_invalid_input_displays_error(frameworks, question, expected_message):
    widget = playground("coffee", frameworks)
    widget.question.value = question
    click_run_button(widget)
    assert expected_message in get_widget_text(widget)


def test_stop_button_cancels_pending_request(provider, monkeypatch, framework):
    request_received, connection_closed = threading.Event(), threading.Event()

    class UnresponsiveHandler(Handler):
        def do_POST(self):
            request_received.set()
            self.rfile.read()  # until the relay closes the connection
            connection_closed.set()

    with serve_handler(UnresponsiveHandler) as server:
        monkeypatch.setenv("COURSE_BASE_URL", server.url)
        widget = playground("travel", (framework, "beeai"))
        widget.run_button.click()
        assert request_received.wait(60)
        widget.stop_button.click()
        widget.worker.join(60)
        assert connection_closed.wait(60)
    assert [run.status for run in widget.runs] == ["stopped"]
    assert "You stopped the run" in get_widget_text(widget) and not widget.run_button.disabled
