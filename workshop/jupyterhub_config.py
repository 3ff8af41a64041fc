"""JupyterHub's settings for a class. `course workshop` starts it with this file; docs/workshop.md explains it."""

import json
import os
import sys
from pathlib import Path

from traitlets.config import get_config

from course_utils.classroom.hub import CLASS_CONFIG_VARIABLE
from course_utils.classroom.progress import LEARNER_DATA_PATH
from course_utils.classroom.service import RELAY_SCOPE
from course_utils.classroom.sessions import get_database_url
from course_utils.paths import FIRST_LESSON_PATH
from course_utils.settings import load_settings

RELAY_PORT = 8082

c = get_config()
class_config, settings = json.loads(os.environ[CLASS_CONFIG_VARIABLE]), load_settings()

c.JupyterHub.ip = "127.0.0.1"  # until the teacher passes --ip
c.JupyterHub.db_url = get_database_url(Path(class_config["state"]))
c.JupyterHub.cookie_secret_file = f"{class_config['state']}/cookie-secret"
c.ConfigurableHTTPProxy.pid_file = f"{class_config['state']}/proxy.pid"

# Only the roster's learners, each with their own password.
c.JupyterHub.authenticator_class = "pam"
c.Authenticator.allowed_users = set(class_config["learners"])
c.Authenticator.allow_existing_users = False  # a name removed from the roster can no longer log in

# Each runs under their own account, and gets none of the Hub's environment.
c.JupyterHub.spawner_class = "localprocess"
c.Spawner.cmd = [sys.executable, "-P", "-m", "course_utils.classroom.singleuser"]
c.Spawner.default_url = f"/lab/tree/{FIRST_LESSON_PATH.as_posix()}"
c.Spawner.http_timeout = 300  # all learners may log in concurrently
c.Spawner.environment = {
    "COURSE_MODEL": settings.model,
    "COURSE_CLASS_RELAY": f"http://127.0.0.1:{RELAY_PORT}/v1",
    "COURSE_CLASS_TOKEN": lambda spawner: spawner.api_token,
    "COURSE_HOME": f"~/{LEARNER_DATA_PATH}",  # `course workshop --progress` reads it
    "PYTHON_DOTENV_DISABLED": "1",  # some frameworks search for a .env, and would fail on the teacher's private one
}

relay_arguments = [str(RELAY_PORT), str(class_config["budget"])]
relay_command = [sys.executable, "-P", "-m", "course_utils.classroom.service", *relay_arguments]
c.JupyterHub.services = [{"name": "relay", "command": relay_command, "environment": dict(os.environ)}]
c.JupyterHub.load_roles = [
    {"name": "user", "scopes": ["self", RELAY_SCOPE]},
    {"name": "server", "scopes": ["users:activity!user", "access:servers!server", RELAY_SCOPE]},
]
