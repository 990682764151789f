"""The interface of a head: encoded question and schema in; a loss, or scored queries, out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from torch import Tensor, nn

from sketchsql.heads.scene import Scene
from sketchsql.heads.search import Found
from sketchsql.networks.encoder import Encoded
from sketchsql.query import tree as q


class Head(nn.Module, ABC):
    @abstractmethod
    def check(self, query: q.Query, scene: Scene) -> None:
        """Raise HeadCannotSay if this head cannot say the query. Training skips and counts it."""

    @abstractmethod
    def loss(self, encoded: Encoded, scenes: Sequence[Scene], queries: Sequence[q.Query]) -> Tensor:
        """The loss summed over a batch of gold queries."""

    @abstractmethod
    def decode(self, encoded: Encoded, scene: Scene) -> list[Found]:
        """At least one query for a batch of one."""
