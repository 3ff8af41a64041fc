"""Revokes the Hub's cookies and tokens for a learner who has left the roster, or whose password has changed."""

import json
import logging
from contextlib import suppress
from pathlib import Path

from jupyterhub import dbutil, orm

from .._internal.files import write_atomically


def get_database_url(state_directory: Path) -> str:
    return f"sqlite:///{state_directory / 'hub.sqlite'}"


def revoke_stale_sessions(state_directory: Path, password_digests: dict[str, str]) -> None:
    """Call this while the Hub is stopped. `password_digests` has an entry for each learner on the roster.

    Deleting a Hub user invalidates their cookie and deletes their tokens. The Hub recreates those on the roster.
    `blocked_users` is insufficient: it only removes roles, so old sessions work again once the name is allowed.
    """
    digests_path, previous_digests = state_directory / "password-digests.json", {}
    with suppress(FileNotFoundError, ValueError):
        previous_digests = json.loads(digests_path.read_bytes())
    unchanged_names = [name for name, digest in password_digests.items() if previous_digests.get(name) == digest]
    database_url = get_database_url(state_directory)
    dbutil.upgrade_if_needed(database_url, log=logging.getLogger(__name__))  # an older JupyterHub may have created it
    with orm.new_session_factory(database_url)() as database:
        for user in database.query(orm.User).filter(orm.User.name.not_in(unchanged_names)).all():
            database.delete(user)
        database.commit()
    with write_atomically(digests_path) as temporary_path:
        temporary_path.write_text(json.dumps(password_digests), encoding="utf-8")
