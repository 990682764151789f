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

    `hints` tie a source to a subquery's table, whose own role is still open. They only break ties, and so
    does the alias. Failing those, a source stays the stored table.
    """
    graph = scope.setting.graph
    index = key_index(graph)

    def family(source: Source) -> list[Table]:
        return [source.table, *index.roles.get(source.table.name, ())]

    choices = [family(source) for source in scope.sources]
    if prod(map(len, choices)) > _MOST_ASSIGNMENTS:
        raise Unsayable(Cause.TOO_LARGE)
    if all(len(tables) == 1 for tables in choices):
        joins = hints = ()
    hinted = [(own, q.Column(table.name, far.name)) for own, far in hints for table in family(far.source)]

    def merit(tables: tuple[Table, ...]) -> tuple[int, ...]:
        chosen = dict(zip(scope.sources, tables, strict=True))

        def column(side: Reference) -> q.Column:
            return q.Column(chosen.get(side.source, side.source.table).name, side.name)

        joined = [_fit(column(left), column(right), graph) for left, right in joins]
        tied: dict[Reference, int] = {}
        for own, far in hinted:
            tied[own] = max(tied.get(own, 0), _fit(column(own), far, graph))
        return (
            sum(map(bool, joined)),
            sum(joined),
            sum(tied.values()),
            sum(_is_called(source, table) for source, table in chosen.items()),
            sum(not table.role_of for table in tables),
        )

    distinct = [
        tables for tables in product(*choices) if len({table.name for table in tables}) == len(tables)
    ]
    if not distinct:
        raise Unsayable(Cause.TABLE_TWICE)
    for source, table in zip(scope.sources, max(distinct, key=merit), strict=True):
        source.table = table


def _fit(one: q.Column, other: q.Column, graph: KeyGraph) -> int:
    """2 for the key that defines a role, 1 for another that a join tree would take, 0 for anything else."""
    pair = frozenset({one, other})
    for step in graph.steps_between(one.table, other.table)[:1]:
        if pair in key_pairs(step.key):
            return 1 + bool(graph.schema.table(step.key.target).role_of and pair in key_index(graph).pairs)
    return 0


def _is_called(source: Source, table: Table) -> bool:
    return bool(table.role_of) and source.alias.replace("_", " ") == table.name.lower().replace("_", " ")
