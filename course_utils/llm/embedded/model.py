"""The embedded model's specification, and the paths of local model files."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...errors import CourseError
from ...paths import find_course_directory
from ...settings import Settings


@dataclass(frozen=True, kw_only=True)
class EmbeddedModelSpec:
    name: str
    repository: str
    revision: str
    source_files: tuple[str, ...] = ("config.json", "tokenizer.json", "model.safetensors")
    weights_file_name: str  # a change to the conversion requires a new name
    download_gb: float
    weights_gb: float
    memory_gb: float
    architecture: str  # this and the tokenizer names are llama.cpp's
    tokenizer: str
    pre_tokenizer: str
    adapter: Path
    chat_template: Path
    max_context_tokens: int = 8192
    max_reply_tokens: int = 1024


ADAPTER = Path(__file__).with_name("adapter.gguf")
CHAT_TEMPLATE = Path(__file__).with_name("chat-template.jinja")
EMBEDDED_MODEL = EmbeddedModelSpec(
    name="SmolLM2-1.7B",
    repository="HuggingFaceTB/SmolLM2-1.7B-Instruct",
    revision="31b70e2e869a7173562077fd711b654946d38674",
    weights_file_name="smollm2-1.7b-instruct-q4ffn.gguf",
    download_gb=3.43,
    weights_gb=1.22,
    memory_gb=4,
    architecture="llama",
    tokenizer="gpt2",
    pre_tokenizer="smollm",
    adapter=ADAPTER,
    chat_template=CHAT_TEMPLATE,
)


@cache
def get_fingerprint() -> str:
    """A hash of the weights' identity, the adapter and the template. A new value invalidates every recording."""
    template = EMBEDDED_MODEL.chat_template.read_text(encoding="utf-8")  # text mode normalizes Windows line endings
    identity = f"{EMBEDDED_MODEL.revision}{EMBEDDED_MODEL.weights_file_name}{template}"
    return hashlib.sha256(identity.encode() + EMBEDDED_MODEL.adapter.read_bytes()).hexdigest()[:12]


def parse_hub_file(settings: Settings) -> tuple[str, str] | None:
    """The repository and file name in `gguf:owner/repository/file.gguf`. A local file at that path takes precedence."""
    parts = settings.model_id.split("/", 2)
    if settings.provider != "gguf" or len(parts) < 3 or not parts[0][:1].isalnum() or ":" in parts[0]:
        return None
    return None if _resolve_local_path(settings).is_file() else (f"{parts[0]}/{parts[1]}", parts[2])


def get_weights_path(settings: Settings) -> Path:
    if settings.provider != "gguf":
        return settings.home / "models" / EMBEDDED_MODEL.weights_file_name
    return settings.home / "models" / settings.model_id if parse_hub_file(settings) else _resolve_local_path(settings)


def describe_download(settings: Settings) -> str:
    if settings.provider == "gguf":
        return f"COURSE_MODEL selects {settings.model_id}."
    spec = EMBEDDED_MODEL
    return (
        f"{spec.name} is a {spec.download_gb:.1f} GB download from huggingface.co. It needs {spec.memory_gb:g} GB of "
        f"memory and {spec.download_gb + spec.weights_gb:.1f} GB of free disk, and keeps {spec.weights_gb:.1f} GB."
    )


def require_weights(settings: Settings) -> Path:
    if (path := get_weights_path(settings)).is_file():
        return path
    if settings.provider == "embedded":
        raise CourseError(
            "This request has no recording, and the embedded model is not on this machine. Run `uv run course "
            f"download` ({EMBEDDED_MODEL.download_gb:.1f} GB, once) or press the button in lesson 00. Or set "
            "COURSE_MODEL to use a model of your own."
        )
    advice = "If it is on the Hub, run `uv run course download`." if parse_hub_file(settings) else "Check the path."
    raise CourseError(f"COURSE_MODEL names {settings.model_id}, but there is no such file on this machine. {advice}")


def _resolve_local_path(settings: Settings) -> Path:
    return find_course_directory() / Path(settings.model_id).expanduser()
