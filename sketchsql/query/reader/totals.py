"""Subqueries that stand for a total over the block's own tables: the whole in a share."""

from __future__ import annotations

from dataclasses import replace

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.reader.joins import same_tree, tree_of
from sketchsql.query.reader.logic import all_of, parts
from sketchsql.query.reader.scope import Scope
from sketchsql.query.reader.unsayable import Cause, Unsayable
from sketchsql.query.walk import named_tables, transform, walk_block


def read_total(subquery: exp.Subquery, scope: Scope) -> q.Aggregate:
    """The subquery's aggregate, marked `overall`, with the subquery's whole WHERE as its own condition.

    `settle_totals` then relates that condition to the block's.
    """
    query, graph = scope.setting.read_query(subquery, scope), scope.setting.graph
    match query:
        case q.Select((q.Aggregate(overall=False) as total,), where, (), None, (), None):
            own_tables = [source.table.name for source in scope.sources]
            if same_tree(tree_of(named_tables(query), graph), tree_of(own_tables, graph)):
                total = replace(total, where=all_of([where, total.where]), overall=True)
                scope.totals.append(total)
                return total
    raise Unsayable(Cause.SCALAR_SUBQUERY, subquery)


def settle_totals(select: q.Select, totals: list[q.Aggregate]) -> q.Select:
    if select.where and any(part in totals for part in walk_block(select.where)):
        raise Unsayable(Cause.SCALAR_SUBQUERY)
    return _per_group(select, totals) if select.group_by else _side_by_side(select, totals)


def _per_group(select: q.Select, totals: list[q.Aggregate]) -> q.Select:
    """Each total must be one of the groups' own rows."""
    shared = parts(select.where)
    for total in totals:
        if total.function not in (q.Function.COUNT, q.Function.SUM) or not set(shared) <= set(
            parts(total.where)
        ):
            raise Unsayable(Cause.SCALAR_SUBQUERY, "a total of other rows than the groups hold")
    return transform(select, lambda node: _besides(shared, node) if node in totals else node)


def _side_by_side(select: q.Select, totals: list[q.Aggregate]) -> q.Select:
    """One row of aggregates: WHERE keeps what all of them ask, and each takes the rest as its own condition."""
    own = [
        part
        for item in select.items
        for part in walk_block(item)
        if isinstance(part, q.Aggregate) and part not in totals
    ]
    constants = [
        transform(item, lambda n: q.Number(0) if isinstance(n, q.Aggregate) else n) for item in select.items
    ]
    if not own or select.having or select.order_by or any(map(named_tables, constants)):
        raise Unsayable(Cause.SCALAR_SUBQUERY)
    shared = tuple(
        part for part in parts(select.where) if all(part in parts(total.where) for total in totals)
    )

    def settled(item: q.Expression) -> q.Expression:
        if isinstance(item, q.Arithmetic):
            return replace(item, left=settled(item.left), right=settled(item.right))
        if not isinstance(item, q.Aggregate):
            return item
        where = item.where if item in totals else all_of([select.where, item.where])
        return _besides(shared, replace(item, where=where, overall=False))

    return replace(select, items=tuple(map(settled, select.items)), where=all_of(shared))


def _besides(shared: tuple[q.Condition, ...], total: q.Aggregate) -> q.Aggregate:
    return replace(total, where=all_of(part for part in parts(total.where) if part not in shared))
