"""Runs in every kernel that a test starts. It logs the errors that Jupyter displays but nbval ignores."""

import sys
import threading

from IPython import get_ipython
from sitecustomize import log_error


def wrap_with_logging(show_error):
    def log_and_show(*args, **kwargs):
        log_error(f"the kernel showed an error: {sys.exc_info()[1] or args!r}")
        return show_error(*args, **kwargs)

    return log_and_show


get_ipython().showtraceback = wrap_with_logging(get_ipython().showtraceback)  # also called for widget callbacks
get_ipython().show_usage_error = wrap_with_logging(get_ipython().show_usage_error)
threading.excepthook = wrap_with_logging(threading.excepthook)
