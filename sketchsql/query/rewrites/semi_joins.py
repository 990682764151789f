"""A table that only filters is tested with IN rather than joined, so it repeats no row."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, parts
from sketchsql.query.walk import named_tables
from sketchsql.query.writer.facts import aggregates_of, row_tables, tables_of
from sketchsql.query.writer.joins import branch, key_columns, without
from sketchsql.query.writer.plan import Plan, Setting


def filter_without_joining(plan: Plan, setting: Setting) -> Plan:
    if plan.link or not any(step.to_many for step in plan.joins.steps):
        return plan
    used = {*row_tables(plan.select), *tables_of(aggregates_of(plan.select))}
    for step in plan.joins.steps:
        if not step.to_many or step not in plan.joins.steps:
            continue
        select, side = plan.select, branch(plan.joins, step)
        inside = set(side.tables)
        own = [part for part in parts(select.where) if inside.intersection(named_tables(part))]
        if used & inside or not inside.issuperset(tables_of(own)):
            continue
        link = key_columns(step)[1]
        members = q.Select(link, all_of(own), tables=tuple(t for t in select.tables if t in inside))
        rest = replace(
            select,
            where=all_of(part for part in parts(select.where) if part not in own),
            tables=(*(table for table in select.tables if table not in inside), step.parent),
        )
        filters = {**plan.filters, step: Plan(members, side, link)}
        plan = replace(plan, select=rest, joins=without(plan.joins, inside), filters=filters)
    return plan
