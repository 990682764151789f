"""A superlative keeps its ties. A longer list has the length that was asked for."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, parts
from sketchsql.query.writer.facts import is_grouped
from sketchsql.query.writer.plan import Plan, Setting


def keep_ties(plan: Plan, setting: Setting) -> Plan:
    select = plan.select
    if not (select.limit and select.limit.count == 1 and select.order_by):
        return plan
    key = select.order_by[0]
    is_simple = len(select.order_by) == 1 and not (
        select.limit.per or plan.joins.steps or plan.filters or is_grouped(select)
    )
    if not (is_simple and _has_plain_extreme(key.expression, setting)):
        return replace(plan, keep_ties=True)
    where = all_of(part for part in parts(select.where) if part != q.Not(q.Missing(key.expression)))
    extreme = q.Aggregate(q.Function.MAX if key.descending else q.Function.MIN, key.expression)
    at_extreme = q.Comparison(key.expression, q.Comparator.EQ, q.Select((extreme,), where))
    return plan.changed(where=all_of([where, at_extreme]), order_by=(), limit=None)


def _has_plain_extreme(key: q.Expression, setting: Setting) -> bool:
    kind = setting.type_of(key)
    return isinstance(key, q.Column) and (kind is ColumnType.NUMBER or kind.is_temporal)
