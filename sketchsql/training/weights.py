"""A model folder stores each large weight once: torch reads it back from the ONNX graph that holds it."""

from __future__ import annotations

from collections.abc import Iterable

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

LARGE = 10_000
_PREFIX, _TRANSPOSED = "torch:", ":transposed"


def with_weights_named(graph: bytes, network: nn.Module) -> bytes:
    """The exporter numbers the matrices that it transposes. Give them their torch names, found by content."""
    known = {}
    for name, tensor in network.state_dict().items():
        if tensor.dim() == 2 and tensor.numel() >= LARGE:
            known[tensor.numpy().T.tobytes()] = f"{_PREFIX}{name}{_TRANSPOSED}"
            known[tensor.numpy().tobytes()] = f"{_PREFIX}{name}"
    model, renamed = onnx.load_from_string(graph), {}
    for weight in model.graph.initializer:
        if len(weight.dims) == 2 and weight.raw_data in known:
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
            tensor = (tensor.float() - stored[f"{plain}_zero_point"]) * stored[f"{plain}_scale"]
        if tensor.dim() == 2:
            weights[plain.removesuffix(_TRANSPOSED)] = tensor.T if plain.endswith(_TRANSPOSED) else tensor
    return weights
