"""Converts the base model's safetensors weights to one quantized GGUF file. Requires numpy, not torch."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (registers the weights' bfloat16 dtype with numpy)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from ..._internal.files import write_atomically
from .model import EMBEDDED_MODEL


def get_storage_type(name: str) -> gguf.GGMLQuantizationType:
    """Feed-forward layers, 75% of the weights, tolerate 4 bits. With 4-bit attention, the model miscopies names."""
    if "norm" in name:
        return gguf.GGMLQuantizationType.F32
    return gguf.GGMLQuantizationType.Q4_0 if ".mlp." in name else gguf.GGMLQuantizationType.Q8_0


def get_gguf_name(name: str, config: dict[str, Any]) -> str:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[EMBEDDED_MODEL.architecture.upper()], config["num_hidden_layers"])
    return str(names.get_name(name, try_suffixes=(".weight",)))


def permute_rotary_rows(name: str, weights: NDArray[np.float32], config: dict[str, Any]) -> NDArray[np.float32]:
    """llama.cpp rotates adjacent rows of a query or key head; the published weights pair its two halves."""
    if not name.endswith(("q_proj.weight", "k_proj.weight")):
        return weights
    return weights.reshape(config["num_attention_heads"], 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def convert_weights(
    source_directory: Path,
    output_path: Path,
    on_progress: Callable[[int, int], None],
    select_dtype: Callable[[str], gguf.GGMLQuantizationType] = get_storage_type,
) -> None:
    config = json.loads((source_directory / "config.json").read_bytes())
    with create_gguf(output_path) as writer, safe_open(source_directory / "model.safetensors", "numpy") as tensors:
        _add_architecture_metadata(writer, config)
        _add_tokenizer_metadata(writer, json.loads((source_directory / "tokenizer.json").read_bytes()), config)
        names = tensors.keys()
        for tensor_count, name in enumerate(names, start=1):
            weights = permute_rotary_rows(name, tensors.get_tensor(name).astype(np.float32), config)
            dtype = select_dtype(name)
            writer.add_tensor(get_gguf_name(name, config), gguf.quantize(weights, dtype), raw_dtype=dtype)
            on_progress(tensor_count, len(names))


@contextmanager
def create_gguf(path: Path) -> Iterator[gguf.GGUFWriter]:
    with (
        write_atomically(path) as temporary_path,
        closing(gguf.GGUFWriter(temporary_path, EMBEDDED_MODEL.architecture)) as writer,
    ):
        yield writer
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()


def _add_architecture_metadata(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer_metadata(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], config: dict[str, Any]) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    control_tokens = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model(EMBEDDED_MODEL.tokenizer)
    writer.add_tokenizer_pre(EMBEDDED_MODEL.pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control_tokens else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
