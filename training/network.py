"""SmolLM2 with a LoRA adapter, in plain torch. It is implemented here to support a token tree's attention mask."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gguf
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from course_utils.llm.embedded.convert import get_storage_type

from .int8_matrix import Int8Matrix

RANK = 16
SCALE = 2.0
FIRST_ADAPTED_LAYER = 8  # no gradient has to flow through the layers below, which saves a seventh of the time
ADAPTED_MODULES = ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj", "self_attn.o_proj", "mlp.down_proj")

KVCache = list[tuple[Tensor, Tensor]]  # per layer, each shaped (heads, tokens, head size)


class LoraLayer(nn.Module):
    def __init__(self, output_size: int, input_size: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.empty(RANK, input_size).uniform_(-(input_size**-0.5), input_size**-0.5))
        self.up = nn.Parameter(torch.zeros(output_size, RANK))


class Network:
    def __init__(self, source_directory: Path) -> None:
        self.config = json.loads((source_directory / "config.json").read_bytes())
        self.weights = {
            name: _quantize_as_served(name, tensor)
            for name, tensor in load_file(source_directory / "model.safetensors").items()
        }
        self.matrices = {name: Int8Matrix(tensor) for name, tensor in self.weights.items() if tensor.dim() == 2}
        layers = range(FIRST_ADAPTED_LAYER, self.config["num_hidden_layers"])
        names = [f"model.layers.{layer}.{part}.weight" for layer in layers for part in ADAPTED_MODULES]
        self.adapter = {name: LoraLayer(*self.weights[name].shape) for name in names}
        self.trainable = nn.ModuleList(self.adapter.values())

    def forward(
        self, tokens: Tensor, positions: Tensor, attention_mask: Tensor, kv_cache: KVCache
    ) -> tuple[Tensor, KVCache]:
        """The last hidden state of each new token, and the keys and values of all tokens so far."""
        head_count = self.config["num_attention_heads"]
        half_head_size = self.config["hidden_size"] // head_count // 2
        angles = positions[:, None] * self.config["rope_theta"] ** (-torch.arange(half_head_size) / half_head_size)
        cos, sin = angles.cos(), angles.sin()
        mask = torch.zeros(attention_mask.shape).masked_fill(~attention_mask, -torch.inf)

        def apply_rope(x: Tensor) -> Tensor:
            first, second = x.chunk(2, dim=-1)
            return torch.cat([first * cos - second * sin, second * cos + first * sin], dim=-1)

        hidden = self.weights["model.embed_tokens.weight"][tokens].float()
        new_kv_cache = []
        for layer in range(self.config["num_hidden_layers"]):
            prefix = f"model.layers.{layer}."
            x = self._apply_norm(hidden, prefix + "input_layernorm")
            q, k, v = (
                self._apply_linear(x, f"{prefix}self_attn.{letter}_proj").view(len(x), head_count, -1).transpose(0, 1)
                for letter in "qkv"
            )
            q, k = apply_rope(q), apply_rope(k)
            if kv_cache:
                k, v = torch.cat([kv_cache[layer][0], k], dim=1), torch.cat([kv_cache[layer][1], v], dim=1)
            new_kv_cache.append((k, v))
            attended = functional.scaled_dot_product_attention(q[None], k[None], v[None], mask)[0]
            hidden = hidden + self._apply_linear(attended.transpose(0, 1).flatten(1), prefix + "self_attn.o_proj")
            x = self._apply_norm(hidden, prefix + "post_attention_layernorm")
            gate = functional.silu(self._apply_linear(x, prefix + "mlp.gate_proj"))
            gated = gate * self._apply_linear(x, prefix + "mlp.up_proj")
            hidden = hidden + self._apply_linear(gated, prefix + "mlp.down_proj")
        return hidden, new_kv_cache

    @contextmanager
    def disable_adapter(self) -> Iterator[None]:
        adapter, self.adapter = self.adapter, {}
        try:
            yield
        finally:
            self.adapter = adapter

    def compute_logits(self, hidden: Tensor) -> Tensor:
        return self._apply_linear(self._apply_norm(hidden, "model.norm"), "model.embed_tokens")

    def _apply_norm(self, x: Tensor, name: str) -> Tensor:
        gains = self.weights[f"{name}.weight"].float()
        return functional.rms_norm(x, x.shape[-1:], gains, self.config["rms_norm_eps"])

    def _apply_linear(self, x: Tensor, name: str) -> Tensor:
        y = self.matrices[f"{name}.weight"](x)
        if lora_layer := self.adapter.get(f"{name}.weight"):
            return torch.addmm(y, x @ lora_layer.down.T, lora_layer.up.T, alpha=SCALE)
        return y


def _quantize_as_served(name: str, weights: Tensor) -> Tensor:
    """Quantize the 4-bit tensors as the conversion does, so that the adapter compensates for the error."""
    dtype = get_storage_type(name)
    if dtype != gguf.GGMLQuantizationType.Q4_0:
        return weights.clone()
    return torch.from_numpy(gguf.dequantize(gguf.quantize(weights.float().numpy(), dtype), dtype)).bfloat16()
