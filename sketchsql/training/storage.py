"""Building a network, and its way into a model folder and back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import safetensors.torch

from sketchsql.data.errors import InputError
from sketchsql.inference.folder import ModelFolder, save_model
from sketchsql.inference.lexicon import VectorsAndPieces, WordVectors
from sketchsql.inference.settings import Settings
from sketchsql.networks.network import HEADS, HeadTypes, Network
from sketchsql.training.weights import weights_in

_ADDED_ENCODER = ("encoder.reader.contextual.", "encoder.reader.to_tokens.")


def new_network(
    settings: Settings,
    vectors: Callable[[], WordVectors],
    head_types: HeadTypes = HEADS,
    stored: ModelFolder | None = None,
) -> Network:
    """Vectors are read only if the settings need them. An encoder is downloaded unless `stored` has it."""
    if not settings.encoder:
        return Network.on_vectors(settings, vectors(), head_types)
    from sketchsql.networks.pretrained import CombinedReader, PretrainedReader

    has_encoder = stored is not None and bool(stored.settings.encoder)
    if stored and has_encoder:
        reader, pieces = PretrainedReader.untrained(settings, stored.read("architecture")), stored.pieces()
    else:
        reader, pieces = PretrainedReader.fetch(settings)
    if not settings.keep_vectors:
        return Network(settings, pieces, reader, head_types)
    lexicon = VectorsAndPieces(vectors() if has_encoder else vectors().halved(), pieces)
    return Network(settings, lexicon, CombinedReader(settings, lexicon.vectors.size, reader), head_types)


def save_network(
    path: Path, network: Network, graphs: Mapping[str, bytes], record: Mapping[str, Any]
) -> None:
    in_graphs = weights_in(graphs.values())
    weights = {
        name: (tensor.half() if tensor.is_floating_point() else tensor).cpu()
        for name, tensor in network.state_dict().items()
        if name not in in_graphs
    }
    files = {f"{name}.onnx": graph for name, graph in graphs.items()} | network.featurizer.lexicon.files()
    files["weights.safetensors"] = safetensors.torch.save(weights)
    if architecture := network.encoder.reader.architecture():
        files["architecture.json"] = architecture
    if concepts := network.featurizer.concepts:
        files["concepts.json"] = concepts.to_bytes()
    save_model(path, network.settings, files, record)


def load_network(
    model: str | Path, settings: Settings | None = None, head_types: HeadTypes = HEADS
) -> Network:
    """The model in torch. `settings` may drop or add heads, or add an encoder to word vectors."""
    folder = ModelFolder(model)
    settings, before = settings or folder.settings, folder.settings
    added = [f"head_modules.{name}." for name in settings.heads if name not in before.heads]
    if not before.predict_uses:
        added.append("uses.")
    if settings.encoder != before.encoder:
        if before.encoder or not settings.keep_vectors:
            raise InputError(
                f"The model {model} has another encoder. --from can only add one to word vectors, "
                "with the setting keep_vectors."
            )
        added += _ADDED_ENCODER
    network = new_network(settings, folder.vectors, head_types, folder)
    graphs = (folder.read(part) for part, file in folder.parts.items() if file.endswith(".onnx"))
    stored = weights_in(graphs) | safetensors.torch.load(folder.read("weights"))
    for name, tensor in network.state_dict().items():
        if not name.startswith(tuple(added)) and (name not in stored or stored[name].shape != tensor.shape):
            raise InputError(f"These settings do not fit the network of the model {model}: {name} differs.")
    network.featurizer.concepts = folder.concepts()
    network.load_state_dict(stored, strict=False)
    return network.eval()
