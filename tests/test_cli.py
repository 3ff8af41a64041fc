import json
import subprocess
import sys

from course_utils.llm.endpoint import Endpoint
from course_utils.paths import CHECKOUT_DIRECTORY

from .helpers import COURSE_COMMAND, post_chat, run_cli

JSON_FIELDS = "status answer error steps model_calls prompt_tokens completion_tokens seconds source"


def test_ask_prints_one_json_object_in_new_process(recorded_framework):
    """A new process also shows that the import and the run attempt no external connection."""
    process = run_cli("ask", "travel", "--framework", recorded_framework, "--json", TZ="Pacific/Kiritimati")
    result = json.loads(process.stdout)
    assert (process.returncode, process.stderr) == (0, "")
    assert list(result) == JSON_FIELDS.split()
    assert (result["status"], result["source"], result["error"]) == ("answered", "recorded", None)
    assert result["steps"][0]["arguments"] == {"region": "Europe"}


def test_ask_exits_with_status_1_without_answer():
    process = run_cli("ask", "coffee", "--budget", "2", PYTHONIOENCODING="ascii")
    assert process.returncode == 1
    assert "search_coffee_shops(" in process.stdout and "Stopped" in process.stdout


def test_usage_error_prints_one_line():
    process = run_cli("ask", "tea")
    assert process.returncode == 1
    assert process.stderr.startswith("There is no scenario") and process.stderr.count("\n") == 1


def test_invalid_setting_is_reported_in_json():
    result = json.loads(run_cli("ask", "coffee", "--json", COURSE_REPLAY="sometimes").stdout)
    assert result["status"] == "failed" and result["error"].startswith("COURSE_REPLAY cannot be")


def test_serve_prints_endpoint_and_enforces_budget(provider):
    with subprocess.Popen([*COURSE_COMMAND, "serve", "--budget", "1"], stdout=subprocess.PIPE) as process:
        try:
            llm = Endpoint(timeout=60, **json.loads(process.stdout.readline()))
            assert llm.model == "my-model"
            assert [post_chat(llm).status_code for _ in range(2)] == [200, 400]
        finally:
            process.kill()


def test_importing_package_loads_no_third_party_module():
    """-S leaves site-packages off the path, so any third-party import fails."""
    process = subprocess.run(
        [sys.executable, "-S", "-c", "import course_utils"], cwd=CHECKOUT_DIRECTORY, capture_output=True
    )
    assert (process.returncode, process.stderr) == (0, b"")


def test_lab_opens_first_lesson_with_course_options(tmp_path, monkeypatch):
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    with subprocess.Popen([*COURSE_COMMAND, "lab", "--no-browser"], stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            for line in process.stderr:
                log += line
                if "?token=" in line:
                    break
        finally:
            process.kill()
    assert "/lab/tree/notebooks/00_start_here.ipynb?token=" in log
    assert "Extension Manager is 'readonly'" in log


def test_help_imports_no_slow_library():
    process = run_cli("--help", PYTHONPROFILEIMPORTTIME="1")
    module_names = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "typer" in module_names and not module_names & {"asyncio", "pydantic", "httpx", "openai", "IPython"}
