"""A comparison with a subquery that gives several values takes all of them into account."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.query import tree as q
from sketchsql.query.walk import has_aggregate
from sketchsql.query.writer.conditions import EQUALITIES
from sketchsql.query.writer.facts import (
    aggregates_of,
    is_grouped,
    row_tables,
)
from sketchsql.query.writer.plan import Setting


def compare_with_all_values(node: q.Node, setting: Setting) -> q.Node:
    """Equal means equal to any, and greater means greater than all. SQLite would pick one; others fail."""
    if not isinstance(node, q.Comparison) or not isinstance(node.right, q.Select | q.Compound):
        return node
    query = node.right
    if (
        isinstance(query, q.Select)
        and not query.group_by
        and aggregates_of(query.items[0])
        and not row_tables(query)
    ):
        return node
    if node.comparator in EQUALITIES:
        member = q.InQuery(node.left, query)
        return (
            member
            if node.comparator is q.Comparator.EQ
            else q.And((q.Not(q.Missing(node.left)), q.Not(member)))
        )
    function = q.Function.MAX if node.comparator in (q.Comparator.GT, q.Comparator.GE) else q.Function.MIN
    if isinstance(query, q.Select) and not (
        is_grouped(query) or query.having or query.limit or has_aggregate(query)
    ):
        return replace(
            node, right=replace(query, items=(q.Aggregate(function, query.items[0]),), order_by=())
        )
    return replace(node, right=q.Summary((function,), query))
