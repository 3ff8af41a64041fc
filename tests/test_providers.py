"""Each provider, against a loopback server that enforces its documented URL, key and request format."""

import json
import os
from urllib.parse import parse_qs, urlsplit

import pytest
from dotenv import load_dotenv

from course_utils import ask, timeline, wire
from course_utils.errors import CourseError
from course_utils.llm.backends.provider import resolve_provider
from course_utils.llm.catalogue import PROVIDERS
from course_utils.paths import CHECKOUT_DIRECTORY
from course_utils.scenarios import scenario_named
from course_utils.settings import load_settings

from .helpers import Handler, create_travel_reply, get_error_message, post_chat, run_cli, serve_handler

KEY, MODEL = "key-0123456789", "org/some-model:v1"
DOCUMENTED_ENDPOINTS = {
    "nvidia": ("https://integrate.api.nvidia.com/v1", "NVIDIA_API_KEY"),
    "ollama": ("http://localhost:11434/v1", None),
    "huggingface": ("https://router.huggingface.co/v1", "HF_TOKEN"),
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    "gemini": ("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "bedrock": ("https://bedrock-runtime.us-east-1.amazonaws.com/openai/v1", "AWS_BEARER_TOKEN_BEDROCK"),
    "watsonx": ("https://us-south.ml.cloud.ibm.com", "WATSONX_API_KEY"),
}
PROVIDERS_WITH_KEY = [name for name, (_, variable) in DOCUMENTED_ENDPOINTS.items() if variable]


class ProviderHandler(Handler):
    def do_POST(self):
        url, content = urlsplit(self.path), self.read()
        self.server.keys.append(self.headers["Authorization"])
        if self.server.provider_name == "watsonx":
            return self.handle_watsonx_request(url, content)
        body = json.loads(content)
        if (
            url.path != urlsplit(DOCUMENTED_ENDPOINTS[self.server.provider_name][0]).path + "/chat/completions"
            or body["model"] != MODEL
        ):
            return self.send(404, {"status": 404, "title": "Not Found"})
        if self.server.provider_name == "ollama":  # it accepts any key, and ignores tool_choice
            assert self.headers["Authorization"].removeprefix("Bearer ")
            body.pop("tool_choice", None)
        elif (key := self.headers["Authorization"]) != f"Bearer {KEY}":
            return self.send(
                403 if self.server.provider_name == "nvidia" else 401, {"error": f"Authorization failed: {key}"}
            )
        if self.server.provider_name == "nvidia" and "tool_choice" in body and not body.get("tools"):
            return self.send(400, {"detail": "tool_choice needs tools"})
        self.send_completion(create_travel_reply(body), body)

    def handle_watsonx_request(self, url, content):
        if url.path == "/identity/token":
            form = parse_qs(content.decode())
            if form != {"grant_type": ["urn:ibm:params:oauth:grant-type:apikey"], "apikey": [KEY]}:
                return self.send(400, {"errorMessage": f"Authorization failed: {form['apikey'][0]}"})
            return self.send(200, {"access_token": "iam-token", "expires_in": 3600})
        if self.server.error_statuses:
            return self.send(
                self.server.error_statuses.pop(), {"errors": [{"message": "Not now"}]}, **{"Retry-After": 0}
            )
        body = json.loads(content)
        assert (url.path, list(parse_qs(url.query))) == ("/ml/v1/text/chat", ["version"])
        assert (self.headers["Authorization"], body["model_id"], body["project_id"]) == (
            "Bearer iam-token",
            MODEL,
            "p1",
        )
        self.server.last_body = body
        assert not isinstance(body.get("tool_choice"), str)  # the modes go in tool_choice_option
        self.send(200, create_travel_reply(body))


@pytest.fixture
def select_provider(env_file, monkeypatch):
    """Write a learner's .env for a provider, pointed at the loopback server."""
    for variable in [*(service.key_variable for service in PROVIDERS.values()), "AWS_REGION", "AWS_DEFAULT_REGION"]:
        monkeypatch.delenv(variable, raising=False)
    with serve_handler(ProviderHandler) as server:

        def write_env_file(name, key=KEY):
            base_url, variable = DOCUMENTED_ENDPOINTS[name]
            server.provider_name, server.keys, server.error_statuses = name, [], []
            lines = [f"COURSE_MODEL={name}:{MODEL}", f"COURSE_BASE_URL={server.url}{urlsplit(base_url).path}"]
            env_file.write_text("\n".join([*lines, f"{variable or 'UNUSED'}={key}", "WATSONX_PROJECT_ID=p1"]))
            monkeypatch.setenv("WATSONX_IAM_URL", f"{server.url}/identity/token")
            return server

        yield write_env_file


@pytest.mark.parametrize("name", PROVIDERS)
def test_tool_exchange_succeeds_without_leaking_key(select_provider, name, framework):
    select_provider(name)
    run = ask("travel", framework=framework)
    assert scenario_named("travel").grade(run).problems == ()
    assert (run.source, run.model_calls, run.prompt_tokens) == ("live", 3, 21)
    assert KEY not in f"{run.log}{timeline(run).html}{wire(run).html}{load_settings()}"


@pytest.mark.parametrize("name", PROVIDERS)
def test_default_base_url_matches_provider_documentation(select_provider, env_file, name):
    base_url, variable = DOCUMENTED_ENDPOINTS[name]
    env_file.write_text(f"COURSE_MODEL={name.upper()}:{MODEL}\n{variable or 'UNUSED'}={KEY}")
    assert resolve_provider(load_settings()).base_url == base_url


@pytest.mark.parametrize("name", PROVIDERS_WITH_KEY)
def test_missing_or_invalid_key_error_names_variable(select_provider, env_file, name):
    variable = DOCUMENTED_ENDPOINTS[name][1]
    env_file.write_text(f"COURSE_MODEL={name}:{MODEL}")
    assert f"Put {variable}=" in get_error_message(post_chat())
    select_provider(name, key="wrong-key-42")
    error = ask("travel").error
    assert variable in error and "Authorization failed" in error and "wrong-key-42" not in error


def test_course_api_key_overrides_provider_key(select_provider, monkeypatch):
    select_provider("nvidia", key="stale")
    monkeypatch.setenv("COURSE_API_KEY", KEY)
    assert ask("travel").status == "answered"


def test_key_is_sent_only_to_its_provider(select_provider, monkeypatch):
    server = select_provider("ollama")
    os.environ.update(dict.fromkeys(("OPENAI_API_KEY", "NVIDIA_API_KEY", "HF_TOKEN"), KEY))
    post_chat()
    monkeypatch.setenv("COURSE_MODEL", f"custom:{MODEL}")
    server.provider_name = "openai"
    post_chat()
    assert server.keys == ["Bearer no-key-needed", None]


def test_updated_key_is_used_after_load_dotenv(select_provider, env_file):
    select_provider("nvidia", key="mistyped")
    load_dotenv(env_file)
    assert ask("travel").status == "failed"
    select_provider("nvidia")
    assert ask("travel").status == "answered"


def test_bedrock_region_must_be_region_code(select_provider, env_file):
    lines = f"COURSE_MODEL=bedrock:{MODEL}\nAWS_BEARER_TOKEN_BEDROCK={KEY}\nAWS_REGION="
    env_file.write_text(f"{lines}eu-west-1")
    assert "bedrock-runtime.eu-west-1.amazonaws.com" in resolve_provider(load_settings()).base_url
    env_file.write_text(f"{lines}Europe (Ireland)")
    with pytest.raises(CourseError, match="AWS_REGION cannot be"):
        resolve_provider(load_settings())


def test_watsonx_receives_completion_and_reasoning_options(select_provider):
    server = select_provider("watsonx")
    os.environ["COURSE_MODEL_OPTIONS"] = '{"time_limit": 5000}'
    assert post_chat(max_completion_tokens=9, reasoning_effort="low").status_code == 200
    assert (
        server.last_body.items() >= {"max_completion_tokens": 9, "reasoning_effort": "low", "time_limit": 5000}.items()
    )


def test_watsonx_retries_429_and_explains_errors(select_provider, env_file):
    server = select_provider("watsonx")
    server.error_statuses = [429]
    assert ask("travel").status == "answered"
    server.error_statuses = [404]
    assert "Not now" in (error := ask("travel").error) and "Change COURSE_MODEL" in error
    env_file.write_text(env_file.read_text().replace("WATSONX_PROJECT_ID", "OTHER"))
    assert "WATSONX_PROJECT_ID" in ask("travel").error


def test_provider_without_model_id_suggests_dated_model(env_file):
    env_file.write_text("COURSE_MODEL=nvidia")
    with pytest.raises(CourseError, match=rf"{PROVIDERS['nvidia'].suggested_model} \(.* 20\d\d-\d\d-\d\d\)"):
        load_settings()


def test_suggested_model_ids_appear_only_in_catalogue():
    patterns = ("*.md", ".env.example", "docs/*.md", "notebooks/*.ipynb", "course_utils/**/*.py")
    for model in filter(None, (service.suggested_model for service in PROVIDERS.values())):
        matching_files = [
            path.name
            for pattern in patterns
            for path in CHECKOUT_DIRECTORY.glob(pattern)
            if model.encode() in path.read_bytes()
        ]
        assert matching_files == ["catalogue.py"]


def test_provider_requests_use_http_proxy(provider):
    proxy = dict.fromkeys(("HTTP_PROXY", "http_proxy"), provider.url) | {"NO_PROXY": "", "no_proxy": ""}
    assert run_cli("ask", "travel", COURSE_BASE_URL="http://models.invalid/v1", **proxy).returncode == 0
    assert [request["path"] for request in provider.requests] == ["http://models.invalid/v1/chat/completions"]


def test_loopback_bypasses_socks_proxy(provider, recorded_framework):
    proxy = {"ALL_PROXY": provider.url.replace("http", "socks5"), "NO_PROXY": "", "no_proxy": ""}
    assert run_cli("ask", "travel", "--framework", recorded_framework, COURSE_MODEL="embedded", **proxy).returncode == 0
