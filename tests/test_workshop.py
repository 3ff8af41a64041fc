"""A class on real JupyterHub, on loopback. As root, run `uv run pytest -m workshop`.

It installs the course as docs/workshop.md does, so PATH needs configurable-http-proxy and a `python3.14` that every
account can read. It removes the accounts that it creates.
"""

import json
import secrets
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from websockets.sync.client import connect

from course_utils.llm.endpoint import Endpoint
from course_utils.paths import CHECKOUT_DIRECTORY

from .helpers import create_travel_reply, post_chat
from .isolation import ORIGINAL_ENVIRONMENT

pytestmark = pytest.mark.workshop
API_KEY = "secret-key-123"
RELAY_URL = "http://127.0.0.1:8082/v1"
PASSWORDS_PATH = "teacher/workshop/passwords.txt"
KERNEL_SCRIPT = """
import ipykernel, json, os, pathlib
from course_utils import ask, check

def can_read(path):
    try:
        return bool(pathlib.Path(path).read_bytes())
    except PermissionError:
        return False

run = ask("travel", "Where to in Europe?")
check("19.2", lambda weights, down, up, scale: weights + scale * up @ down)
summary = {{"status": run.status, "source": run.source, "record": repr(run.to_record())}}
report = {{"run": summary, "environment": dict(os.environ), "readable": list(filter(can_read, {paths}))}}
print(json.dumps(report | {{"connection": ipykernel.get_connection_info(unpack=True)["transport"]}}))
"""


@pytest.fixture(scope="module")
def course_command():
    find_python = ["runuser", "-u", "nobody", "--", "python3.14", "-c", "import sys; print(sys.executable)"]
    python = subprocess.check_output(find_python, text=True, env=ORIGINAL_ENVIRONMENT).strip()
    with tempfile.TemporaryDirectory() as directory:
        Path(directory).chmod(0o755)
        for command in (
            [python, "-m", "venv", directory],
            [f"{directory}/bin/pip", "install", "--quiet", ".[workshop]"],
        ):
            subprocess.run(command, check=True, cwd=CHECKOUT_DIRECTORY, env=ORIGINAL_ENVIRONMENT)
        yield f"{directory}/bin/course"


@pytest.fixture
def classroom(course_command, provider, monkeypatch):
    provider.reply = lambda request: (200, create_travel_reply(request))
    names = [f"learner-{secrets.token_hex(3)}" for _ in range(4)]
    with ExitStack() as cleanup:
        directory = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        directory.chmod(0o755)  # so that only the course's own permissions protect the teacher's files
        (directory / ".env").write_text(f"COURSE_API_KEY={API_KEY}")
        monkeypatch.delenv("COURSE_API_KEY")
        monkeypatch.delenv("PYTHONPATH")
        monkeypatch.setenv("COURSE_HOME", str(directory / "teacher"))
        monkeypatch.setenv("NVIDIA_API_KEY", API_KEY)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        for name in names:
            cleanup.callback(subprocess.run, ["userdel", "--force", "--remove", name], capture_output=True)
        url, command = f"http://127.0.0.1:{port}", [course_command, "workshop", f"--port={port}"]

        def start_hub(roster):
            (directory / "roster.txt").write_text("\n".join(roster))
            classroom.hub = hub = cleanup.enter_context(subprocess.Popen(command, cwd=directory))
            cleanup.callback(hub.terminate)
            wait_until(lambda: hub.poll() is not None or httpx.get(f"{url}/hub/login", trust_env=False).is_success)
            assert hub.poll() is None, "JupyterHub exited"
            wait_until(lambda: httpx.get(RELAY_URL, trust_env=False))  # any response: it starts after the Hub
            classroom.passwords = dict(map(str.split, (directory / PASSWORDS_PATH).read_text().splitlines()))

        def stop_hub():
            classroom.hub.terminate()
            classroom.hub.wait()

        classroom = SimpleNamespace(url=url, directory=directory, course=course_command, names=names)
        classroom.start_hub, classroom.stop_hub = start_hub, stop_hub
        yield classroom


def wait_until(condition):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if condition():
                return
        time.sleep(0.3)
    pytest.fail("JupyterHub was not ready in time")


def log_in(url, name, password):
    browser = httpx.Client(base_url=url, trust_env=False, follow_redirects=True, timeout=120)
    browser.get("/hub/login")
    form = {"username": name, "password": password, "_xsrf": browser.cookies["_xsrf"]}
    return browser, browser.post("/hub/login", data=form)


def run_in_kernel(browser, name, source):
    wait_until(lambda: browser.get(f"/user/{name}/lab").url.path.startswith(f"/user/{name}/lab"))
    xsrf = {"X-XSRFToken": browser.cookies.get("_xsrf", path=f"/user/{name}/")}
    assert browser.get(f"/user/{name}/api/contents/notebooks/20_capstone.ipynb", headers=xsrf).is_success
    kernel = browser.post(f"/user/{name}/api/kernels", headers=xsrf).raise_for_status()
    address = f"{kernel.url.copy_with(scheme='ws')}/{kernel.json()['id']}/channels"
    with connect(
        address, additional_headers=xsrf | {"Cookie": kernel.request.headers["Cookie"]}, proxy=None
    ) as channel:
        header = {"msg_id": "1", "msg_type": "execute_request", "session": "1", "username": name, "version": "5.3"}
        content = {"code": source, "silent": False}
        channel.send(
            json.dumps({"header": header, "parent_header": {}, "metadata": {}, "content": content, "channel": "shell"})
        )
        while True:
            reply = json.loads(channel.recv(timeout=120))["content"]
            assert "traceback" not in reply, reply
            if reply.get("name") == "stdout":
                return json.loads(reply["text"])


