"""The optimisers and their schedule."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from sketchsql.inference.settings import Settings

SMALLEST_MATRIX_SIDE = 64


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised by Newton-Schulz steps (Jordan et al. 2024), scaled to Adam's step size.

    torch's own works in bfloat16, which is many times slower on a CPU without it.
    """

    MOMENTUM = 0.9
    COEFFICIENTS = (3.4445, -4.7750, 2.0315)
    STEPS = 3
    BLOCK_ROWS = 128
    """Matrices are orthogonalised in blocks of this many rows, which halves the cost."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                if matrix.grad is None:
                    continue
                state = self.state[matrix]
                if not state:
                    state["momentum"] = torch.zeros_like(matrix)
                momentum = state["momentum"].lerp_(matrix.grad, 1 - self.MOMENTUM)
                rows = self.BLOCK_ROWS if len(matrix) % self.BLOCK_ROWS == 0 else len(matrix)
                blocks = matrix.grad.lerp(momentum, self.MOMENTUM).view(-1, rows, matrix.shape[1])
                size = group["lr"] * 0.2 * max(blocks.shape[1:]) ** 0.5
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.add_(self._orthogonalised(blocks).reshape_as(matrix), alpha=-size)

    def _orthogonalised(self, blocks: Tensor) -> Tensor:
        if blocks.shape[1] > blocks.shape[2]:
            return self._orthogonalised(blocks.mT).mT
        linear, cubic, quintic = self.COEFFICIENTS
        gram = blocks @ blocks.mT
        # The Gram matrix's norm bounds the largest singular value more tightly than the block's own does.
        scale = torch.linalg.matrix_norm(gram, keepdim=True).clamp(min=1e-20)
        gram, blocks = gram / scale, blocks / scale.sqrt()
        for step in range(self.STEPS):
            if step:
                gram = blocks @ blocks.mT
            blocks = blocks.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), blocks, beta=linear)
        return blocks


def optimizers(network: nn.Module, settings: Settings) -> list[torch.optim.Optimizer]:
    trained = {name: p for name, p in network.named_parameters() if p.requires_grad}
    pretrained = [trained.pop(name) for name in list(trained) if ".pretrained." in name]
    matrices = [
        trained.pop(name)
        for name, p in list(trained.items())
        if p.dim() == 2
        and min(p.shape) >= SMALLEST_MATRIX_SIDE
        and "embedding" not in name
        and "symbol" not in name
    ]
    rate, decay = settings.learning_rate, settings.weight_decay
    groups = [
        {"params": list(trained.values()), "lr": rate, "weight_decay": 0.0},
        {"params": pretrained, "lr": settings.encoder_learning_rate, "weight_decay": 0.01},
    ]
    if settings.optimizer == "muon" and matrices:
        return [torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True), Muon(matrices, rate, decay)]
    return [torch.optim.AdamW([*groups, {"params": matrices, "lr": rate, "weight_decay": decay}], fused=True)]


def rate_factor(settings: Settings, step: int, progress: float) -> float:
    """Warm-up, a plateau, then a straight line to zero. `progress` runs from 0 to 1."""
    warm = min(1.0, (step + 1) / max(1, settings.warmup_steps))
    return warm * min(1.0, (1 - progress) / settings.decay_share) if settings.decay_share else warm
