import json
import os
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers.pre_tokenizers import ByteLevel

from course_utils.frameworks.registry import FRAMEWORKS
from course_utils.llm import live, retry
from course_utils.paths import CHECKOUT_DIRECTORY, FIRST_LESSON_PATH
from course_utils.runs import registry

from .fake_provider import FakeProviderHandler, ProviderTraits
from .helpers import RECORDED_FRAMEWORKS, Handler, create_completion, serve_handler
from .isolation import ORIGINAL_ENVIRONMENT


@pytest.fixture(params=FRAMEWORKS)
def framework(request):
    return request.param


@pytest.fixture(params=RECORDED_FRAMEWORKS)
def recorded_framework(request):
    """Each framework that has recordings of the built-in scenarios."""
    return request.param


@pytest.fixture(autouse=True)
def reset_global_state(monkeypatch):
    monkeypatch.setattr(registry, "implicit_runs", registry.ImplicitRuns())
    monkeypatch.setattr(live, "_dialects", {})  # a later test's server may get the same port
    monkeypatch.setattr(retry, "INITIAL_DELAY_SECONDS", 0.01)
    original_environment = dict(os.environ)
    yield
    os.environ.clear()
    os.environ.update(original_environment)


@pytest.fixture
def home(tmp_path, monkeypatch):
    directory = tmp_path / "mon café"
    monkeypatch.setenv("COURSE_HOME", str(directory))
    yield directory
    for address_path in directory.glob("servers/*/address.json"):
        address_path.unlink(missing_ok=True)  # the model server exits when this file is deleted


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    """The .env path of a course directory whose notebooks directory is the working directory."""
    lesson_path = tmp_path / "mes leçons" / FIRST_LESSON_PATH
    lesson_path.parent.mkdir(parents=True)
    lesson_path.touch()
    monkeypatch.chdir(lesson_path.parent)
    for name in [name for name in os.environ if name.startswith("COURSE_")]:
        monkeypatch.delenv(name)
    return lesson_path.parent.parent / ".env"


@pytest.fixture
def provider(monkeypatch):
    """A loopback server selected as the `custom:` provider. `.requests` lists the requests that it received.

    Set `.reply` to the arguments of Handler.send, to a function from a request to those, or to None for no response.
    """

    class ProviderHandler(Handler):
        def do_POST(self):
            body = json.loads(self.read())
            self.server.requests.append({"path": self.path, "key": self.headers["Authorization"], "body": body})
            reply = self.server.reply(body) if callable(self.server.reply) else self.server.reply
            if reply is None:
                self.rfile.read()  # blocks until the relay closes the connection
            else:
                self.send(*reply, **self.server.headers)

    with serve_handler(ProviderHandler) as server:
        server.requests, server.reply, server.headers = [], (200, create_completion("Hi there")), {}
        select_server(server, monkeypatch)
        yield server


@pytest.fixture
def fake_provider(monkeypatch):
    """A loopback provider that plays the travel scenario. Set `.traits` to choose its dialect."""
    with serve_handler(FakeProviderHandler) as server:
        server.requests, server.traits = [], ProviderTraits()
        select_server(server, monkeypatch)
        yield server


def select_server(server, monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "custom:my-model")
    monkeypatch.setenv("COURSE_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("COURSE_API_KEY", "secret-key-123")
    monkeypatch.setenv("COURSE_REPLAY", "auto")


@pytest.fixture(scope="session")
def tiny_model_directory(tmp_path_factory):
    """Random weights in SmolLM2's layout. Their output is random, but the real converter and server accept them."""
    directory, hidden_size = tmp_path_factory.mktemp("tiny"), 64
    special_tokens = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    tokens = [*special_tokens, *sorted(ByteLevel.alphabet()), "ab"]
    vocabulary = {"vocab": {token: index for index, token in enumerate(tokens)}, "merges": ["a b"]}
    tokenizer = {"model": vocabulary, "added_tokens": [{"content": token} for token in special_tokens]}
    config = {
        "hidden_size": hidden_size,
        "intermediate_size": hidden_size,
        "num_hidden_layers": 1,
        "max_position_embeddings": 8192,
    }
    config |= {"num_attention_heads": 2, "num_key_value_heads": 2, "rms_norm_eps": 1e-5, "rope_theta": 10000}
    (directory / "tokenizer.json").write_text(json.dumps(tokenizer))
    (directory / "config.json").write_text(json.dumps(config | {"bos_token_id": 1, "eos_token_id": 2}))

    matrix_names = [f"self_attn.{part}_proj" for part in "qkvo"] + [
        f"mlp.{part}_proj" for part in ("gate", "up", "down")
    ]
    shapes = {"embed_tokens": (len(tokens), hidden_size), "norm": (hidden_size,)}
    shapes |= {f"layers.0.{name}": (hidden_size, hidden_size) for name in matrix_names}
    shapes |= {f"layers.0.{name}_layernorm": (hidden_size,) for name in ("input", "post_attention")}
    rng = np.random.default_rng(0)
    weights = {f"model.{name}.weight": rng.normal(size=shape).astype("float32") for name, shape in shapes.items()}
    weights["model.embed_tokens.weight"] *= np.array([[token.isascii()] for token in tokens])  # only ASCII output
    save_file(weights, directory / "model.safetensors")
    return directory


@pytest.fixture(scope="session")
def installed_course(tmp_path_factory):
    """The path of the `course` command in a new environment, where pip has installed wheels and built nothing."""
    directory, empty_directory = tmp_path_factory.mktemp("installed"), tmp_path_factory.mktemp("no-wheels")
    scripts_directory = directory / "env" / ("Scripts" if os.name == "nt" else "bin")
    # Use only the main index: a local source could supply a wheel that users do not have. pip ignores empty values.
    index_options = {"PIP_FIND_LINKS": empty_directory.as_uri(), "PIP_EXTRA_INDEX_URL": empty_directory.as_uri()}

    def run_command(*command):
        subprocess.run(command, check=True, cwd=directory, env=ORIGINAL_ENVIRONMENT | index_options)

    run_command(sys.executable, "-m", "venv", directory / "env")
    run_command(scripts_directory / "pip", "wheel", "--quiet", "--no-deps", CHECKOUT_DIRECTORY)
    (wheel,) = directory.glob("*.whl")
    run_command(scripts_directory / "pip", "install", "--quiet", "--only-binary", ":all:", "--no-compile", wheel)
    return scripts_directory / "course"
