"""Deciding which role each table in a FROM plays, from the keys that it is joined by."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from math import prod
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from sketchsql.data.schema import ForeignKey, Table
from sketchsql.query import tree as q
from sketchsql.query.reader.scope import Reference, Scope, Source
from sketchsql.query.reader.unsayable import Cause, Unsayable

if TYPE_CHECKING:
    from sketchsql.join import KeyGraph

Equality: TypeAlias = tuple[Reference, Reference]
ColumnPair: TypeAlias = frozenset[q.Column]

_MOST_ASSIGNMENTS = 20_000
_FOLLOWS_KEY, _DEFINES_ROLE = 1, 2


class KeyIndex(NamedTuple):
    pairs: frozenset[ColumnPair]
    columns: frozenset[q.Column]
    """Every column of a primary or foreign key."""
    roles: dict[str, list[Table]]


def key_pairs(key: ForeignKey) -> list[ColumnPair]:
    return [
        frozenset({q.Column(key.table, own), q.Column(key.target, target)})
        for own, target in zip(key.columns, key.target_columns, strict=True)
    ]


def column_pair(equality: Equality) -> ColumnPair:
    return frozenset(side.column for side in equality)


@lru_cache(maxsize=8)
def key_index(graph: KeyGraph) -> KeyIndex:
    pairs = frozenset(pair for key in graph.schema.foreign_keys for pair in key_pairs(key))
    columns = {column for pair in pairs for column in pair}
    roles: dict[str, list[Table]] = {}
    for table in graph.schema.tables:
        columns.update(q.Column(table.name, name) for name in table.primary_key)
        if table.role_of:
            roles.setdefault(table.role_of, []).append(table)
    return KeyIndex(pairs, frozenset(columns), roles)


def assign_roles(scope: Scope, joins: Sequence[Equality], hints: Iterable[Equality] = ()) -> None:
    """Give the block's sources distinct tables, so that as many joins as possible follow keys.

    `hints` tie a source to a subquery's table, whose own role is still open, and only break ties.
    A role holds only the rows that play it, so a source becomes one only by the role's own key.
    """
    graph = scope.setting.graph
    roles = key_index(graph).roles

    def family(source: Source) -> list[Table]:
        return [source.table, *roles.get(source.table.name, ())]

    ties = [*joins, *(join[::-1] for join in joins)]
    hinted = list(hints) if any(source.table.name in roles for source in scope.sources) else []

    def best_fit(own: Reference, table: Table, far: Reference) -> int:
        column = q.Column(table.name, own.name)
        return max(_fit(column, q.Column(other.name, far.name), graph) for other in family(far.source))

    def may_be(source: Source, table: Table) -> bool:
        uses = ((own, far) for own, far in (*ties, *hinted) if own.source is source)
        return not table.role_of or any(best_fit(own, table, far) == _DEFINES_ROLE for own, far in uses)

    choices = [[table for table in family(source) if may_be(source, table)] for source in scope.sources]
    if prod(map(len, choices)) > _MOST_ASSIGNMENTS:
        raise Unsayable(Cause.TOO_LARGE)

    def merit(tables: tuple[Table, ...]) -> tuple[int, ...]:
        chosen = dict(zip(scope.sources, tables, strict=True))

        def column(side: Reference) -> q.Column:
            return q.Column(chosen.get(side.source, side.source.table).name, side.name)

        joined = [_fit(column(left), column(right), graph) for left, right in joins]
        tied = sum(best_fit(own, chosen[own.source], far) for own, far in hinted)
        return sum(map(bool, joined)), sum(joined), tied, sum(not table.role_of for table in tables)

    distinct = [
        tables for tables in product(*choices) if len({table.name for table in tables}) == len(tables)
    ]
    if not distinct:
        raise Unsayable(Cause.TABLE_TWICE)
    best = max(distinct, key=merit) if len(distinct) > 1 else distinct[0]
    for source, table in zip(scope.sources, best, strict=True):
        source.table = table


def _fit(one: q.Column, other: q.Column, graph: KeyGraph) -> int:
    """How well a join tree would reproduce an equality: 0 if it would take another key, or none."""
    pair = frozenset({one, other})
    for step in graph.steps_between(one.table, other.table)[:1]:
        if pair in key_pairs(step.key):
            is_own_key = graph.schema.table(step.key.target).role_of and pair in key_index(graph).pairs
            return _DEFINES_ROLE if is_own_key else _FOLLOWS_KEY
    return 0
