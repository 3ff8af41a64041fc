"""The real downloader and converter, against a loopback Hub that serves a tiny model."""

import hashlib
import os
import subprocess
from types import SimpleNamespace

import gguf
import pytest

from course_utils import download_button
from course_utils.errors import CourseError
from course_utils.llm.embedded.download import download_model
from course_utils.llm.embedded.model import EMBEDDED_MODEL
from course_utils.paths import CHECKOUT_DIRECTORY
from course_utils.settings import load_settings

from .helpers import COURSE_COMMAND, Handler, serve_handler

WEIGHTS_FILE_NAME = EMBEDDED_MODEL.weights_file_name


@pytest.fixture
def hub(tiny_model_directory, home, monkeypatch):
    files = {path.name: path.read_bytes() for path in tiny_model_directory.iterdir()} | {
        "big.gguf": bytes(range(256)) * 12_000
    }

    class Hub(Handler):
        def do_HEAD(self):
            if (content := files.get(self.path.rpartition("/")[2])) is None:
                return self.send(404, b"", **{"X-Error-Code": "EntryNotFound"})
            etag = hashlib.sha256(content).hexdigest()
            self.send(200, b"", **{"Content-Length": len(content), "ETag": etag, "X-Repo-Commit": "0" * 40})

        def do_GET(self):
            name, start = self.path.rpartition("/")[2], int(self.headers["Range"][6:-1])
            self.server.requests.append((name, start))
            content = files[name][start:]
            self.send(206, self.server.corrupt(content), **{"Content-Length": len(content)})

    with serve_handler(Hub) as server:
        server.requests, server.files, server.corrupt = [], files, lambda content: content
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        yield server


def run_download(on_progress=lambda *progress: None):
    return download_model(load_settings(), on_progress)


def test_concurrent_downloads_request_each_file_once(hub, home):
    processes = [subprocess.Popen([*COURSE_COMMAND, "download"], stdout=subprocess.PIPE, text=True) for _ in range(2)]
    outputs = [process.communicate()[0] for process in processes]
    assert all("The model is ready" in output for output in outputs)
    assert "3.4 GB" in "".join(outputs)
    assert len(hub.requests) == 3
    assert {path.name for path in (home / "models").iterdir()} - {"download.lock"} == {WEIGHTS_FILE_NAME}


def test_interrupted_download_resumes(hub):
    os.environ["COURSE_MODEL"] = "gguf:someone/some-model/big.gguf"
    hub.corrupt = lambda content: content[:2_500_000]
    with pytest.raises(CourseError, match="RemoteProtocolError"):
        run_download()
    assert run_download().read_bytes() == hub.files["big.gguf"]
    assert hub.requests[1][1] >= 2_000_000


def test_corrupt_download_is_discarded(hub):
    hub.corrupt = lambda content: content[::-1]
    with pytest.raises(CourseError, match="integrity check"):
        run_download()
    hub.corrupt = lambda content: content
    assert run_download().is_file()


def test_interrupted_conversion_restarts_without_second_download(hub, home):
    def interrupt_conversion(stage, completed, total):
        if stage == "Converting":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_download(interrupt_conversion)
    assert not (home / "models" / WEIGHTS_FILE_NAME).exists()
    (home / "models" / f"{WEIGHTS_FILE_NAME}.partial").write_bytes(b"left by SIGKILL")
    assert len(gguf.GGUFReader(run_download()).tensors) == 11
    assert len(hub.requests) == 3
    assert not list(home.rglob("*.partial"))


def test_insufficient_disk_space_fails_before_download(hub, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=100_000_000))
    with pytest.raises(CourseError, match=r"needs 1\.2 GB of free disk.* has 0\.1 GB"):
        run_download()
    assert hub.requests == []


def test_missing_hub_file_error_names_file(hub):
    os.environ["COURSE_MODEL"] = "gguf:someone/some-model/missing.gguf"
    with pytest.raises(CourseError, match=r"Could not get someone/some-model/missing\.gguf.*404"):
        run_download()


def test_button_downloads_on_click_and_allows_retry_after_error(hub):
    widget = download_button()
    assert "3.4 GB" in widget.status.value and hub.requests == []
    for corrupt, status, disabled in (
        (lambda data: data[::-1], "integrity check", False),
        (lambda data: data, "on this machine", True),
    ):
        hub.corrupt = corrupt
        widget.button.click()
        widget.worker.join()
        assert status in widget.status.value and widget.button.disabled == disabled


@pytest.mark.parametrize("page", ["README.md", "docs/teaching.md"])
def test_download_size_in_prose_matches_spec(page):
    assert f"{EMBEDDED_MODEL.download_gb:.1f} GB" in (CHECKOUT_DIRECTORY / page).read_text(encoding="utf-8")
