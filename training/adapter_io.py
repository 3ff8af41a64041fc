"""Writes the adapter as a GGUF file, which llama.cpp applies to the base model as it runs, and reads it back."""

from pathlib import Path

import gguf
import numpy as np
import torch

from course_utils.llm.embedded.convert import create_gguf, get_gguf_name, permute_rotary_rows

from .network import RANK, SCALE, Network


def export_adapter(network: Network, output_path: Path) -> None:
    with create_gguf(output_path) as writer:
        writer.add_type(gguf.GGUFType.ADAPTER)
        writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
        writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, SCALE * RANK)
        for name, lora_layer in network.adapter.items():
            up = permute_rotary_rows(name, lora_layer.up.detach().numpy(), network.config)
            writer.add_tensor(
                f"{get_gguf_name(name, network.config)}.lora_a", lora_layer.down.detach().numpy().astype(np.float16)
            )
            writer.add_tensor(f"{get_gguf_name(name, network.config)}.lora_b", up.astype(np.float16))


def load_adapter(network: Network, adapter_path: Path) -> None:
    tensors = {tensor.name: tensor.data.astype(np.float32) for tensor in gguf.GGUFReader(adapter_path).tensors}
    for name, lora_layer in network.adapter.items():
        down, up = (tensors[f"{get_gguf_name(name, network.config)}.lora_{part}"] for part in "ab")
        row_indices = np.arange(len(up), dtype=np.float32).reshape(-1, 1)
        exported_order = permute_rotary_rows(name, row_indices, network.config)[:, 0]
        lora_layer.load_state_dict({"down": torch.tensor(down), "up": torch.tensor(up[exported_order.argsort()])})
