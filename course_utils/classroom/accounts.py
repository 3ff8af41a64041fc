"""A Linux account for each learner. File permissions then isolate their home directories."""

import grp
import hashlib
import pwd
import secrets
import subprocess
import sys
from pathlib import Path

from ..errors import CourseError

GROUP_NAME = "course-learners"
PASSWORD_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # no characters that look alike in print


def provision_accounts(names: list[str], passwords_path: Path) -> None:
    """Create the missing accounts, and set a password for each name that has none in `passwords_path`."""
    existing_names = {account.pw_name for account in pwd.getpwall()}
    if conflicting_names := sorted(existing_names.intersection(names) - list_learners()):
        raise CourseError(
            f"This machine already has an account named {', '.join(conflicting_names)}. Choose another user name."
        )
    _require_readable_python()
    _run_command("groupadd", "--force", GROUP_NAME)
    passwords_path.touch(mode=0o600)
    lines_by_name = {
        line.partition(" ")[0]: line for line in passwords_path.read_text(encoding="utf-8-sig").splitlines()
    }
    for name in names:
        if name not in existing_names:
            _run_command(
                "useradd", "--create-home", "--user-group", "--groups", GROUP_NAME, "--shell", "/bin/bash", name
            )
        get_home_directory(name).chmod(0o700)
        if name not in existing_names or name not in lines_by_name:
            password = "-".join("".join(secrets.choice(PASSWORD_ALPHABET) for _ in range(4)) for _ in range(3))
            _run_command("chpasswd", stdin=f"{name}:{password}")
            lines_by_name[name] = f"{name} {password}"
            passwords_path.write_text(
                "\n".join([*lines_by_name.values(), ""]), encoding="utf-8"
            )  # the next account may fail


def list_learners() -> set[str]:
    return {name for group in grp.getgrall() if group.gr_name == GROUP_NAME for name in group.gr_mem}


def read_password_digests(names: list[str]) -> dict[str, str]:
    """A digest of each account's salted password hash. It changes whenever the password is set, by any means."""
    entries = (line.split(":") for line in _run_command("getent", "shadow", *names).splitlines())
    return {name: hashlib.sha256(password_hash.encode()).hexdigest() for name, password_hash, *_ in entries}


def get_home_directory(name: str) -> Path:
    return Path(pwd.getpwnam(name).pw_dir)


def _require_readable_python() -> None:
    unprivileged_account = pwd.getpwnam("nobody")
    try:
        command = [sys.executable, "-c", "import course_utils"]
        subprocess.run(
            command,
            user=unprivileged_account.pw_uid,
            group=unprivileged_account.pw_gid,
            extra_groups=[],
            cwd="/",
            env={},
            check=True,
            capture_output=True,
        )
    except OSError, subprocess.CalledProcessError:
        raise CourseError(
            f"Learners could not run {sys.executable}: it, or the course, is in a private directory. Install both "
            "where every user can read them, such as under /opt. docs/workshop.md has the steps."
        ) from None


def _run_command(*command: str, stdin: str = "") -> str:
    process = subprocess.run(command, input=stdin, capture_output=True, text=True)
    if process.returncode:
        raise CourseError(f"`{' '.join(command)}` failed: {process.stderr.strip()}")
    return process.stdout
