"""The single-user server's entry point. As the learner's user, it copies the lessons and starts JupyterLab."""

import os
import sys
from pathlib import Path

from .._internal.privacy import OFFLINE_LAB_OPTIONS
from ..lesson_sync import copy_lessons
from ..paths import COPY_DIRECTORY_NAME

if __name__ == "__main__":
    os.umask(0o077)
    course_directory = Path.home() / COPY_DIRECTORY_NAME
    print(*copy_lessons(course_directory), sep="\n")
    os.chdir(course_directory)
    # Any account on the machine could connect to a kernel's TCP ports. Only its owner can open a Unix socket.
    options = [*OFFLINE_LAB_OPTIONS, "--KernelManager.transport=ipc"]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "jupyterhub.singleuser", *options, *sys.argv[1:]])
