"""Finds the one model server that all of a user's kernels share, and starts it if there is none."""

import hashlib
import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from ...errors import CourseError
from ...settings import Settings
from .model import get_fingerprint, require_weights

IDLE_TIMEOUT_SECONDS = 600
STARTUP_TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class ServerAddress:
    url: str
    token: str = field(repr=False)
    pid: int


class ServerFiles:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.address = directory / "address.json"  # the server stops when this file is removed
        self.process_lock = directory / "alive.lock"  # held by the server; the OS releases it on any exit
        self.startup_lock = directory / "startup.lock"
        self.prompt_cache = directory.parent / "prompt-cache"  # one size limit for every model version
        self.log = directory / "server.log"

    def is_server_running(self) -> bool:
        try:
            with FileLock(self.process_lock, blocking=False):
                return False
        except Timeout:
            return True


def get_server_files(settings: Settings) -> ServerFiles:
    weights_path = require_weights(settings)
    identity = f"{weights_path}{weights_path.stat().st_mtime_ns}{get_fingerprint()}"
    return ServerFiles(settings.home / "servers" / hashlib.sha256(identity.encode()).hexdigest()[:12])


def ensure_server_running(settings: Settings) -> ServerAddress:
    weights_path, files = require_weights(settings), get_server_files(settings)
    if not files.directory.exists():
        settings.create_directory("servers")
    files.directory.mkdir(mode=0o700, exist_ok=True)
    files.prompt_cache.mkdir(mode=0o700, exist_ok=True)
    with FileLock(files.startup_lock):
        process = None
        deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            if files.is_server_running():
                with suppress(FileNotFoundError):  # still loading the model
                    return ServerAddress(**json.loads(files.address.read_bytes()))
            elif process is None:
                process = _spawn_server(weights_path, files)
            elif process.poll() is not None:
                break
            time.sleep(0.1)
    raise CourseError(
        f"The model server did not start. {weights_path} may be corrupt (delete it and download it "
        f"again), or too large for this machine's memory. The server's log is {files.log}."
    )


def start_server_in_background(settings: Settings) -> None:
    """Load the model while the caller imports a framework. The first request reports any failure."""

    def start_server() -> None:
        with suppress(CourseError, OSError):
            ensure_server_running(settings)

    if settings.is_local and settings.replay != "only":
        threading.Thread(target=start_server, daemon=True).start()


def _spawn_server(weights_path: Path, files: ServerFiles) -> subprocess.Popen[bytes]:
    files.address.unlink(missing_ok=True)
    arguments = [str(weights_path), str(files.directory), str(IDLE_TIMEOUT_SECONDS)]
    with files.log.open("wb") as log:
        # A separate process group, so that interrupting or restarting one kernel does not signal the server.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.daemon", *arguments],
            cwd=files.directory,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    threading.Thread(target=process.wait, daemon=True).start()  # reaps the process when it exits
    return process
