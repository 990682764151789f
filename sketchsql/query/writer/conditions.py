"""Tests and their connectors."""

from __future__ import annotations

from datetime import date, timedelta
from typing import TYPE_CHECKING

from sqlglot import exp

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.query.walk import named_tables
from sketchsql.query.writer.dates import dates_for
from sketchsql.query.writer.joins import key_columns
from sketchsql.query.writer.plan import Plan
from sketchsql.query.writer.syntax import Sql, binary, chain, is_null, literal, negation

if TYPE_CHECKING:
    from sketchsql.query.writer.block import Block

COMPARATORS: dict[q.Comparator, type[Sql]] = {
    q.Comparator.EQ: exp.EQ,
    q.Comparator.NE: exp.NEQ,
    q.Comparator.LT: exp.LT,
    q.Comparator.LE: exp.LTE,
    q.Comparator.GT: exp.GT,
    q.Comparator.GE: exp.GTE,
}
PATTERNS = {q.Position.CONTAINS: "%{}%", q.Position.STARTS: "{}%", q.Position.ENDS: "%{}"}


def write_condition(node: q.Condition, block: Block) -> Sql:
    match node:
        case q.And(conditions) | q.Or(conditions):
            return chain(exp.And if isinstance(node, q.And) else exp.Or, map(block.write, conditions))
        case q.Not(q.InList(left, values)) if block.setting.spider_form:
            return block.write(q.And(tuple(q.Comparison(left, q.Comparator.NE, value) for value in values)))
        case q.Not(test):
            return negation(block.write(test))
        case q.Comparison(left, comparator, q.Period() as period):
            return _against_period(left, comparator, period, block)
        case q.Comparison(left, comparator, right):
            return binary(COMPARATORS[comparator], block.write(left), _right_side(right, left, block))
        case q.Within(left, period):
            return block.write(q.Comparison(left, q.Comparator.EQ, period))
        case q.Between(left, low, high) if q.Period in (type(low), type(high)):
            ends = q.Comparison(left, q.Comparator.GE, low), q.Comparison(left, q.Comparator.LE, high)
            return block.write(q.And(ends))
        case q.Between(left, low, high):
            value = block.write(left)
            return exp.Between(
                this=value, low=_right_side(low, left, block), high=_right_side(high, left, block)
            )
        case q.InList(left, values) if block.setting.spider_form or q.Period in map(type, values):
            return block.write(q.Or(tuple(q.Comparison(left, q.Comparator.EQ, value) for value in values)))
        case q.InList(left, values):
            return exp.In(this=block.write(left), expressions=[_right_side(v, left, block) for v in values])
        case q.InQuery(left, query):
            return exp.In(this=block.write(left), query=_right_side(query, left, block))
        case q.TextMatch(left, position, text):
            return binary(exp.Like, block.write(left), PATTERNS[position].format(text.value))
        case q.Missing(left):
            return is_null(block.write(left))
        case q.Related():
            return _related(node, block)


def _right_side(right: q.Literal | q.Expression | q.Query, left: q.Expression, block: Block) -> Sql:
    if isinstance(right, q.Text):
        return literal(right.value)
    if isinstance(right, q.Flag):
        spellings = block.setting.column(left).flag_values if isinstance(left, q.Column) else None
        if spellings and (stored := spellings[not right.value]):
            return literal(stored[0])
        return (
            literal(int(right.value)) if block.setting.dialect == "sqlite" else exp.Boolean(this=right.value)
        )
    if isinstance(right, q.Query):
        return exp.Subquery(this=block.statement.write(right))
    return block.write(right)


def _against_period(left: q.Expression, comparator: q.Comparator, period: q.Period, block: Block) -> Sql:
    """A period runs up to the start of the next day, so that all of its last day counts."""
    if isinstance(left, q.DateBucket):
        return block.write(q.Comparison(left.column, comparator, period))
    if block.setting.type_of(left) is ColumnType.NUMBER:  # a column of years
        first, last = q.Number(period.first.year), q.Number(period.last.year)
        if first != last and comparator in (q.Comparator.EQ, q.Comparator.NE):
            years = q.Between(left, first, last)
            return block.write(years if comparator is q.Comparator.EQ else q.Not(years))
        year = first if comparator in (q.Comparator.LT, q.Comparator.GE) else last
        return block.write(q.Comparison(left, comparator, year))

    def edge(operator: type[Sql], day: date) -> Sql:
        return binary(operator, block.write(left), dates_for(block.setting.dialect).day(day))

    start, end = period.first, min(period.last, date.max - timedelta(1)) + timedelta(1)
    match comparator:
        case q.Comparator.EQ:
            return binary(exp.And, edge(exp.GTE, start), edge(exp.LT, end))
        case q.Comparator.NE:
            return binary(exp.Or, edge(exp.LT, start), edge(exp.GTE, end))
        case q.Comparator.LT | q.Comparator.GE:
            return edge(COMPARATORS[comparator], start)
        case q.Comparator.LE | q.Comparator.GT:
            return edge(exp.LT if comparator is q.Comparator.LE else exp.GTE, end)


def _related(related: q.Related, block: Block) -> Sql:
    """`key IN (SELECT key ...)`, from the first table on the way from the owner."""
    graph = block.setting.graph
    path = graph.join_tree((related.owner, related.table))
    if path.steps:
        way, (outer, inner) = path.tables[1:], key_columns(path.steps[0])
    else:
        way, outer, inner = path.tables, block.identity(related.owner), block.identity(related.owner)
    joins = graph.join_tree((*way, *(named_tables(related.where) if related.where else ())))
    members = q.Select(inner, related.where, tables=(related.table,))
    query = exp.Subquery(this=block.statement.write_plan(Plan(members, joins)))
    keys = [block.source.column(column) for column in outer]
    return exp.In(this=keys[0] if len(keys) == 1 else exp.Tuple(expressions=keys), query=query)
