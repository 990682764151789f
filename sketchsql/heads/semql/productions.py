"""SemQL: the 46 published productions, and ours. Each nonterminal lists its simplest first.

C is a column's name or `*`, T a table and V a literal; the decoder points at these. A child
marked `+` is ours too: the published production ends before it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from sketchsql.heads.scene import Item
from sketchsql.query import tree as q


@dataclass(frozen=True, eq=False)
class Production:
    symbol: str
    word: str
    children: tuple[str, ...]
    published: bool

    @property
    def name(self) -> str:
        return " ".join((self.word, *self.children)).strip()


def published(symbol: str, words: str | Iterable[str], *bodies: str) -> Iterator[Production]:
    return _productions(symbol, words, bodies, is_published=True)


def ours(symbol: str, words: str | Iterable[str], *bodies: str) -> Iterator[Production]:
    return _productions(symbol, words, bodies, is_published=False)


def _productions(
    symbol: str, words: str | Iterable[str], bodies: Iterable[str], is_published: bool
) -> Iterator[Production]:
    for body in bodies:
        for word in words.split(" | ") if isinstance(words, str) else words:
            yield Production(symbol, str(word), tuple(body.replace("+", "").split()), is_published)


BUCKETS = {f"by {unit}": unit for unit in q.Unit}
PARTS = {f"{part} number": part for part in q.Part}
LIKES = {"like": q.Position.CONTAINS, "starts with": q.Position.STARTS, "ends with": q.Position.ENDS}

PRODUCTIONS = (
    # A query
    *published("Z", "", "R"),
    *published("Z", "intersect | union | except", "R R"),
    *ours("Z", "summary", "F R"),  # aggregates over the rows of R
    *ours("F", q.Function, "", "F"),
    # A block
    *published("R", "", "Select +Rest", "Select Order +Rest", "Select Superlative +Rest"),
    *published("R", "", "Select Filter +Rest", "Select Filter Order +Rest"),
    *published("R", "", "Select Filter Superlative +Rest"),
    *ours("R", "", "Z"),  # a set operation or a summary, where SemQL expects a block
    *published("Select", "", "N"),
    *ours("Select", "distinct", "N"),
    *published("N", "", "A", "A A", "A A A", "A A A A", "A A A A A"),
    *ours("N", "", "A A A A A N"),
    *published("Order", "asc | desc", "A"),
    *published("Superlative", "most | least", "A +V"),  # V is LIMIT's count
    # What else a block has, in this order
    *ours("Rest", "end", ""),
    *ours("Rest", "ungrouped", "Rest"),  # no GROUP BY, where one would be inferred
    *ours("Rest", "group", "A Rest"),
    *ours("Rest", "asc | desc", "A Rest"),  # a further sort key
    *ours("Rest", "limit", "V Rest"),  # with no order
    *ours("Rest", "per", "A Rest"),  # the superlative holds within each value of A
    *ours("Rest", "join", "T Rest"),  # a table that only filters
    # A condition. One with an aggregate is HAVING, any other WHERE.
    *published("Filter", q.Comparator, "A +V", "A R"),
    *published("Filter", "between", "A +V +V", "A R +V"),
    *published("Filter", "like | not like", "A +V"),
    *published("Filter", "in | not in", "A R"),
    *published("Filter", "and | or", "Filter Filter"),
    *ours("Filter", q.Comparator, "A A"),
    *ours("Filter", "not between", "A V V"),
    *ours("Filter", "starts with | not starts with | ends with | not ends with", "A V"),
    *ours("Filter", "missing | not missing", "A"),
    *ours("Filter", "related | not related", "T T", "T T Filter"),  # the first T has rows of the second
    *ours("Filter", "having", "Filter"),  # HAVING with no aggregate in sight, as on a named measure
    # An expression
    *published("A", "none | count | max | min | sum | avg", "C T"),
    *ours("A", ["median", *BUCKETS, *PARTS], "C T"),
    *ours("A", q.Function, "A"),
    *ours("A", "distinct | overall", "A"),  # these three modify the aggregate A
    *ours("A", "where", "A Filter"),
    *ours("A", [*q.Operation, "percentage"], "A A"),
    *ours("A", "value", "V"),
)

POINTERS = ("C", "T", "V")
SKELETON = frozenset({"Z", "F", "R", "Select", "N", "Order", "Superlative", "Filter"})
"""Coarse to fine, these are expanded first, and all the others afterwards."""


class Tree(NamedTuple):
    production: Production
    children: tuple[Child, ...]

    @property
    def symbol(self) -> str:
        return self.production.symbol

    @property
    def word(self) -> str:
        return self.production.word

    @property
    def subtrees(self) -> list[Tree]:
        return [child for child in self.children if isinstance(child, Tree)]


Child: TypeAlias = Tree | Item | q.Literal | None
"""None is a place that a skeleton leaves open."""

_BY_SHAPE = {
    (p.symbol, p.word, *(child for child in p.children if child not in POINTERS)): p for p in PRODUCTIONS
}


def node(symbol: str, word: str, *children: Child) -> Tree:
    below = (child.symbol for child in children if isinstance(child, Tree))
    return Tree(_BY_SHAPE[symbol, word, *below], children)
