"""Reports an exception in a user's code by its file and line, without a traceback through the course."""

import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import extract_tb

from ..errors import CourseError, ModelError, RunStopped
from ..paths import PACKAGE_DIRECTORY

LIBRARY_PATHS = (
    str(PACKAGE_DIRECTORY),
    sysconfig.get_path("stdlib"),
    sysconfig.get_path("purelib"),
    "<frozen",
    "<string",
)


@contextmanager
def locate_user_errors(action: str) -> Iterator[None]:
    try:
        yield
    except ModelError, RunStopped:
        raise
    except (Exception, SystemExit) as error:
        frames = [frame for frame in extract_tb(error.__traceback__) if not frame.filename.startswith(LIBRARY_PATHS)]
        location = f" {frames[-1].filename}, line {frames[-1].lineno}:" if frames else ""
        cause = str(error) if isinstance(error, CourseError) else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and error.filename:
            location, cause = f" {error.filename}, line {error.lineno}:", f"{type(error).__name__}: {error.msg}"
        raise CourseError(f"Could not {action}.{location} {cause}") from None
