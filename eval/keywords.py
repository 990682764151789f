"""The units behind query match and keyword match (Cao et al. 2020), and behind the score for ON."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from sketchsql.eval.blocks import Block, Column, Condition, Term, Value, parts, rebuilt

CLAUSES = ("select", "from", "where", "group_by", "having", "order_by")
Place: TypeAlias = tuple[Hashable, ...]


@dataclass(frozen=True)
class Units:
    """A query in canonical form: no values, no DISTINCT and no order within a clause."""

    clauses: dict[str, frozenset[Hashable]]
    shape: frozenset[Hashable]
    """Each block's connectors, set operator and presence of LIMIT."""
    joins: frozenset[Hashable]

    def matches(self, other: Units) -> bool:
        return self.clauses == other.clauses and self.shape == other.shape


def units_of(query: Block) -> Units:
    blocks = list(_blocks(query, ()))
    own = [(place, _clause_units(block)) for place, block in blocks]
    return Units(
        clauses={
            clause: frozenset((place, unit) for place, units in own for unit in units[clause])
            for clause in CLAUSES
        },
        shape=frozenset(
            (place, frozenset(b.where.connectors), frozenset(b.having.connectors), b.set_operator, b.limit)
            for place, b in blocks
        ),
        joins=frozenset(_join_unit(condition) for _, block in blocks for condition in block.on.conditions),
    )


def _blocks(block: Block, place: Place) -> Iterator[tuple[Place, Block]]:
    """Every block of a query, tagged with where it sits."""
    yield place, block
    holders: list[tuple[Hashable, Iterable[Term | str]]] = [
        ("select", block.select),
        ("from", block.sources),
        ("order_by", block.order),
        (block.set_operator, [block.next_arm] if block.next_arm else []),
    ]
    for clause, conditions in (("where", block.where.conditions), ("having", block.having.conditions)):
        holders += [((clause, _condition_unit(c)), (c.left, *c.right)) for c in conditions]
    for tag, terms in holders:
        for part in (part for term in terms if not isinstance(term, str) for part in parts(term)):
            if isinstance(part, Block):
                yield from _blocks(part, (*place, tag))


def _clause_units(block: Block) -> dict[str, list[Hashable]]:
    return {
        "select": [_bare(term) for term in block.select],
        "from": [source for source in block.sources if isinstance(source, str)],
        "where": [_condition_unit(condition) for condition in block.where.conditions],
        "group_by": [_bare(term) for term in block.group],
        "having": [_condition_unit(condition) for condition in block.having.conditions],
        "order_by": list(zip(map(_bare, block.order), block.directions, strict=True)),
    }


def _bare(term: Term) -> Term:
    return rebuilt(term, lambda leaf: leaf if isinstance(leaf, Column) else Value())


def _condition_unit(condition: Condition) -> Hashable:
    return _bare(condition.left), condition.operator, condition.negated


def _join_unit(condition: Condition) -> Hashable:
    sides = [_bare(term) for term in (condition.left, *condition.right)]
    symmetric = condition.operator in ("=", "!=")
    return frozenset(sides) if symmetric else tuple(sides), condition.operator, condition.negated
