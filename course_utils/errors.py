"""The package's exceptions. Each message names the cause and what to do next."""


class CourseError(Exception):
    def _render_traceback_(self) -> list[str]:
        """Jupyter shows these lines in place of a traceback through framework internals."""
        return [f"{type(self).__name__}: {self}"]


class RunStopped(CourseError):
    """A run was cancelled before its agent had finished."""


class BudgetSpent(RunStopped):
    """A run requested more model calls than its budget allows."""


class ModelError(CourseError):
    """A model call failed."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status  # 400 by default, because no client retries it


class RequestRejectedError(ModelError):
    """The model is available but rejected this request, for example because the prompt is too long."""

    def __init__(self, message: str, status: int = 400, body: str = "") -> None:
        super().__init__(message, status)
        self.body = body  # the provider's response, if a translation of the request might be accepted


class NonRetryableModelError(ModelError):
    """No later call in this run can succeed, for example because the key is invalid."""


class BlockedRequestError(NonRetryableModelError):
    """A timeout or an HTTP 403. The cause may be the provider, or this request, such as text that it moderates."""


class CassetteError(NonRetryableModelError):
    """A cassette is missing or damaged, or the run does not match it."""


class ModelConnectionError(NonRetryableModelError):
    """No connection to the model's server could be made."""


class ModelServerError(ModelError):
    """The server failed on this request or sent an invalid response. The cause may be an outage, or the request."""


class ConnectionClosedError(ModelServerError):
    """The server closed the connection before its reply was complete, as it does when its process is killed."""


class RetryableModelError(ModelError):
    """The provider is rate limiting or overloaded. The relay waits and retries."""

    def __init__(self, message: str, retry_after: str = "") -> None:
        super().__init__(message)
        self.retry_after = retry_after
