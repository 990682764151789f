"""The state of a run between two steps, for `--resume`."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import nn

from sketchsql.data.errors import InputError
from sketchsql.data.files import write_atomically

CHECKPOINT = "checkpoint.safetensors"


@dataclass
class RunState:
    recipe: dict[str, Any]
    """The settings and data. A run resumes only with the same."""
    epoch: int = 0
    batch: int = 0
    step: int = 0
    seconds: float = 0.0
    examples_seen: int = 0
    best_epoch: int = 0
    scores: list[dict[str, float]] = field(default_factory=list)


def save_checkpoint(
    folder: Path, state: RunState, network: nn.Module, optimizers: Sequence[torch.optim.Optimizer]
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for which, optimizer in enumerate(optimizers):
        for index, moments in optimizer.state_dict()["state"].items():
            tensors |= {f"{which}/{index}/{name}": tensor for name, tensor in moments.items()}
    tensors = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    with write_atomically(folder / CHECKPOINT, binary=True) as file:
        file.write(safetensors.torch.save(tensors, {"state": json.dumps(asdict(state))}))


def load_checkpoint(
    folder: Path, recipe: dict[str, Any], network: nn.Module, optimizers: Sequence[torch.optim.Optimizer]
) -> RunState:
    path = folder / CHECKPOINT
    try:
        with safetensors.safe_open(path, "pt") as file:
            state = RunState(**json.loads(file.metadata()["state"]))
        tensors = safetensors.torch.load_file(path)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}). Delete it, and go on with --from {folder}.") from None
    if changed := [name for name, value in recipe.items() if state.recipe.get(name) != value]:
        raise InputError(
            f"{path} is from a run with other {', '.join(changed)}. Repeat that run's command with --resume."
        )
    saved = [optimizer.state_dict() for optimizer in optimizers]
    weights = {}
    for key, tensor in tensors.items():
        match key.split("/"):
            case ["network", name]:
                weights[name] = tensor
            case [which, index, name]:
                saved[int(which)]["state"].setdefault(int(index), {})[name] = tensor
    network.load_state_dict(weights)
    for optimizer, content in zip(optimizers, saved, strict=True):
        optimizer.load_state_dict(content)
    return state
