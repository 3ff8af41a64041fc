import pytest
from dotenv import load_dotenv

from course_utils.errors import CourseError
from course_utils.settings import load_settings


def test_defaults_ignore_unrelated_api_keys(env_file, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unrelated")
    settings = load_settings()
    assert (settings.model, settings.replay, settings.api_key.get_secret_value()) == ("embedded", "auto", "")


@pytest.mark.parametrize(
    "text",
    [
        "COURSE_MODEL=custom:Org/M:7b\nCOURSE_REPLAY=off",
        "\ufeffCOURSE_MODEL=custom:Org/M:7b\r\nCOURSE_REPLAY=off\r\n",
        "export COURSE_MODEL = \"Custom: Org/M:7b\"  # mine\nCOURSE_REPLAY=' OFF '\nCOURSE_HOME=\nOTHER=1",
    ],
)
def test_env_file_accepts_bom_crlf_quotes_and_comments(env_file, text):
    env_file.write_bytes(text.encode())
    assert (load_settings().model, load_settings().replay) == ("custom:Org/M:7b", "off")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("COURSE_MODEL=embedded".encode("utf-16"), "not UTF-8"),
        (b"COURSE_MODEL=embeded", "COURSE_MODEL cannot be 'embeded': use embedded"),
        (b"COURSE_MODEL=custom:", "custom:<model id>"),
        (b"COURSE_REPLAY=never", "COURSE_REPLAY cannot be 'never'.*'auto'"),
    ],
)
def test_invalid_env_file_raises_course_error(env_file, content, message):
    env_file.write_bytes(content)
    with pytest.raises(CourseError, match=message):
        load_settings()


def test_env_file_edit_applies_after_load_dotenv(env_file):
    env_file.write_text("COURSE_MODEL=custom:paid")
    load_dotenv(env_file)
    assert load_settings().model == "custom:paid"
    env_file.write_text("COURSE_MODEL=embedded")
    assert load_settings().model == "embedded"


def test_environment_overrides_env_file(env_file, monkeypatch):
    env_file.write_text("COURSE_MODEL=custom:paid")
    monkeypatch.setenv("COURSE_MODEL", "Embedded")
    assert load_settings().model == "embedded"


def test_relative_home_resolves_against_env_file_directory(env_file):
    env_file.write_text("COURSE_HOME=data")
    assert load_settings().home == env_file.parent / "data"
