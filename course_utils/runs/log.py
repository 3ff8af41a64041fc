"""The two kinds of entry in a run's log."""

from dataclasses import dataclass, field
from typing import Any, Literal

from .._internal.json_types import Json

Source = Literal["recorded", "live", "scripted", "stored"]  # stored: a live reply, read back from a comparison file
# relayed: the tool is not @reported, so the result is the text that the model was sent, which may be an error
Outcome = Literal["returned", "raised", "relayed", "unknown"]
REASONING_FIELDS = ("reasoning_content", "reasoning")  # providers differ


@dataclass
class Exchange:
    """One model call, as the framework sent and received it."""

    request: Json
    reply: Json  # a whole chat completion, also when it was streamed
    source: Source
    model: str
    agent: str = ""  # in a team, the name that was given to endpoint()
    translations: list[str] = field(default_factory=list)  # what the relay changed for the provider's dialect

    @property
    def message(self) -> Json:
        return dict(self.reply["choices"][0]["message"])

    @property
    def finish_reason(self) -> str:
        return str(self.reply["choices"][0].get("finish_reason"))

    @property
    def reasoning(self) -> str:
        return next(
            (text for name in REASONING_FIELDS if (text := self.message.get(name)) and isinstance(text, str)), ""
        )

    @property
    def prompt_tokens(self) -> int | None:
        return self.get_token_count("prompt_tokens")

    @property
    def completion_tokens(self) -> int | None:
        """Gemini counts its reasoning, which is billed as output, only in `total_tokens`."""
        count, total_count = self.get_token_count("completion_tokens"), self.get_token_count("total_tokens")
        return max(count, total_count - self.prompt_tokens) if count and total_count and self.prompt_tokens else count

    @property
    def cached_tokens(self) -> int | None:
        return self.get_token_count("prompt_tokens_details", "cached_tokens")

    @property
    def reasoning_tokens(self) -> int | None:
        return self.get_token_count("completion_tokens_details", "reasoning_tokens")

    def get_token_count(self, *path: str) -> int | None:
        """Return the count at `path` in the reply's `usage`, or None if the provider did not report it."""
        value = self.reply.get("usage")
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, int) else None


@dataclass
class Step:
    """One tool call."""

    tool: str
    arguments: Any  # a dict, unless the model wrote something that is not a JSON object
    result: Any = None
    outcome: Outcome = "unknown"
    is_mock: bool = False
    requested_in: Exchange | None = field(default=None, repr=False)  # None for a call made by code
    reported_in: Exchange | None = field(default=None, repr=False)  # the request that the result was read from


def text_of(message: Json) -> str:
    """Return a message's text, whether its content is a string, a list of parts or missing."""
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
