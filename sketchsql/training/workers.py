"""Where training runs: a CPU or a GPU, alone or as one of torchrun's processes."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar, cast

import torch
from torch import distributed, nn

from sketchsql.data.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Worker:
    device: torch.device
    rank: int = 0
    count: int = 1

    @property
    def leads(self) -> bool:
        """One process scores, saves and reports."""
        return self.rank == 0

    def autocast(self) -> torch.autocast:
        """bfloat16, only where the hardware has it: emulated, it is many times slower than float32."""
        if self.device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            native = torch.cpu._is_avx512_bf16_supported()
        return torch.autocast(self.device.type, torch.bfloat16, enabled=native)

    def synchronised(self, network: nn.Module) -> nn.Module:
        if self.count == 1:
            return network
        return nn.parallel.DistributedDataParallel(network, find_unused_parameters=True)

    def from_leader(self, value: T) -> T:
        box: list[Any] = [value]
        if self.count > 1:
            distributed.broadcast_object_list(box)
        return cast(T, box[0])


@contextmanager
def worker(device: str = "auto") -> Iterator[Worker]:
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda: this torch finds no CUDA device.")
    place = torch.device("cpu")
    if device != "cpu" and torch.cuda.is_available():
        place = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(place)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Worker(place)
        return
    distributed.init_process_group("nccl" if place.type == "cuda" else "gloo", timeout=timedelta(hours=2))
    try:
        yield Worker(place, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
