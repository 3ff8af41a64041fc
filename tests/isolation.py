"""A pytest plugin for tests and notebooks: temporary settings, loopback connections only, and no suppressed errors."""

import os
import runpy
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

STARTUP_DIRECTORY = Path(__file__).with_name("startup")
ORIGINAL_ENVIRONMENT = dict(os.environ)


def pytest_configure(config):
    config.option.nbval_sanitize_with = str(Path(__file__).with_name("sanitize.cfg"))
    temporary_directory = Path(tempfile.mkdtemp(prefix="course-tests-"))
    config.add_cleanup(lambda: shutil.rmtree(temporary_directory, ignore_errors=True))
    kernel_startup_directory = temporary_directory / "ipython" / "profile_default" / "startup"
    kernel_startup_directory.mkdir(parents=True)
    shutil.copy(STARTUP_DIRECTORY / "kernel.py", kernel_startup_directory)
    os.environ.update(
        # Environment variables override a learner's .env.
        COURSE_MODEL="embedded",
        COURSE_REPLAY="only",
        COURSE_TOOLS="mock",
        COURSE_API_KEY="unused-by-the-tests",
        COURSE_HOME=str(temporary_directory / "home"),
        LANGSMITH_TRACING="false",
        LANGCHAIN_TRACING_V2="false",
        IPYTHONDIR=str(temporary_directory / "ipython"),
        PYTHONPATH=str(STARTUP_DIRECTORY),
        TEST_ERROR_LOG=str(temporary_directory / "errors.txt"),
    )
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in a background job, subprocesses would ignore it
    runpy.run_path(str(STARTUP_DIRECTORY / "sitecustomize.py"))
    settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
    settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """Marked tests run in this process: they are CPU-intensive, and the live ones need the original environment."""
    return min(os.cpu_count(), 4) if config.option.markexpr.startswith("not ") else 0


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    error_log_path = Path(os.environ["TEST_ERROR_LOG"])
    if error_log_path.exists():
        if report.passed:
            report.outcome, report.longrepr = "failed", error_log_path.read_text(encoding="utf-8")
        error_log_path.unlink()
    return report
