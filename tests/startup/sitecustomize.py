"""Runs in every Python process that a test starts. It rejects and logs each non-loopback connection."""

import os
import sys
from pathlib import Path


def log_error(message):
    with Path(os.environ["TEST_ERROR_LOG"]).open("a", encoding="utf-8") as error_log:
        print(message, file=error_log)


def reject_external_connections(event, args):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    if host not in (None, "", "localhost", "::1") and not host.startswith("127."):
        log_error(f"attempted a connection to {host}")  # also logged, because libraries suppress the exception
        raise OSError(f"The tests allow no connection to {host}")


sys.addaudithook(reject_external_connections)
