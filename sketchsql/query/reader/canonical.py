"""Choosing one form for a block that SQL can write in several."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from sketchsql.join import JoinTree
from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, parts
from sketchsql.query.reader.joins import tree_pairs
from sketchsql.query.reader.scope import Scope
from sketchsql.query.walk import has_aggregate, named_tables, stored_columns, transform_block, walk_block


def count_rows(select: q.Select, tree: JoinTree, left_joined: Collection[str], scope: Scope) -> q.Select:
    """Counting a key that cannot be missing is counting rows."""
    joined = {column for pair in tree_pairs(tree) for column in pair}

    def counted(node: q.Node) -> q.Node:
        match node:
            case q.Aggregate(q.Function.COUNT, q.Column(table, name) as column, distinct=False):
                if column in joined or name in scope.schema.table(table).primary_key:
                    return replace(node, argument=q.Rows(table if table in left_joined else scope.grain))
        return node

    return transform_block(select, counted)


def distinct_for_grouping(select: q.Select) -> q.Select:
    """Grouping by just what is selected, with nothing aggregated, is DISTINCT."""
    if select.having or has_aggregate(select) or set(select.group_by) != set(select.items):
        return select
    return replace(select, group_by=(), distinct=True)


def shared_conditions_in_where(select: q.Select) -> q.Select:
    """In one row of aggregates, what all of them ask belongs in WHERE."""
    if not is_one_row(select):
        return select
    asked = [
        parts(part.where)
        for item in select.items
        for part in walk_block(item)
        if isinstance(part, q.Aggregate)
    ]
    shared = [part for part in asked[0] if all(part in others for others in asked)]
    if not shared:
        return select
    rest = transform_block(
        select, lambda node: besides(shared, node) if isinstance(node, q.Aggregate) else node
    )
    return replace(rest, where=all_of([select.where, *shared]))


def with_rows(items: tuple[q.Expression, ...], scope: Scope) -> tuple[q.Expression, ...]:
    """All of a table's columns in order as its rows, since `*` cannot be written around a rank."""
    for source in scope.sources:
        run = stored_columns(source.table)
        for start in range(len(items) if len(run) > 1 else 0):
            if items[start : start + len(run)] == run:
                items = (*items[:start], q.Rows(source.table.name), *items[start + len(run) :])
    return items


def is_one_row(select: q.Select) -> bool:
    """Whether the block selects nothing but aggregates over all its rows."""
    if select.group_by or select.having or select.order_by or not has_aggregate(select):
        return False
    return not any(named_tables(outside_aggregates(item)) for item in select.items)


def outside_aggregates(node: q.Node) -> q.Node:
    return transform_block(node, lambda part: q.Number(0) if isinstance(part, q.Aggregate) else part)


def besides(shared: Collection[q.Condition], aggregate: q.Aggregate) -> q.Aggregate:
    return replace(aggregate, where=all_of(part for part in parts(aggregate.where) if part not in shared))
