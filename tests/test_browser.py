"""A lesson in real JupyterLab. Run `uv run --group browser pytest -m browser`, with Chromium on the PATH."""

import json
import os
import secrets
import shutil
import subprocess
import time
from contextlib import contextmanager
from threading import Event

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from course_utils.paths import CHECKOUT_DIRECTORY

from .helpers import COURSE_COMMAND, run_cli

pytestmark = pytest.mark.browser
TIMEOUT_MS = 120_000


@contextmanager
def start_jupyterlab(directory):
    """Yield a page and a function that opens a lesson in it. The lessons are copies, because JupyterLab autosaves."""
    from playwright.sync_api import sync_playwright

    for subdirectory in ("notebooks", "solutions"):
        shutil.copytree(CHECKOUT_DIRECTORY / subdirectory, directory / subdirectory)
    token = secrets.token_hex()
    jupyter_directories = {f"JUPYTER_{name}_DIR": str(directory / ".jupyter") for name in ("CONFIG", "RUNTIME", "DATA")}
    server = subprocess.Popen(
        [*COURSE_COMMAND, "lab", "--no-browser", "--port=0"],
        cwd=directory,
        env=os.environ | jupyter_directories | {"JUPYTER_TOKEN": token},
    )
    try:
        while not (
            server_info_paths := [path for path in directory.glob(".jupyter/jpserver-*.json") if path.stat().st_size]
        ):
            assert server.poll() is None
            time.sleep(0.2)
        port = json.loads(server_info_paths[0].read_bytes())["port"]
        with sync_playwright() as playwright:
            offline_flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline_flags)
            page = browser.new_page(viewport={"width": 1300, "height": 9000})  # JupyterLab renders only the viewport
            page.set_default_timeout(TIMEOUT_MS)
            yield page, lambda name: page.goto(f"http://127.0.0.1:{port}/doc/tree/{name}?token={token}")
    finally:
        server.terminate()
        server.wait()


def run_all_cells(page):
    page.get_by_text("(ipykernel) | Idle").wait_for()  # until the kernel is connected, Run All does nothing
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()


def test_lesson_playground_and_quiz_work_in_jupyterlab(home, tmp_path):
    with start_jupyterlab(tmp_path) as (page, open_lesson):
        open_lesson("notebooks/08_travel_four_ways.ipynb")
        run_all_cells(page)
        page.get_by_role("radio").first.wait_for()  # the quiz comes last, and is a widget only once it has run
        assert not page.locator(".jp-OutputArea [data-mime-type='application/vnd.jupyter.stderr']").all_inner_texts()

        playground = page.locator(".jp-CodeCell", has_text='playground("travel")')
        playground.get_by_role("checkbox", name="BeeAI").check()
        playground.get_by_role("button", name="Run", exact=True).click()
        answers = playground.locator("tr", has=page.locator("th", has_text="Answer"))
        answers.nth(2).wait_for()
        assert all("Ljubljana" in text for text in answers.all_inner_texts())

        page.get_by_role("radio", name="The model's client").check()
        page.locator(".jupyter-widgets >> text=Each framework has a client class").wait_for()
        for correct_option in ("The functions and instructions", "The earlier messages", "Control of its schema"):
            page.get_by_role("radio", name=correct_option).check()
        page.locator(".jupyter-widgets b", has_text="Right.").nth(2).wait_for()
    assert "[ ] 08.2  [x] quiz" in run_cli("progress").stdout


def test_cell_shows_that_a_live_reply_is_pending(home, tmp_path, provider):
    reply, is_released = provider.reply, Event()
    provider.reply = lambda request: is_released.wait(TIMEOUT_MS / 1000) and reply
    source = "from course_utils import ask, timeline\ntimeline(ask('travel', framework='by-hand'))"
    notebook = new_notebook(cells=[new_code_cell(source)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3 (ipykernel)"}
    nbformat.write(notebook, tmp_path / "live.ipynb")
    with start_jupyterlab(tmp_path) as (page, open_lesson):
        open_lesson("live.ipynb")
        run_all_cells(page)
        output = page.locator(".jp-OutputArea").first
        output.get_by_text("Waiting for a live reply from custom:my-model").wait_for()
        is_released.set()
        output.get_by_text("Hi there").wait_for()
        assert "Waiting" not in output.inner_text()
