"""The embedded model before training: its original files, and a server that runs it without the adapter."""

import secrets
from functools import cache
from pathlib import Path

import xllamacpp
from huggingface_hub import snapshot_download

from course_utils.errors import CourseError
from course_utils.llm.embedded.daemon import create_server_options
from course_utils.llm.embedded.model import EMBEDDED_MODEL, require_weights
from course_utils.settings import Settings, load_settings

MAX_REPLY_TOKENS = 256  # the untrained model can generate for minutes; every correct reply is much shorter
PORT = 18719  # fixed, because a comparison resumes only with the same base URL
_running_servers: list[xllamacpp.Server] = []  # a server stops when it is garbage collected


def download_source_files() -> Path:
    """Return the directory of the unquantized weights, in the Hugging Face cache."""
    spec = EMBEDDED_MODEL
    return Path(snapshot_download(spec.repository, revision=spec.revision, allow_patterns=list(spec.source_files)))


@cache
def start_base_model_server() -> Settings:
    """Serve the same weights and chat template with no adapter, and return the settings that select that server."""
    token = secrets.token_urlsafe()
    options = create_server_options(require_weights(load_settings(model="embedded")), token, idle_timeout=-1)
    options.lora_adapters, options.n_predict, options.port = [], MAX_REPLY_TOKENS, PORT
    try:
        _running_servers.append(server := xllamacpp.Server(options))
    except RuntimeError as error:
        raise CourseError(f"The base model server did not start. Check that port {PORT} is free. {error}") from None
    return load_settings(model="custom:base", base_url=server.listening_address, api_key=token, tools="mock")
