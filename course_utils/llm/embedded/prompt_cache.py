"""Keeps the KV cache of recent system prompts on disk, so that a new server does not compute them again.

The server compares the restored tokens with each request's own, so restoring the wrong entry only costs time.
"""

import asyncio
import hashlib
import secrets
import shutil
from contextlib import suppress
from importlib.metadata import version
from os.path import commonprefix
from pathlib import Path

import httpx

from ..._internal.json_types import Json
from .server import ServerAddress, ServerFiles

MAX_CACHE_BYTES = 1_500_000_000  # a token takes 150 kB, so this holds about 10,000
MIN_FREE_BYTES = 5_000_000_000
MIN_PREFIX_LENGTH = 200  # in characters; a shorter prefix takes about a second to compute
END_OF_TURN = "<|im_end|>"

_latest_prefixes: dict[ServerAddress, str] = {}


async def load_system_prompt(request: Json, address: ServerAddress, files: ServerFiles) -> None:
    """Put the request's system turn, with its tools, in the server's KV cache. Any failure is only a cache miss."""
    if any(message.get("role") == "assistant" for message in request["messages"]):
        return  # the server has this conversation's earlier turns in memory
    headers = {"Authorization": f"Bearer {address.token}"}
    async with httpx.AsyncClient(base_url=address.url, headers=headers, trust_env=False, timeout=None) as client:
        with suppress(httpx.HTTPError, OSError):
            cache = PromptCache(client, files)
            prefix = await cache.render_prefix(request)
            if len(prefix) >= MIN_PREFIX_LENGTH and _latest_prefixes.get(address) != prefix:
                await cache.load_prefix(prefix)
                _latest_prefixes[address] = prefix


class PromptCache:
    """An entry is a `.bin` file in llama.cpp's format, and a `.txt` file with its checksum and its prefix."""

    def __init__(self, client: httpx.AsyncClient, files: ServerFiles) -> None:
        self.client, self.directory = client, files.prompt_cache
        self.namespace = f"{files.directory.name}-{version('xllamacpp')}"  # the weights, the adapter and the format

    async def render_prefix(self, request: Json) -> str:
        prompt: str = (await self._post("/apply-template", request))["prompt"]
        return prompt.partition(END_OF_TURN)[0]

    async def load_prefix(self, prefix: str) -> None:
        path = self.directory / f"{self.namespace}-{hashlib.sha256(prefix.encode()).hexdigest()[:16]}.bin"
        nearest_path = self._find_nearest_entry(prefix)
        is_restored = nearest_path is not None and await self._restore_entry(nearest_path)
        if not (is_restored and nearest_path == path) and shutil.disk_usage(self.directory).free > MIN_FREE_BYTES:
            await self._save_entry(prefix, path)
            self._evict_entries()

    def _find_nearest_entry(self, prefix: str) -> Path | None:
        """A framework's stock prompt starts the same way whatever the instructions and tools are."""
        scores = {}
        for path in self.directory.glob(f"{self.namespace}-*.txt"):
            text = path.read_bytes().partition(b"\n")[2]
            scores[path.with_suffix(".bin")] = len(commonprefix([text, prefix.encode()])), -len(text)  # noqa: RUF071
        nearest_path = max(scores, key=scores.__getitem__, default=None)
        return nearest_path if nearest_path and scores[nearest_path][0] >= MIN_PREFIX_LENGTH else None

    async def _restore_entry(self, path: Path) -> bool:
        checksum = path.with_suffix(".txt").read_bytes().partition(b"\n")[0]
        if not path.exists() or await asyncio.to_thread(_compute_checksum, path) != checksum:
            _delete_entry(path)  # llama.cpp aborts on a corrupt file
            return False
        # An unrelated prompt makes the server move the current conversation to its cache in memory.
        await self._post("/completion", {"prompt": ".", "n_predict": 0})
        await self._post("/slots/0?action=restore", {"filename": path.name})
        path.touch()
        return True

    async def _save_entry(self, prefix: str, path: Path) -> None:
        token_count = (await self._post("/completion", {"prompt": prefix, "n_predict": 0}))["tokens_evaluated"]
        temporary_path = self.directory / f"{secrets.token_hex(8)}.bin"
        try:
            saved_count = (await self._post("/slots/0?action=save", {"filename": temporary_path.name}))["n_saved"]
            if saved_count == token_count:  # otherwise another request ran in between
                checksum = await asyncio.to_thread(_compute_checksum, temporary_path)
                temporary_path.replace(path)
                path.with_suffix(".txt").write_bytes(checksum + b"\n" + prefix.encode())
        finally:
            temporary_path.unlink(missing_ok=True)

    def _evict_entries(self) -> None:
        total_bytes = 0
        for path in sorted(self.directory.glob("*.bin"), key=lambda path: path.stat().st_mtime_ns, reverse=True):
            total_bytes += path.stat().st_size
            if total_bytes > MAX_CACHE_BYTES:
                _delete_entry(path)

    async def _post(self, path: str, body: Json) -> Json:
        reply: Json = (await self.client.post(path, json=body)).raise_for_status().json()
        return reply


def _compute_checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()


def _delete_entry(path: Path) -> None:
    path.with_suffix(".txt").unlink(missing_ok=True)
    path.unlink(missing_ok=True)
