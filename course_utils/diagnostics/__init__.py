"""`course doctor`: checks the installation and the chosen model, and reports how to fix each problem."""

from collections.abc import Iterator

from ..errors import CourseError
from ..settings import load_settings
from .finding import Finding as Finding
from .machine import check_home, check_libraries, check_variable_names
from .model import check_model


def run_diagnostics() -> Iterator[Finding]:
    """Yield findings as they are made. It raises nothing: an exception is a finding too."""
    subject = "Libraries"
    try:
        yield check_libraries()
        subject = "Settings"
        settings = load_settings()
        yield check_variable_names(settings)
        yield check_home(settings)
        subject = "Model"
        yield from check_model(settings)
    except Exception as error:
        yield Finding("Problem", subject, str(error) if isinstance(error, CourseError) else repr(error))
