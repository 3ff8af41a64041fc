"""Starts JupyterHub for a class. workshop/jupyterhub_config.py holds its settings."""

import json
import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from ..errors import CourseError
from ..llm.backends.provider import resolve_provider
from ..llm.embedded.model import require_weights
from ..paths import MATERIAL_DIRECTORY
from ..settings import find_env_file, load_settings
from .roster import read_roster

CLASS_CONFIG_VARIABLE = "WORKSHOP_CLASS"  # passes the roster and budget to the configuration file


def start_hub(roster_path: Path, budget: int, hub_arguments: list[str]) -> NoReturn:
    names, settings = read_roster(roster_path), load_settings()
    _check_prerequisites()
    from .accounts import list_learners, provision_accounts, read_password_digests  # which only Unix can import
    from .sessions import revoke_stale_sessions  # which needs JupyterHub

    if not settings.is_local:
        resolve_provider(settings)  # fail at startup if the API key is missing
    else:
        require_weights(settings)  # learners cannot download it for themselves

    state_directory = settings.home / "workshop"
    state_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    _acquire_lock(state_directory / "hub.lock")
    for path in filter(Path.is_file, (find_env_file(), Path(".env"))):
        path.chmod(0o600)  # it holds the teacher's key, and learners are about to have accounts here
    if existing_names := sorted(list_learners().intersection(names)):
        print(f"These learners already have accounts, and keep their work: {', '.join(existing_names)}")
    provision_accounts(names, state_directory / "passwords.txt")
    # For `alembic`, which upgrades the Hub's database, and for `course` in the learners' terminals.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    revoke_stale_sessions(state_directory, read_password_digests(names))
    print(f"The class uses {settings.model}. Its passwords are in {state_directory / 'passwords.txt'}", flush=True)

    os.environ[CLASS_CONFIG_VARIABLE] = json.dumps({"learners": names, "budget": budget, "state": str(state_directory)})
    config_path = MATERIAL_DIRECTORY / "workshop" / "jupyterhub_config.py"
    os.execv(sys.executable, [sys.executable, "-P", "-m", "jupyterhub", f"--config={config_path}", *hub_arguments])


def _acquire_lock(lock_path: Path) -> None:
    """A second Hub would stop the first one's proxy. The Hub inherits the lock and releases it on exit."""
    import fcntl

    descriptor = os.open(lock_path, os.O_CREAT | os.O_WRONLY, 0o600)
    os.set_inheritable(descriptor, True)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise CourseError("A class is already running. Stop it with Ctrl+C, and then start it again.") from None


def require_root() -> None:
    if sys.platform != "linux" or os.geteuid() != 0:
        raise CourseError("A class needs a Linux server and root, because each learner has an account of their own.")


def _check_prerequisites() -> None:
    require_root()
    if not find_spec("jupyterhub"):
        raise CourseError('JupyterHub is missing. Install the course with its extra: pip install ".[workshop]"')
    if not shutil.which("configurable-http-proxy"):
        raise CourseError("JupyterHub's proxy is missing. Install it: npm install -g configurable-http-proxy")
