"""A time series comes in time order, unless another order was asked for."""

from __future__ import annotations

from sketchsql.query import tree as q
from sketchsql.query.writer.plan import Plan, Setting


def order_by_time(plan: Plan, setting: Setting) -> Plan:
    select = plan.select
    if select.order_by or plan.once_per or (select.limit and select.limit.per):
        return plan
    keys = select.items if select.distinct else select.group_by
    times: list[q.Expression] = [key for key in keys if isinstance(key, q.DateBucket | q.DatePart)]
    times = times or [
        key for key in keys[:1] if isinstance(key, q.Column) and setting.type_of(key).is_temporal
    ]
    return plan.changed(order_by=tuple(map(q.SortKey, times))) if times else plan
