"""Columns, numbers and arithmetic."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlglot import exp

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.query.writer.aggregates import write_aggregate
from sketchsql.query.writer.dates import dates_for
from sketchsql.query.writer.syntax import Sql, binary, literal

if TYPE_CHECKING:
    from sketchsql.query.writer.block import Block

_OPERATORS: dict[q.Operation, type[Sql]] = {
    q.Operation.ADD: exp.Add,
    q.Operation.SUBTRACT: exp.Sub,
    q.Operation.MULTIPLY: exp.Mul,
    q.Operation.DIVIDE: exp.Div,
}


def write_expression(node: q.Expression, block: Block) -> Sql:
    dates = dates_for(block.setting.dialect)
    match node:
        case q.Column():
            return block.source.column(node)
        case q.Aggregate():
            return write_aggregate(node, block)
        case q.Number(value):
            return literal(value)
        case q.Period(first):
            return dates.day(first)
        case q.DateBucket(unit, column):
            return dates.bucket(unit, block.write(column), block.setting.calendar.week_start)
        case q.DatePart(part, column):
            return dates.part(part, block.write(column))
        case q.Arithmetic():
            return _arithmetic(node, block)
        case q.Rows():
            raise ValueError("A table's rows can only be selected or counted")


def _arithmetic(node: q.Arithmetic, block: Block) -> Sql:
    setting, dates = block.setting, dates_for(block.setting.dialect)
    left, right = block.write(node.left), block.write(node.right)
    left_type, right_type, result = map(setting.type_of, (node.left, node.right, node))
    if result.is_temporal:
        moment, days = (left, right) if left_type.is_temporal else (right, left)
        return dates.moved(
            moment, days, node.operation is q.Operation.SUBTRACT, result is ColumnType.TIMESTAMP
        )
    if node.operation is q.Operation.SUBTRACT and left_type.is_temporal and right_type.is_temporal:
        return dates.days_between(left, right, left_type is right_type is ColumnType.TIMESTAMP)
    return binary(_OPERATORS[node.operation], left, right)
