"""A network's way into a model folder, and back into torch."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch

from sketchsql.data.errors import InputError
from sketchsql.inference.folder import ModelFolder, save_model
from sketchsql.inference.lexicon import WordVectors
from sketchsql.inference.settings import Settings
from sketchsql.networks.network import HEADS, HeadTypes, Network


def save_network(
    path: Path, network: Network, graphs: Mapping[str, bytes], record: Mapping[str, Any]
) -> None:
    weights = {name: tensor.half().cpu() for name, tensor in network.state_dict().items()}
    files = {f"{name}.onnx": graph for name, graph in graphs.items()}
    files["weights.safetensors"] = safetensors.torch.save(weights)
    if architecture := network.encoder.reader.architecture():
        files["architecture.json"] = architecture
    files["lexicon.json" if architecture else "lexicon.safetensors"] = network.featurizer.lexicon.to_bytes()
    save_model(path, network.settings, files, record)


def load_network(
    model: str | Path, settings: Settings | None = None, head_types: HeadTypes = HEADS
) -> Network:
    """The model in torch. `settings` may add or drop heads; a new head starts untrained."""
    folder = ModelFolder(model)
    settings, lexicon = settings or folder.settings, folder.lexicon()
    if settings.encoder != folder.settings.encoder:
        raise InputError(f"These settings name another encoder than that of the model {model}.")
    if isinstance(lexicon, WordVectors):
        network = Network.on_vectors(settings, lexicon, head_types)
    else:
        from sketchsql.networks.pretrained import PretrainedReader

        reader = PretrainedReader.untrained(settings, folder.read("architecture"))
        network = Network(settings, lexicon, reader, head_types)
    stored, own = safetensors.torch.load(folder.read("weights")), network.state_dict()
    new_heads = tuple(f"head_modules.{name}." for name in network.heads if name not in folder.settings.heads)
    for name, tensor in own.items():
        if not name.startswith(new_heads) and (name not in stored or stored[name].shape != tensor.shape):
            raise InputError(f"These settings do not fit the network of the model {model}: {name} differs.")
    network.load_state_dict(stored, strict=False)
    return network.eval()
