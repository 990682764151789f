"""A sum of nothing is 0 where it is set against another: "A less B" is A when there is no B."""

from __future__ import annotations

from typing import TypeGuard

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.writer.block import Block
from sketchsql.query.writer.syntax import (
    Sql,
    or_else,
)


def sum_nothing_to_zero(node: q.Node, sql: Sql, block: Block) -> Sql:
    if _is_sum(node) and node.where:
        return or_else(sql, 0)
    if (
        isinstance(node, q.Arithmetic)
        and isinstance(sql, exp.Add | exp.Sub)
        and _is_sum(node.left)
        and _is_sum(node.right)
    ):
        for side, operand in (("this", node.left), ("expression", node.right)):
            if not operand.where:
                sql.set(side, or_else(sql.args[side], 0))
    return sql


def _is_sum(node: q.Node) -> TypeGuard[q.Aggregate]:
    return isinstance(node, q.Aggregate) and node.function is q.Function.SUM
