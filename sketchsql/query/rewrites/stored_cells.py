"""A listing shows its cells as they are stored. Only what is computed from them needs converting."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.query import tree as q
from sketchsql.query.writer.facts import is_grouped
from sketchsql.query.writer.plan import Plan, Setting


def list_cells_as_stored(plan: Plan, setting: Setting) -> Plan:
    select = plan.select
    if not plan.is_result or select.distinct or is_grouped(select) or (select.limit and select.limit.per):
        return plan
    columns = (item for item in setting.spelled_out(select.items) if isinstance(item, q.Column))
    return replace(plan, as_stored=tuple(column for column in columns if not setting.column(column).zoned))
