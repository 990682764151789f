"""A missing value is never the lowest or the highest."""

from __future__ import annotations

import re

from sqlglot import exp

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, parts
from sketchsql.query.walk import has_aggregate
from sketchsql.query.writer.block import Block
from sketchsql.query.writer.facts import aggregates_of
from sketchsql.query.writer.joins import spanning
from sketchsql.query.writer.plan import Plan, Setting
from sketchsql.query.writer.syntax import (
    Sql,
    binary,
)

_STRING_TYPES = re.compile(r"(?i)^(?!enum).*(char|text|clob|string)|^$")


def rank_known_values_only(plan: Plan, setting: Setting) -> Plan:
    select = plan.select
    if not (
        select.limit and select.order_by and may_be_missing(select.order_by[0].expression, plan, setting)
    ):
        return plan
    key = select.order_by[0].expression
    if aggregates_of(key):
        return plan.changed(having=all_of([select.having, q.Not(q.Missing(key))]))
    return plan if has_aggregate(key) else plan.changed(where=all_of([select.where, q.Not(q.Missing(key))]))


def sort_missing_last(node: q.Node, sql: Sql, block: Block) -> Sql:
    if isinstance(node, q.SortKey) and may_be_missing(node.expression, block.plan, block.setting):
        sql.set("nulls_first", False)
    return sql


def count_blank_as_missing(node: q.Node, sql: Sql, block: Block) -> Sql:
    """Imported files and web forms store no text as the empty string."""
    match node:
        case q.Missing(left) if holds_text(left, block.setting):
            return binary(exp.Or, sql, binary(exp.EQ, block.write(left), ""))
        case q.Not(q.Missing(left)) if holds_text(left, block.setting):
            return binary(exp.NEQ, block.write(left), "")
    return sql


def holds_text(node: q.Expression, setting: Setting) -> bool:
    """An enum or a UUID reads as text too, but takes no text function."""
    column = setting.column(node) if isinstance(node, q.Column) else None
    return bool(column and column.type is ColumnType.TEXT and _STRING_TYPES.search(column.declared_type))


def may_be_missing(node: q.Expression, plan: Plan, setting: Setting) -> bool:
    if q.Not(q.Missing(node)) in (*parts(plan.select.where), *parts(plan.select.having)):
        return False
    match node:
        case q.Column(table):
            column = setting.column(node)
            converted = (
                column.date_format
                or column.has_placeholders
                or (column.stored_as_text and not column.type.is_temporal)
            )
            if converted or setting.is_nullable(node):
                return True
            return bool(plan.outer) and (
                table not in plan.joins.tables or not spanning(plan.joins, [table]).isdisjoint(plan.outer)
            )
        case q.DateBucket(_, inner) | q.DatePart(_, inner):
            return may_be_missing(inner, plan, setting)
        case q.Aggregate(function, argument, _, where):
            return function is not q.Function.COUNT and (
                bool(where) or may_be_missing(argument, plan, setting)
            )
        case q.Arithmetic(operation, left, right):
            return operation is q.Operation.DIVIDE or any(
                may_be_missing(side, plan, setting) for side in (left, right)
            )
    return False
