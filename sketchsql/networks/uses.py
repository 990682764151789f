"""Which tables and columns each clause uses, judged for all at once and apart from the heads."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from sketchsql.heads.scene import Scene
from sketchsql.inference.features import padded
from sketchsql.inference.uses import Use, uses
from sketchsql.networks.encoder import Encoded
from sketchsql.query import tree as q

LOSS_WEIGHT = 0.4


class Uses(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, len(Use)))

    def forward(self, encoded: Encoded) -> Tensor:
        """Log odds, [batch, item, Use]."""
        logits: Tensor = self.score(encoded.items)
        return logits - 3  # most items go unused

    def loss(self, encoded: Encoded, scenes: Sequence[Scene], queries: Sequence[q.Query]) -> Tensor:
        gold = padded([{"uses": uses(query, scene)} for query, scene in zip(queries, scenes, strict=True)])
        logits, mask = self(encoded).float(), encoded.item_mask
        wanted = torch.from_numpy(gold["uses"]).to(logits)
        return LOSS_WEIGHT * nn.functional.binary_cross_entropy_with_logits(
            logits[mask], wanted[mask], reduction="sum"
        )
