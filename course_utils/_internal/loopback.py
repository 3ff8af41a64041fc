"""Serves an ASGI app on loopback, from a daemon thread."""

import socket
import threading

import uvicorn
from starlette.applications import Starlette


def serve_on_loopback(app: Starlette) -> str:
    """Return the base URL, which accepts requests immediately."""
    # asyncio turns off Nagle's 40 ms delay only on a socket that names TCP as its protocol.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.bind(("127.0.0.1", 0))
    listener.listen()  # a client may connect at once, and waits until the thread is ready
    address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", loop="asyncio")
    # A keep-alive connection would belong to one event loop, and hang when it is used from another.
    config.headers = [("Connection", "close")]
    threading.Thread(target=uvicorn.Server(config).run, args=([listener],), daemon=True).start()
    return address
