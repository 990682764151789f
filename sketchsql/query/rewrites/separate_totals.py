"""Totals of different tables are taken each by itself, so no join limits or multiplies them."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, parts
from sketchsql.query.rewrites.grain import grain_of
from sketchsql.query.walk import named_tables
from sketchsql.query.writer.facts import aggregates_of
from sketchsql.query.writer.joins import fixed_by
from sketchsql.query.writer.plan import Plan, Setting


def separate_totals(plan: Plan, setting: Setting) -> Plan:
    select = plan.select
    if select.group_by or select.having or not plan.joins.steps:
        return plan
    fixed = {each: fixed_by(plan.joins, grain_of(each, plan)) for each in aggregates_of(select)}
    if len({frozenset(tables) for tables in fixed.values()}) < 2:
        return plan
    apart = dict(plan.apart)
    for aggregate, own in fixed.items():
        # Between two unrelated totals, a condition on one's rows says nothing of the other's.
        foreign = {
            table for other in fixed.values() if not (other <= own or own <= other) for table in other - own
        }
        where = [part for part in parts(select.where) if not foreign.intersection(named_tables(part))]
        tables = tuple(table for table in select.tables if table not in foreign)
        apart[aggregate] = Plan(q.Select((aggregate,), all_of(where), tables=tables), plan.joins)
    return replace(plan, apart=apart, reads_rows=False)
