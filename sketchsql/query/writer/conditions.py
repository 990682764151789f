"""Tests and their connectors."""

from __future__ import annotations

import re
from datetime import date, timedelta
from typing import TYPE_CHECKING

from sqlglot import exp

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.query.walk import stored_columns
from sketchsql.query.writer.dates import dates_for
from sketchsql.query.writer.facts import tables_of
from sketchsql.query.writer.joins import key_columns
from sketchsql.query.writer.plan import Plan, Setting
from sketchsql.query.writer.syntax import Sql, binary, chain, is_null, literal, negation, row_of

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
EQUALITIES = (q.Comparator.EQ, q.Comparator.NE)
_ESCAPE = "!"  # a backslash would need escaping in its turn on some engines


def write_condition(node: q.Condition, block: Block) -> Sql:
    match node:
        case q.And(conditions) | q.Or(conditions):
            return chain(exp.And if isinstance(node, q.And) else exp.Or, map(block.write, conditions))
        case q.Not(q.InList(left, values)) if block.setting.spider_form:
            return block.write(q.And(tuple(q.Comparison(left, q.Comparator.NE, value) for value in values)))
        case q.Not(q.Missing(left)):
            return negation(is_null(block.write(left)))
        case q.Not(test):
            return negation(block.write(test))
        case q.Comparison(left, comparator, q.Period() as period):
            return _against_period(left, comparator, period, block)
        case q.Comparison(left, comparator, q.Select() | q.Compound() | q.Summary() as query):
            return binary(COMPARATORS[comparator], block.write(left), block.statement.subquery(query))
        case q.Comparison(left, comparator, right):
            return binary(COMPARATORS[comparator], block.write(left), _value(right, left, block))  # type: ignore[arg-type]
        case q.Within(left, period):
            return block.write(q.Comparison(left, q.Comparator.EQ, period))
        case q.Between(left, low, high) if q.Period in (type(low), type(high)):
            ends = q.Comparison(left, q.Comparator.GE, low), q.Comparison(left, q.Comparator.LE, high)
            return block.write(q.And(ends))
        case q.Between(left, low, high):
            return exp.Between(
                this=block.write(left), low=_value(low, left, block), high=_value(high, left, block)
            )
        case q.InList(left, values) if block.setting.spider_form or q.Period in map(type, values):
            return block.write(q.Or(tuple(q.Comparison(left, q.Comparator.EQ, value) for value in values)))
        case q.InList(left, values):
            return exp.In(this=block.write(left), expressions=[_value(v, left, block) for v in values])
        case q.InQuery(left, query):
            return exp.In(this=block.write(left), query=block.statement.subquery(query))
        case q.TextMatch(left, position, text):
            return like(exp.Like, block.write(left), position, text.value, block.setting.dialect)
        case q.Missing(left):
            return is_null(block.write(left))
        case q.Related():
            return _related(node, block)


def like(operator: type[Sql], value: Sql, position: q.Position, text: str, dialect: str) -> Sql:
    """No character of the text is a wildcard. Spider's scorer cannot read ESCAPE, so few get one."""
    wildcards = "%_[" if dialect == "tsql" else "%_"
    if set(text).isdisjoint(wildcards) and (dialect == "sqlite" or "\\" not in text):
        return binary(operator, value, PATTERNS[position].format(text))
    escaped = re.sub(f"[{re.escape(wildcards)}{_ESCAPE}]", rf"{_ESCAPE}\g<0>", text)
    test = binary(operator, value, PATTERNS[position].format(escaped))
    return exp.Escape(this=test, expression=literal(_ESCAPE))


def _value(value: q.Literal | q.Expression, left: q.Expression, block: Block) -> Sql:
    if isinstance(value, q.Text):
        return literal(value.value)
    if isinstance(value, q.Flag):
        spellings = block.setting.column(left).flag_values if isinstance(left, q.Column) else None
        if spellings and (stored := spellings[not value.value]):
            return literal(stored[0])
        is_native = block.setting.dialect != "sqlite" and block.setting.type_of(left) is ColumnType.BOOLEAN
        return exp.Boolean(this=value.value) if is_native else literal(int(value.value))
    return block.write(value)


def _against_period(left: q.Expression, comparator: q.Comparator, period: q.Period, block: Block) -> Sql:
    """A period runs up to the start of the next day, so that all of its last day counts."""
    kind = block.setting.type_of(left)
    if isinstance(left, q.DateBucket):
        return block.write(q.Comparison(left.column, comparator, period))
    if kind is ColumnType.NUMBER:  # a column of years
        return block.write(
            _against_range(left, comparator, q.Number(period.first.year), q.Number(period.last.year))
        )
    if block.setting.spider_form and (kind is not ColumnType.TIMESTAMP or comparator not in EQUALITIES):
        # Spider's queries name a period's own days.
        if kind is ColumnType.TIMESTAMP and comparator in (q.Comparator.GT, q.Comparator.LE):
            day = dates_for("sqlite").day_of(block.write(left))
            return binary(COMPARATORS[comparator], day, period.last.isoformat())
        return block.write(
            _against_range(left, comparator, q.Text(str(period.first)), q.Text(str(period.last)))
        )

    def edge(operator: type[Sql], day: date) -> Sql:
        return binary(
            operator,
            block.write(left),
            dates_for(block.setting.dialect).day(day) if kind.is_temporal else str(day),
        )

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


def _against_range(
    left: q.Expression, comparator: q.Comparator, first: q.Literal, last: q.Literal
) -> q.Condition:
    if first != last and comparator in EQUALITIES:
        within = q.Between(left, first, last)
        return within if comparator is q.Comparator.EQ else q.Not(within)
    return q.Comparison(left, comparator, first if comparator in (q.Comparator.LT, q.Comparator.GE) else last)


def related_keys(related: q.Related, setting: Setting) -> tuple[tuple[q.Column, ...], tuple[q.Column, ...]]:
    """The owner's columns, and those of the first table on the way from it that equal them."""
    if steps := setting.graph.join_tree((related.owner, related.table)).steps:
        return key_columns(steps[0])
    identity = setting.identity(related.owner) or stored_columns(setting.schema.table(related.owner))
    return identity, identity


def _related(related: q.Related, block: Block) -> Sql:
    graph = block.setting.graph
    own, link = related_keys(related, block.setting)
    way = graph.join_tree((related.owner, related.table)).tables[1:]
    joins = graph.join_tree((*way, related.table, *tables_of([related.where])))
    members = Plan(q.Select(link, related.where, tables=(related.table,)), joins, link)
    keys = row_of([block.source.column(column) for column in own])
    return exp.In(this=keys, query=exp.Subquery(this=block.statement.write_plan(members)))