def test_learners_are_isolated_and_share_the_teacher_key(classroom, provider):
    classroom.start_hub(classroom.names[:2])
    (ada, bashir), url = classroom.passwords, classroom.url
    for name, password in ((ada, classroom.passwords[bashir]), ("stranger", "anything"), (ada, "")):
        assert log_in(url, name, password)[1].status_code == 403
    browsers = {name: log_in(url, name, password)[0] for name, password in classroom.passwords.items()}

    lessons = {name: str(Path(f"~{name}/agents-side-by-side/README.md").expanduser()) for name in browsers}
    teacher_paths = [f"{classroom.directory}/{name}" for name in (".env", PASSWORDS_PATH)]
    source = KERNEL_SCRIPT.format(paths=[*lessons.values(), *teacher_paths, f"/proc/{classroom.hub.pid}/environ"])
    for name, expected_source in ((ada, "live"), (bashir, "recorded")):
        report = run_in_kernel(browsers[name], name, source)
        assert (report["run"]["status"], report["run"]["source"]) == ("answered", expected_source), report["run"]
        assert report["readable"] == [lessons[name]] and API_KEY not in str(report) and report["connection"] == "ipc"
    assert [request["key"] for request in provider.requests] == [f"Bearer {API_KEY}"] * 3

    assert browsers[ada].get(f"/user/{bashir}/files/README.md").status_code in (403, 404)
    relay, token = report["environment"]["COURSE_CLASS_RELAY"], report["environment"]["COURSE_CLASS_TOKEN"]
    bashir_headers = {"Authorization": f"token {token}"}
    assert httpx.get(f"{url}/user/{ada}/api/contents", headers=bashir_headers, trust_env=False).status_code == 403
    statuses = [post_chat(Endpoint(relay, key, "any", 60)).status_code for key in (token, token[::-1], "a b", API_KEY)]
    assert statuses == [200, 401, 401, 401]
    assert httpx.post(f"{relay}/chat/completions", trust_env=False).status_code == 401

    def run_workshop(*options):
        return subprocess.run(
            [classroom.course, "workshop", *options], cwd=classroom.directory, capture_output=True, text=True
        )

    assert f"| {ada} | .2. |" in run_workshop("--progress").stdout
    (classroom.directory / "roster.txt").write_text("nobody")
    assert "already running" in run_workshop().stderr
    classroom.stop_hub()
    assert "already has an account named nobody" in run_workshop().stderr

    # Bashir is removed from the roster, and Ada's password is reset.
    old_passwords = classroom.passwords
    (classroom.directory / PASSWORDS_PATH).write_text(f"{bashir} {old_passwords[bashir]}")
    classroom.start_hub([ada])
    assert [log_in(url, name, old_passwords[name])[1].status_code for name in (ada, bashir)] == [403, 403]
    assert log_in(url, ada, classroom.passwords[ada])[1].is_success
    assert f"| {ada} | .2. |" in run_workshop("--progress").stdout


def create_api_token(browser, name):
    browser.get("/hub/token")
    headers = {"X-XSRFToken": browser.cookies.get("_xsrf", path="/hub/")}
    return browser.post(f"/hub/api/users/{name}/tokens", headers=headers).raise_for_status().json()["token"]


def test_restart_revokes_only_stale_sessions_and_tokens(classroom):
    unchanged, removed, reset, recreated = names = classroom.names
    classroom.start_hub(names)
    browsers = {name: log_in(classroom.url, name, classroom.passwords[name])[0] for name in names}
    tokens = {name: create_api_token(browsers[name], name) for name in names}

    def get_access(name):
        """Whether the old cookie opens a Hub page, and whether the Hub's API and the relay accept the old token."""
        headers = {"Authorization": f"token {tokens[name]}"}
        return (
            httpx.get(f"{classroom.url}/hub/home", cookies=browsers[name].cookies, trust_env=False).is_success,
            httpx.get(f"{classroom.url}/hub/api/user", headers=headers, trust_env=False).is_success,
            post_chat(Endpoint(RELAY_URL, tokens[name], "any", 60)).is_success,
        )

    assert [get_access(name) for name in names] == [(True, True, True)] * 4
    classroom.stop_hub()
    lines = [f"{name} {password}\n" for name, password in classroom.passwords.items() if name != reset]
    (classroom.directory / PASSWORDS_PATH).write_text("".join(lines))
    subprocess.run(["userdel", "--force", "--remove", recreated], check=True)

    for roster in ([unchanged, reset, recreated], names):  # re-adding a name does not restore its old session
        classroom.start_hub(roster)
        assert [get_access(name) for name in names] == [(True, True, True)] + [(False, False, False)] * 3
        for name in (removed, reset, recreated):
            response = log_in(classroom.url, name, classroom.passwords[name])[1]
            assert response.is_success == (name in roster)
        classroom.stop_hub()


def test_class_from_first_release_keeps_accounts_and_passwords(classroom):
    name, password = classroom.names[0], "abcd-efgh-jkmn"
    subprocess.run(["groupadd", "--force", "course-learners"], check=True)
    subprocess.run(["useradd", "--create-home", "--user-group", "--groups", "course-learners", name], check=True)
    subprocess.run(["chpasswd"], input=f"{name}:{password}", text=True, check=True)
    (classroom.directory / PASSWORDS_PATH).parent.mkdir(parents=True)
    (classroom.directory / PASSWORDS_PATH).write_text(f"{name} {password}\n")
    classroom.start_hub([name])
    assert classroom.passwords == {name: password}
    assert log_in(classroom.url, name, password)[1].is_success
