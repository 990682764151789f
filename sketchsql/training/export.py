"""From a torch network to ONNX graphs."""

from __future__ import annotations

import io
import logging
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import onnx
import onnxruntime
import torch
from torch import Tensor, nn

from sketchsql.heads.grammars import GRAMMARS
from sketchsql.heads.scene import Scene
from sketchsql.heads.steps import NO_CHOICE, StepArrays, StepWriter
from sketchsql.inference.model import SLOW_FUSIONS
from sketchsql.networks.grammar_head import GrammarHead
from sketchsql.networks.network import Network
from sketchsql.training.weights import with_weights_named

Tensors = dict[str, Tensor]


class _ByName(nn.Module):
    """The exporter passes tensors by position, and our networks take them by name."""

    def __init__(self, network: Network, function: Callable[[Tensors], Tensors], names: list[str]) -> None:
        super().__init__()
        self.network, self.function, self.names = network, function, names

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.function(dict(zip(self.names, tensors, strict=True))).values())


@torch.no_grad()
def export_graphs(network: Network, sample: Scene) -> dict[str, bytes]:
    """The encoder, and one step of each head. Empty if the network has a head that runs only in torch."""
    heads = {name: head for name, head in network.heads.items() if isinstance(head, GrammarHead)}
    if len(heads) < len(network.heads) or not set(heads) <= set(GRAMMARS):
        return {}
    network.eval()

    def encode(inputs: Tensors) -> Tensors:
        encoded = network.encoder(inputs)
        memory = {
            f"{name}_{key}": value
            for name, head in heads.items()
            for key, value in head.prepare(encoded).items()
        }
        return memory | {"answerable": network.answerable(encoded)}

    inputs = network.inputs([sample])
    graphs, memory = {"encoder": _graph(network, encode, inputs)}, encode(inputs)
    for name, head in heads.items():
        graphs[name] = _step_graph(network, head, f"{name}_", memory, sample)
    return graphs


def _step_graph(network: Network, head: GrammarHead, prefix: str, memory: Tensors, sample: Scene) -> bytes:
    def step(inputs: Tensors) -> Tensors:
        own = {key.removeprefix(prefix): value for key, value in inputs.items()}
        scores, state = head.step(own, *(inputs[name] for name in (*StepArrays._fields, "state")))
        return {"scores": scores, "next_state": state}

    first = (next(head.grammar.build(sample)), NO_CHOICE)
    arrays = StepWriter(head.grammar, [sample]).write([[first, first]])
    inputs = {name: value for name, value in memory.items() if name.startswith(prefix)}
    inputs |= {name: torch.from_numpy(array) for name, array in arrays._asdict().items()}
    return _graph(network, step, inputs | {"state": torch.zeros(2, head.state_size)})


def _graph(network: Network, function: Callable[[Tensors], Tensors], inputs: Tensors) -> bytes:
    outputs = function(inputs)
    # Every graph serves one question, and a state has one size. The other axes vary.
    axes = {
        name: {axis: f"{name}_{axis}" for axis in ([0] if "state" in name else range(1, value.dim()))}
        for name, value in (inputs | outputs).items()
    }
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _ByName(network, function, list(inputs)).eval(),
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    graph = with_weights_named(buffer.getvalue(), network)
    return _fused(_quantized(graph)) if network.settings.quantize else graph


def _fused(graph: bytes) -> bytes:
    """ONNX Runtime's fusions that suit any CPU, made once here instead of at every start."""
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(Path(folder, "fused.onnx"))
        options.log_severity_level = 3
        onnxruntime.InferenceSession(
            graph, options, ["CPUExecutionProvider"], disabled_optimizers=SLOW_FUSIONS
        )
        model = onnx.load(options.optimized_model_filepath)
    # It lists every operator set that it knows, and an older runtime would refuse the newest.
    domains = {node.domain for node in model.graph.node}
    used = [opset for opset in model.opset_import if opset.domain in domains]
    del model.opset_import[:]
    model.opset_import.extend(used)
    return bytes(model.SerializeToString())


def _quantized(graph: bytes) -> bytes:
    from onnxruntime.quantization import quantize_dynamic

    logging.disable(logging.WARNING)  # it advises a preprocessing step that gains nothing here
    try:
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
            source.write_bytes(graph)
            # Without reduce_range, CPUs that lack VNNI saturate and give other answers.
            quantize_dynamic(source, target, ["MatMul", "LSTM"], per_channel=True, reduce_range=True)
            return target.read_bytes()
    finally:
        logging.disable(logging.NOTSET)
