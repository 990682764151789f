"""Subqueries that stand for a total over the block's own tables: the whole in a share."""

from __future__ import annotations

from dataclasses import replace

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, parts
from sketchsql.query.reader.canonical import besides, is_one_row
from sketchsql.query.reader.joins import same_tree, tree_of
from sketchsql.query.reader.scope import Scope
from sketchsql.query.reader.unsayable import Cause, Unsayable
from sketchsql.query.walk import named_tables, transform_block, walk_block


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
    return transform_block(select, lambda node: besides(shared, node) if node in totals else node)


def _side_by_side(select: q.Select, totals: list[q.Aggregate]) -> q.Select:
    """One row of aggregates: each takes the WHERE that it was written under as its own condition."""
    own = [part for part in walk_block(select) if isinstance(part, q.Aggregate) and part not in totals]
    if not own or not is_one_row(select):
        raise Unsayable(Cause.SCALAR_SUBQUERY)

    def by_itself(node: q.Node) -> q.Node:
        if not isinstance(node, q.Aggregate):
            return node
        return replace(
            node, where=node.where if node in totals else all_of([select.where, node.where]), overall=False
        )

    return transform_block(replace(select, where=None), by_itself)
