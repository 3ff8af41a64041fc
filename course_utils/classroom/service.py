"""Runs the class's relay as a service of JupyterHub, which resolves each token to a user name."""

import sys

import uvicorn
from jupyterhub.services.auth import HubAuth

from ..settings import load_settings
from .relay import ClassRelay

RELAY_SCOPE = "access:services!service=relay"


def serve_relay(port: int, budget: int) -> None:
    hub_auth = HubAuth()

    async def authenticate_token(token: str) -> str | None:
        user = await hub_auth.user_for_token(token, sync=False) if token.isascii() and token.isalnum() else None
        return user["name"] if user and hub_auth.check_scopes([RELAY_SCOPE], user) else None

    relay = ClassRelay(load_settings(), authenticate_token, budget)
    uvicorn.run(relay.app, host="127.0.0.1", port=port, access_log=False)


if __name__ == "__main__":
    serve_relay(int(sys.argv[1]), int(sys.argv[2]))
