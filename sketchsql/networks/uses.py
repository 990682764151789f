"""A second task for the encoder, in training only: which tables and columns each clause uses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import IntEnum

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sketchsql.heads.scene import Item, Scene
from sketchsql.inference.features import padded
from sketchsql.networks.encoder import Encoded
from sketchsql.query import tree as q
from sketchsql.query.walk import named_tables, walk, walk_block

LOSS_WEIGHT = 0.4


class Use(IntEnum):
    ANY = 0
    SHOWN = 1
    TESTED = 2
    GROUPED = 3
    SORTED = 4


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


def uses(query: q.Query, scene: Scene) -> NDArray[np.bool_]:
    """[item, Use]. A table has the uses of its columns too."""
    found = np.zeros((len(scene.items), len(Use)), dtype=np.bool_)
    for item, use in _uses(query):
        for position in scene.offered((item, q.Rows(item.table))):
            found[position, [Use.ANY, use]] = True
    return found


def _uses(query: q.Query) -> Iterator[tuple[Item, Use]]:
    for node in walk(query):
        clauses: dict[Use, tuple[q.Node | None, ...]] = {}
        if isinstance(node, q.Related):
            clauses = {Use.TESTED: (q.Rows(node.table), node.where)}
        elif isinstance(node, q.Select):
            yield from ((q.Rows(table), Use.ANY) for table in named_tables(node))
            clauses = {
                Use.SHOWN: node.items,
                Use.TESTED: (node.where, node.having),
                Use.GROUPED: node.group_by,
                Use.SORTED: node.order_by,
            }
        for use, parts in clauses.items():
            for part in filter(None, parts):
                yield from ((item, use) for item in walk_block(part) if isinstance(item, q.Column | q.Rows))
