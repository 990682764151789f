"""Division is never integer division, and gives NULL for a zero divisor."""

from __future__ import annotations

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.writer.aggregates import NULL_FOR_ZERO_DIVISOR
from sketchsql.query.writer.block import Block
from sketchsql.query.writer.syntax import (
    Sql,
    binary,
    cast,
    unless_equal,
)


def divide_exactly(node: q.Node, sql: Sql, block: Block) -> Sql:
    if not (isinstance(node, q.Arithmetic) and node.operation is q.Operation.DIVIDE):
        return sql
    dialect, dividend, divisor = block.setting.dialect, sql.this, sql.expression
    if dialect != "duckdb":
        dividend = cast(_bare(dividend), "DOUBLE")
    if dialect not in NULL_FOR_ZERO_DIVISOR and not (isinstance(node.right, q.Number) and node.right.value):
        divisor = unless_equal(_bare(divisor), 0)
    return binary(exp.Div, dividend, divisor)


def _bare(sql: Sql) -> Sql:
    return sql.this if isinstance(sql, exp.Paren) else sql
