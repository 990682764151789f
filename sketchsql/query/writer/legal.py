"""Gives a meaning, and SQL that compiles, to blocks that SQL has no direct form for."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.query import tree as q
from sketchsql.query.walk import has_aggregate, stored_columns, walk_block
from sketchsql.query.writer.facts import aggregates_of, outputs, row_values, tables_of
from sketchsql.query.writer.plan import Plan, Setting


def make_legal(plan: Plan, setting: Setting) -> Plan:
    select = plan.select
    if select.group_by or select.having or select.order_by or select.limit:
        plan = replace(plan, select=_with_implied_groups(select, setting, plan.joins.root))
    return _with_wholes(plan)


def _with_implied_groups(select: q.Select, setting: Setting, root: str) -> q.Select:
    # SQL would read a constant key as a column's position.
    order_by = tuple(key for key in select.order_by if not is_constant(key.expression))
    group_by = tuple(key for key in select.group_by if not is_constant(key))
    select = replace(select, order_by=order_by)
    per = select.limit.per if select.limit else None
    aggregated = bool(select.having or aggregates_of(select))
    needs_groups = aggregated or (per and select.distinct)
    if not group_by and needs_groups and not any(map(aggregates_of, select.items)):
        group_by = grouping_keys(setting.spelled_out(select.items)) or stored_columns(
            setting.schema.table(root)
        )
    if per and (aggregated or group_by) and per not in group_by:
        group_by += (per,)
    return replace(select, group_by=group_by)


def _with_wholes(plan: Plan) -> Plan:
    """An `overall` aggregate is a subquery over the same rows, ungrouped."""
    select = plan.select
    parts = (part for output in outputs(select) for part in walk_block(output))
    wholes = [part for part in parts if isinstance(part, q.Aggregate) and part.overall]
    if not wholes:
        return plan
    tables = (*select.tables, *tables_of(select.group_by))
    apart = {
        whole: Plan(q.Select((replace(whole, overall=False),), select.where, tables=tables), plan.joins)
        for whole in wholes
    }
    return replace(plan, apart=apart, reads_rows=not all(map(is_constant, outputs(select))))


def is_constant(node: q.Node) -> bool:
    return not (isinstance(node, q.Condition) or any(row_values(node)) or aggregates_of(node))


def grouping_keys(expressions: tuple[q.Expression, ...]) -> tuple[q.Expression, ...]:
    """What to group by, for these to have one value in each group."""
    keys = (
        key
        for expression in expressions
        for key in (row_values(expression) if has_aggregate(expression) else (expression,))
    )
    return tuple(
        dict.fromkeys(key for key in keys if not isinstance(key, q.Related) and not is_constant(key))
    )
