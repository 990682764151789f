"""Gives a meaning, and SQL that compiles, to blocks that SQL has no direct form for."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.query import tree as q
from sketchsql.query.walk import has_aggregate
from sketchsql.query.writer.plan import Plan, Setting, aggregates_of, row_values


def make_legal(plan: Plan, setting: Setting) -> Plan:
    select = plan.select
    if not (select.group_by or select.having or select.order_by or select.limit):
        return plan
    # SQL would read a constant key as a column's position.
    order_by = tuple(key for key in select.order_by if not _is_constant(key.expression))
    group_by = tuple(key for key in select.group_by if not _is_constant(key))
    select = replace(select, order_by=order_by, group_by=group_by)
    per = select.limit.per if select.limit else None
    aggregated = bool(aggregates_of(select) or select.having)

    if (
        not group_by
        and (aggregated or (per and select.distinct))
        and not any(map(aggregates_of, select.items))
    ):
        shown = (item for item in setting.spelled_out(select.items) if not _is_constant(item))
        group_by = tuple(dict.fromkeys(value for item in shown for value in _keys(item)))
        group_by = group_by or setting.stored_columns(plan.joins.root)
    if per and (aggregated or group_by) and per not in group_by:
        group_by += (per,)
    return replace(plan, select=replace(select, group_by=group_by))


def _is_constant(expression: q.Expression) -> bool:
    return not (any(row_values(expression)) or aggregates_of(expression))


def _keys(item: q.Expression) -> list[q.Expression]:
    if has_aggregate(item):
        return [value for value in row_values(item) if not isinstance(value, q.Related)]
    return [item]
