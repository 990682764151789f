"""What a model makes of a question."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from sketchsql.context import Context
from sketchsql.linking.links import Candidate, Linking
from sketchsql.query import tree as q


@dataclass(frozen=True)
class ScoredQuery:
    query: q.Query
    log_probability: float
    literals: tuple[Candidate, ...] = ()
    """The candidates that the head pointed at."""
    heads: tuple[str, ...] = ()
    """The heads that proposed it."""


@dataclass(frozen=True)
class Parse:
    queries: tuple[ScoredQuery, ...]
    """At least one; the best first. No two differ only in order."""
    answerable: float
    """The model's probability that Query and the database can answer the question at all."""


class Parser(Protocol):
    """A model, ready to ask. Safe to share between threads."""

    @property
    def use_labels(self) -> bool:
        """Whether it expects a Context that reads Spider's readable names."""

    def parse(self, linking: Linking, context: Context) -> Parse: ...
