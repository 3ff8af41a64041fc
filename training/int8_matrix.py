"""A frozen weight matrix that multiplies in 8-bit integers: twice as fast on a CPU as in floats."""

from functools import cached_property, reduce
from typing import Any

import torch
from torch import Tensor

# A Hadamard rotation of each block of 64 values spreads outliers, which would otherwise dominate the 8-bit range.
# Both factors are rotated and the rotation is orthogonal, so the product is unchanged.
_HADAMARD = reduce(torch.kron, [torch.tensor([[1.0, 1.0], [1.0, -1.0]])] * 6) / 8
_MAX_WEIGHT = 63  # with larger weights, AVX2's 16-bit sums overflow


class Int8Matrix:
    def __init__(self, weights: Tensor) -> None:
        self.weights = weights
        self.forward = _QuantizedMatrix(weights)

    @cached_property
    def backward(self) -> _QuantizedMatrix:
        return _QuantizedMatrix(self.weights.T)

    def __call__(self, x: Tensor) -> Tensor:
        """The same as `x @ weights.T`, up to rounding."""
        product: Tensor = _Int8Matmul.apply(x, self)
        return product


class _Int8Matmul(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, matrix: Int8Matrix) -> Tensor:
        context.matrix = matrix
        return matrix.forward.multiply(x)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.matrix.backward.multiply(gradient), None


class _QuantizedMatrix:
    def __init__(self, weights: Tensor) -> None:
        integers, scales = _rotate_and_quantize(weights.float(), _MAX_WEIGHT)
        self.packed = torch.ops.onednn.qlinear_prepack(integers.to(torch.int8), None)
        self.scales, self.zero_points = scales.flatten(), torch.zeros(len(scales), dtype=torch.long)

    def multiply(self, x: Tensor) -> Tensor:
        integers, scales = _rotate_and_quantize(x, 127)
        inputs = integers.add_(128).to(torch.uint8), 1.0, 128  # values, scale and zero point
        outputs: tuple[Any, ...] = 1.0, 0, torch.float32, "none", [], ""  # plain floats, with no activation function
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            *inputs, self.packed, self.scales, self.zero_points, None, *outputs
        )
        return product.mul_(scales)


def _rotate_and_quantize(rows: Tensor, max_value: int) -> tuple[Tensor, Tensor]:
    """Integers of magnitude at most `max_value`, and the scale of each row."""
    rotated = (rows.reshape(-1, len(_HADAMARD)) @ _HADAMARD).view(rows.shape)
    scales = torch.maximum(rotated.amax(1, keepdim=True), -rotated.amin(1, keepdim=True)).clamp_(min=1e-20) / max_value
    return rotated.div_(scales).round_(), scales
