"""A model folder stores each large weight once: torch reads it back from the ONNX graph that holds it."""

from __future__ import annotations

from collections.abc import Iterable

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

LARGE = 10_000
_PREFIX, _TRANSPOSED, _GATES = "torch:", ":transposed", ":gates"
_DIRECTIONS = ("", "_reverse")
_TO_ONNX_GATES, _TO_TORCH_GATES = [0, 3, 1, 2], [0, 2, 3, 1]
"""torch orders an LSTM's gates input, forget, cell, output; ONNX input, output, forget, cell."""


def with_weights_named(graph: bytes, network: nn.Module) -> bytes:
    """The exporter numbers the matrices that it transposes. Give them their torch names, found by content."""
    known, state = {}, network.state_dict()
    for name, tensor in state.items():
        if tensor.dim() == 2 and tensor.numel() >= LARGE:
            known[tensor.numpy().T.tobytes()] = f"{_PREFIX}{name}{_TRANSPOSED}"
            known[tensor.numpy().tobytes()] = f"{_PREFIX}{name}"
            if name.endswith(("weight_ih_l0", "weight_hh_l0")):
                sides = [
                    _reordered(state[name + d], _TO_ONNX_GATES) for d in _DIRECTIONS if name + d in state
                ]
                known[torch.stack(sides).numpy().tobytes()] = f"{_PREFIX}{name}{_GATES}"
    model, renamed = onnx.load_from_string(graph), {}
    for weight in model.graph.initializer:
        if len(weight.dims) >= 2 and weight.raw_data in known:
            renamed[weight.name] = known.pop(weight.raw_data)
            weight.name = renamed[weight.name]
    for node in model.graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
    return bytes(model.SerializeToString())


def weights_in(graphs: Iterable[bytes]) -> dict[str, Tensor]:
    """By their torch names. A quantised weight comes back as the graph uses it, rounding included."""
    stored = {
        weight.name.removeprefix(_PREFIX): torch.tensor(numpy_helper.to_array(weight))
        for graph in graphs
        for weight in onnx.load_from_string(graph).graph.initializer
        if weight.name.startswith(_PREFIX)
    }
    weights = {}
    for name, tensor in stored.items():
        plain = name.removesuffix("_quantized")
        if plain != name:
            zero, scale = (stored[f"{plain}_{part}"].unsqueeze(-2) for part in ("zero_point", "scale"))
            tensor = (tensor.float() - zero) * scale
        if plain.endswith(_GATES):
            sides = tensor if plain == name else tensor.mT  # quantising transposes them
            for direction, side in zip(_DIRECTIONS, sides, strict=False):
                weights[plain.removesuffix(_GATES) + direction] = _reordered(side, _TO_TORCH_GATES)
        elif tensor.dim() == 2 and not name.endswith(("_zero_point", "_scale")):
            weights[plain.removesuffix(_TRANSPOSED)] = tensor.T if plain.endswith(_TRANSPOSED) else tensor
    return weights


def _reordered(gates: Tensor, order: list[int]) -> Tensor:
    return torch.unflatten(gates, 0, (4, -1))[order].flatten(0, 1)
