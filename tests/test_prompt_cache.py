"""The disk cache of system prompts, on the real llama.cpp server with a tiny model in place of the embedded one."""

import os
from dataclasses import replace

import pytest
from filelock import FileLock

from course_utils.llm.embedded import model, prompt_cache, server
from course_utils.llm.embedded.convert import convert_weights
from course_utils.settings import load_settings

from .helpers import post_chat

STOCK_PROMPT = "Follow these rules. " * 20  # the tiny model has a token per byte


@pytest.fixture(autouse=True)
def files(tiny_model_directory, home, monkeypatch):
    model.get_fingerprint()  # it is cached for the process, so it must be computed before the patch
    # Under another file name, the server's process loads no adapter.
    monkeypatch.setattr(model, "EMBEDDED_MODEL", replace(model.EMBEDDED_MODEL, weights_file_name="tiny.gguf"))
    monkeypatch.setattr(prompt_cache, "MIN_FREE_BYTES", 0)
    convert_weights(tiny_model_directory, home / "models" / "tiny.gguf", lambda completed, total: None)
    os.environ["COURSE_REPLAY"] = "off"
    return server.get_server_files(load_settings())


def request_reply(instructions, question="A private question"):
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
    reply = post_chat(messages=messages, max_tokens=4).json()
    return reply["choices"][0]["message"]["content"], reply["usage"]["prompt_tokens_details"]["cached_tokens"]


def stop_server(files):
    files.address.unlink()
    with FileLock(files.process_lock, timeout=60):
        pass


@pytest.fixture
def computed_counts(monkeypatch):
    """The number of tokens that the server computed for each prefix."""
    counts, post_request = [], prompt_cache.PromptCache._post

    async def post_and_count(cache, path, body):
        reply = await post_request(cache, path, body)
        if len(body.get("prompt", "")) > 1:
            counts.append(reply["timings"]["prompt_n"])
        return reply

    monkeypatch.setattr(prompt_cache.PromptCache, "_post", post_and_count)
    return counts


def test_new_server_computes_only_what_differs_from_a_saved_prefix(files, computed_counts):
    first_reply = request_reply(STOCK_PROMPT + "Be brief.")
    stop_server(files)
    assert request_reply(STOCK_PROMPT + "Be brief.") == first_reply
    assert len(computed_counts) == 1
    stop_server(files)
    request_reply(STOCK_PROMPT + "Be kind.")
    assert computed_counts[0] > len(STOCK_PROMPT) and computed_counts[1:] == [len("kind.")]
    assert not any(b"private" in path.read_bytes() for path in files.prompt_cache.glob("*.txt"))


@pytest.mark.parametrize("padding", [b"", b"\0"])
def test_corrupt_entry_is_replaced(files, padding):
    first_reply = request_reply(STOCK_PROMPT)
    stop_server(files)
    (path,) = files.prompt_cache.glob("*.bin")
    content = path.read_bytes()
    path.write_bytes(content[:-500] + padding * 500)
    assert request_reply(STOCK_PROMPT) == first_reply and path.read_bytes() == content


def test_least_recently_used_entry_is_evicted(files, monkeypatch):
    request_reply("a" * 300)
    (path,) = files.prompt_cache.glob("*.bin")
    monkeypatch.setattr(prompt_cache, "MAX_CACHE_BYTES", 2 * path.stat().st_size)
    for letter in "bac":
        request_reply(letter * 300)
    assert sorted(path.read_text()[-1] for path in files.prompt_cache.glob("*.txt")) == ["a", "c"]
    assert len(list(files.prompt_cache.iterdir())) == 4


def test_nothing_is_saved_on_a_nearly_full_disk(files, monkeypatch):
    monkeypatch.setattr(prompt_cache, "MIN_FREE_BYTES", 10**18)
    assert request_reply(STOCK_PROMPT)[0] and not list(files.prompt_cache.iterdir())
