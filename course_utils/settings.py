"""Reads the course's settings from the environment and from `.env` in the course directory. It changes neither."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from dotenv import dotenv_values
from platformdirs import user_data_path
from pydantic import BaseModel, BeforeValidator, Field, SecretStr, ValidationError, field_validator

from ._internal.files import require_writable_directory
from .errors import CourseError
from .llm.catalogue import PROVIDER_VARIABLES, PROVIDERS
from .paths import MANIFEST_NAME, find_course_directory

CaseInsensitive = BeforeValidator(str.lower)
ignored_variables: set[tuple[str, str]] = set()  # what a scenario file put in the environment for its own tools


class Settings(BaseModel, frozen=True):
    """Each field is set by the variable `COURSE_<FIELD>`."""

    model: str = "embedded"
    base_url: str = ""
    api_key: SecretStr = SecretStr("")
    model_options: dict[str, Any] = {}
    replay: Annotated[Literal["auto", "only", "off"], CaseInsensitive] = "auto"
    tools: Annotated[Literal["mock", "live"], CaseInsensitive] = "mock"
    timeout: float | None = Field(default=None, gt=0, le=86_400)
    rate_limit: int | None = Field(default=None, ge=1)
    home: Path = Field(default_factory=lambda: user_data_path("agents-side-by-side", appauthor=False))
    nominatim_url: str = "https://nominatim.openstreetmap.org/search"
    overpass_url: str = "https://overpass-api.de/api/interpreter"
    geocoding_url: str = "https://geocoding-api.open-meteo.com/v1/search"
    forecast_url: str = "https://api.open-meteo.com/v1/forecast"
    class_relay: str = ""  # set by `course workshop`, with the learner's token
    class_token: SecretStr = SecretStr("")
    recording_log: Path | None = None  # set by `course record`: save live replies, and list the used keys here
    provider_variables: dict[str, SecretStr] = {}  # such as NVIDIA_API_KEY, under their own names

    @field_validator("model")
    @classmethod
    def _normalize_model(cls, value: str) -> str:
        provider, _, model_id = (part.strip() for part in value.partition(":"))
        provider = provider.lower()
        if provider == "embedded" and not model_id:
            return provider
        if provider in ("gguf", "custom", *PROVIDERS) and model_id:
            return f"{provider}:{model_id}"
        if provider in PROVIDERS:
            raise ValueError(f"write {provider}:<model id>. {PROVIDERS[provider].model_advice}")
        raise ValueError(
            "use embedded, gguf:<file or hub repo/file>, custom:<model id>, or <provider>:<model id> with one of "
            + ", ".join(PROVIDERS)
        )

    @field_validator("model_options", mode="before")
    @classmethod
    def _parse_model_options(cls, value: Any) -> Any:
        with suppress(ValueError):
            value = json.loads(value) if isinstance(value, str) else value
        if not isinstance(value, dict):
            raise ValueError('write a JSON object with straight double quotes, such as {"reasoning_effort": "none"}')
        if reserved_names := value.keys() & {"model", "messages", "tools", "stream"}:
            raise ValueError(f"{min(reserved_names)} is set by the agent, and is not an option")
        return value

    @field_validator("home")
    @classmethod
    def _resolve_home(cls, value: Path) -> Path:
        return find_course_directory() / value.expanduser()

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0]

    @property
    def model_id(self) -> str:
        return self.model.partition(":")[2] or self.model

    @property
    def is_local(self) -> bool:
        """Whether the model runs on this user's llama.cpp server."""
        return self.provider in ("embedded", "gguf") and not self.class_relay

    @property
    def can_replay(self) -> bool:
        return self.provider == "embedded" and self.replay != "off"

    def create_directory(self, name: str) -> Path:
        """Return a directory in COURSE_HOME, after checking that it can be written to."""
        require_writable_directory(self.home / name, "Free some space, or set COURSE_HOME to a directory of your own.")
        return self.home / name

    def get_provider_variable(self, name: str) -> str:
        return self.provider_variables.get(name, SecretStr("")).get_secret_value()


def load_settings(**overrides: Any) -> Settings:
    """Read the current settings. In order of precedence: `overrides`, the environment, `.env`."""
    variables = read_variables()
    fields: dict[str, Any] = {
        name.removeprefix("COURSE_").lower(): value for name, value in variables.items() if name.startswith("COURSE_")
    }
    fields["provider_variables"] = {name: variables[name] for name in PROVIDER_VARIABLES if name in variables}
    return create_settings(fields | overrides)


def create_settings(fields: dict[str, Any]) -> Settings:
    try:
        return Settings(**fields)
    except ValidationError as error:
        problem = error.errors()[0]
        name, advice = str(problem["loc"][0]).upper(), problem["msg"].removeprefix("Value error, ")
        raise CourseError(f"COURSE_{name} cannot be {problem['input']!r}: {advice}") from None


def read_variables() -> dict[str, str]:
    """Return the non-empty variables of `.env` and the environment, by upper-case name."""
    path = find_env_file()
    if not path.exists() and (misnamed_path := path.with_name(".env.txt")).exists():  # Notepad adds the extension
        raise CourseError(f"{misnamed_path} is not read. Rename it to .env, with no .txt.")
    try:
        file_variables = dotenv_values(path, encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not UTF-8 text (it may be UTF-16). Save it again as UTF-8.") from None
    except OSError as error:
        raise CourseError(f"Could not read {path}: {error.strerror}.") from None
    variables = [*file_variables.items(), *(item for item in os.environ.items() if item not in ignored_variables)]
    return {name.upper(): value.strip() for name, value in variables if value and value.strip()}


def find_env_file() -> Path:
    """A learner's copy of the lessons uses the `.env` of its parent directory until it has its own."""
    directory = find_course_directory()
    path, parent_path = directory / ".env", directory.parent / ".env"
    return parent_path if (directory / MANIFEST_NAME).exists() and parent_path.is_file() and not path.exists() else path
