"""API keys, budgets and invalid input, under default settings."""

import asyncio
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from course_utils import ask, endpoint, playground, reported, side_by_side, timeline, watch
from course_utils.errors import CourseError
from course_utils.llm.backends.provider import resolve_provider
from course_utils.llm.catalogue import PROVIDER_VARIABLES
from course_utils.settings import load_settings

from .helpers import client, create_travel_reply, get_error_message, post_chat, run_cli

GREEN_RGB = "34, 160, 94"
EDIT_ENV_FILE_SOURCE = """
import os, pathlib
import {imports}
from course_utils.settings import load_settings
path = pathlib.Path("../.env")
models = [load_settings().model]
path.write_text("COURSE_MODEL=embedded")
models.append(load_settings().model)
path.unlink()
print(*models, load_settings().model, os.environ.get("COURSE_REPLAY"), os.environ.get("COURSE_MODEL"))
"""


def run_python(program, **environment):
    """The child does not inherit the variable that importing course_utils has set in this process."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHON_DOTENV_DISABLED"} | environment
    return subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).split()


@pytest.mark.parametrize("imports", ["smolagents, course_utils", "course_utils, smolagents"])
def test_env_file_edit_applies_and_the_environment_is_not_altered(env_file, imports):
    env_file.write_text("COURSE_MODEL=openai:paid\nCOURSE_REPLAY=off")
    output = run_python(EDIT_ENV_FILE_SOURCE.format(imports=imports), COURSE_REPLAY="off")
    assert output == ["openai:paid", "embedded", "embedded", "off", "None"]


def test_env_file_of_a_parent_project_is_not_read(env_file):
    (env_file.parent.parent / ".env").write_text("LANGSMITH_TRACING=true\nCOURSE_MODEL=openai:paid")
    del os.environ["LANGSMITH_TRACING"]
    program = "import os, smolagents, course_utils.settings as s\n"
    program += "print(os.getenv('LANGSMITH_TRACING'), s.load_settings().model)"
    assert run_python(program) == ["None", "embedded"]


def test_run_keeps_the_settings_that_it_started_with(provider):
    with watch():
        llm = endpoint()
        os.environ["COURSE_MODEL"] = "custom:another"
        with watch(private=True, settings=load_settings()):
            post_chat()
        post_chat(llm)
    post_chat(llm)
    assert [request["body"]["model"] for request in provider.requests] == ["another", "my-model", "another"]


def run_question_in_nested_watch():
    with watch():
        return ask("travel")


@pytest.mark.parametrize("run_question", [partial(ask, "travel"), run_question_in_nested_watch])
def test_script_and_budget_apply_on_worker_threads(provider, run_question):
    with watch(budget=2, script=["a", "b", "c"]) as run, ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: run_question(), range(3)))
    assert sorted(item.status for item in runs) == ["answered", "answered", "stopped"]
    assert (run.model_calls, provider.requests) == (2, [])


def test_playground_runs_once_for_two_queued_clicks_and_ignores_a_later_cells_script(provider):
    provider.reply = lambda request: (200, create_travel_reply(request))
    widget = playground("travel", ("langchain",))
    with watch(script=["Scripted."]) as run:
        widget.run_button.click()
        widget.run_button.click()
        widget.worker.join(60)
    assert (len(provider.requests), [item.source for item in widget.runs], run.model_calls) == (3, ["live"], 0)


@pytest.fixture
def resolve_env_provider(env_file, monkeypatch):
    for name in PROVIDER_VARIABLES:
        monkeypatch.delenv(name, raising=False)

    def resolve_from_lines(lines):
        env_file.write_text(lines.replace(" ", "\n"))
        return resolve_provider(load_settings())

    return resolve_from_lines


@pytest.mark.parametrize(
    ("lines", "names"),
    [
        (
            "COURSE_MODEL=openai:m OPENAI_API_KEY=k COURSE_BASE_URL=https://other.example/v1",
            "OPENAI_API_KEY COURSE_BASE_URL",
        ),
        (
            "COURSE_MODEL=openai:m OPENAI_API_KEY=k COURSE_BASE_URL=https://api.openai.com.example",
            "OPENAI_API_KEY COURSE_BASE_URL",
        ),
        (
            "COURSE_MODEL=openai:m OPENAI_API_KEY=k COURSE_BASE_URL=http://api.openai.com",
            "OPENAI_API_KEY COURSE_BASE_URL",
        ),
        (
            "COURSE_MODEL=bedrock:m AWS_BEARER_TOKEN_BEDROCK=k COURSE_BASE_URL=https://a.s3.amazonaws.com",
            "AWS_BEARER COURSE_BASE_URL",
        ),
        ("COURSE_MODEL=nvidia:m NVIDIA_API_KEY=k COURSE_API_KEY=leftover", "COURSE_API_KEY COURSE_MODEL"),
        ("COURSE_MODEL=ollama:m COURSE_API_KEY=leftover", "COURSE_API_KEY COURSE_MODEL"),
        (
            "COURSE_MODEL=watsonx:m COURSE_API_KEY=leftover COURSE_BASE_URL=https://other.example",
            "COURSE_API_KEY COURSE_MODEL",
        ),
    ],
)
def test_key_for_another_host_is_refused(resolve_env_provider, lines, names):
    with pytest.raises(CourseError) as error:
        resolve_env_provider(lines)
    assert all(name in str(error.value) for name in names.split())


@pytest.mark.parametrize(
    ("lines", "expected_key"),
    [
        ("COURSE_MODEL=watsonx:m WATSONX_API_KEY=own COURSE_BASE_URL=https://eu-de.ml.cloud.ibm.com", "own"),
        (
            "COURSE_MODEL=bedrock:m AWS_BEARER_TOKEN_BEDROCK=own COURSE_BASE_URL=https://bedrock-mantle.eu-west-1.api.aws/v1",
            "own",
        ),
        ("COURSE_MODEL=openai:m OPENAI_API_KEY=own COURSE_BASE_URL=http://localhost:4000", "own"),
        (
            "COURSE_MODEL=openai:m OPENAI_API_KEY=own COURSE_BASE_URL=https://gateway.example COURSE_API_KEY=paired",
            "paired",
        ),
        ("COURSE_MODEL=nvidia:m COURSE_BASE_URL=https://nim.example", ""),
    ],
)
def test_key_is_accepted_for_its_provider_host(resolve_env_provider, lines, expected_key):
    assert resolve_env_provider(lines).api_key == expected_key


def test_env_file_with_a_txt_extension_is_named(env_file):
    env_file.with_name(".env.txt").write_text("COURSE_MODEL=openai:m")
    assert ".env.txt" in ask("travel").error


def test_ungraded_answer_is_not_green():
    run = ask("travel", script=["Atlantis."])
    assert run.status == "answered" and GREEN_RGB not in timeline(run).html + side_by_side([run]).html


def test_reported_logs_partials_varargs_and_cycles():
    def add(*numbers: int, offset: int) -> list:
        """Add numbers."""
        result = [sum(numbers) + offset]
        result.append(result)
        return result

    tool = reported(partial(add, offset=10))
    with watch() as run:
        assert tool(1, 2)[0] == 13
    (step,) = run.steps
    assert (step.tool, step.arguments, step.result) == ("add", {"numbers": (1, 2)}, [13, "[circular reference]"])
    assert (tool.__doc__, list(tool.__signature__.parameters)) == ("Add numbers.", ["numbers"])
    assert "circular reference" in repr(timeline(run))


def test_reported_rejects_generators():
    def generate_numbers():
        yield 1

    async def generate_numbers_async():
        yield await asyncio.sleep(0)

    for tool in (generate_numbers, generate_numbers_async):
        with pytest.raises(CourseError, match=tool.__name__):
            reported(tool)


def test_script_must_be_a_list_of_replies():
    with pytest.raises(CourseError, match=r"script=\["):
        ask("travel", script="text")
    assert "got 42" in ask("travel", script=[42]).error


@pytest.mark.parametrize(("value", "cause"), [('"\\ud83d"', "surrogate"), ("NaN", "not valid JSON")])
def test_request_that_no_provider_accepts_gets_a_clear_error(provider, value, cause):
    llm = endpoint()
    content = f'{{"messages": [{{"role": "user", "content": "Hi"}}], "metadata": {value}}}'
    response = client.post(
        f"{llm.base_url}/chat/completions", content=content, headers={"Authorization": f"Bearer {llm.api_key}"}
    )
    assert (response.status_code, provider.requests) == (400, []) and cause in get_error_message(response)


def test_responses_api_is_refused_with_the_alternative():
    with watch() as run:
        llm = endpoint()
        response = client.post(f"{llm.base_url}/responses", json={}, headers={"Authorization": f"Bearer {llm.api_key}"})
    assert response.status_code == 404 and "/v1/chat/completions" in get_error_message(response)
    assert "/v1/responses" in run.error


@pytest.mark.parametrize("command", ["compare --framework by-hand", "traces --no-browser", "download"])
def test_unwritable_home_is_reported_before_any_model_call(provider, tmp_path, command):
    (tmp_path / "file").touch()
    model = "embedded" if command == "download" else "custom:my-model"
    process = run_cli(*command.split(), COURSE_HOME=str(tmp_path / "file" / "home"), COURSE_MODEL=model)
    assert (process.returncode, provider.requests) == (1, [])
    assert "COURSE_HOME" in process.stderr and "Traceback" not in process.stderr


def test_script_of_a_private_run_applies_on_worker_threads(provider):
    with watch(private=True, script=["Scripted"]), ThreadPoolExecutor() as pool:
        assert pool.submit(ask, "travel", framework="by-hand").result().answer == "Scripted"
    assert not provider.requests
