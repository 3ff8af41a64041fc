"""The model server's process: llama.cpp on loopback, with token authentication and an idle timeout."""

import json
import os
import secrets
import sys
import time
from pathlib import Path

import httpx
import xllamacpp
from filelock import FileLock

from ..._internal.files import write_atomically
from .model import EMBEDDED_MODEL
from .server import ServerFiles


def create_server_options(weights_path: Path, token: str, idle_timeout: int) -> xllamacpp.CommonParams:
    options = xllamacpp.CommonParams()
    options.model.path = str(weights_path)
    options.model_alias = {weights_path.stem}  # otherwise the `model` field of a reply exposes the path
    options.hostnames = ["127.0.0.1"]
    options.api_keys = [token]
    options.ui = False
    options.endpoint_slots = False
    options.sleep_idle_seconds = idle_timeout
    options.n_ctx = EMBEDDED_MODEL.max_context_tokens
    options.cache_ram_mib = 512  # caches one framework's stock prompt while another framework runs
    options.sampling.temp = 0.0
    if weights_path.name != EMBEDDED_MODEL.weights_file_name:  # other GGUF files contain their own template
        return options
    options.n_predict = EMBEDDED_MODEL.max_reply_tokens
    options.chat_template = EMBEDDED_MODEL.chat_template.read_text(encoding="utf-8")
    options.lora_adapters = [xllamacpp.CommonAdapterLoraInfo(str(EMBEDDED_MODEL.adapter), 1.0)]
    # CPU optimizations, which benchmarks/live_speed.py measures.
    options.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE  # with mmap, 4-bit weights are in memory twice
    options.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    options.cache_type_k = xllamacpp.ggml_type.GGML_TYPE_Q8_0
    # Replies mostly copy their context, so use n-gram speculative decoding.
    options.speculative.types = [xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
    options.speculative.ngram_simple.size_n = 3
    options.speculative.ngram_simple.size_m = 3  # on a CPU, a longer draft costs more to verify than it saves
    return options


def run_server(weights_path: Path, files: ServerFiles, idle_timeout: int) -> None:
    with FileLock(files.process_lock, timeout=5):
        token = secrets.token_urlsafe()
        options = create_server_options(weights_path, token, idle_timeout)
        options.slot_save_path = f"{files.prompt_cache}{os.sep}"
        server = xllamacpp.Server(options)
        with write_atomically(files.address) as path:
            path.touch(mode=0o600)
            path.write_text(json.dumps({"url": server.listening_address, "token": token, "pid": os.getpid()}))
        with httpx.Client(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=None) as client:
            while files.address.exists() and not client.get(f"{server.listening_address}/props").json()["is_sleeping"]:
                time.sleep(2)
        files.address.unlink(missing_ok=True)
        os._exit(0)  # while the lock is still held, so that a new server never overlaps this one


if __name__ == "__main__":
    run_server(Path(sys.argv[1]), ServerFiles(Path(sys.argv[2])), int(sys.argv[3]))
