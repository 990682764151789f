"""A row that the joins repeat is counted, added or listed only once."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.query import tree as q
from sketchsql.query.rewrites.grain import fewest_tables, grain_of, repeated_aggregates
from sketchsql.query.writer.facts import (
    is_grouped,
    row_tables,
)
from sketchsql.query.writer.joins import fixed_by, spanning
from sketchsql.query.writer.legal import grouping_keys
from sketchsql.query.writer.plan import Plan, Setting


def take_rows_once(plan: Plan, setting: Setting) -> Plan:
    if not (plan.joins.steps and plan.reads_rows):
        return plan
    if not is_grouped(plan.select):
        return _listed_once(plan, setting)
    grains, counted = {}, {}
    for aggregate in repeated_aggregates(plan, setting):
        identity = (
            setting.identity(aggregate.argument.table) if isinstance(aggregate.argument, q.Rows) else ()
        )
        if len(identity) == 1 and not setting.is_nullable(identity[0]):
            counted[aggregate] = identity[0]
        else:
            grains[aggregate] = fewest_tables(plan.joins, grain_of(aggregate, plan))
    return replace(plan, grains=grains, counted_by=counted)


def _listed_once(plan: Plan, setting: Setting) -> Plan:
    select, tree = plan.select, plan.joins
    listed = spanning(tree, row_tables(select))
    if select.distinct or plan.link or len(fixed_by(tree, listed)) == len(tree.tables):
        return plan
    per = (select.limit.per,) if select.limit and select.limit.per else ()
    read = (*setting.spelled_out(select.items), *(key.expression for key in select.order_by), *per)
    return replace(plan.changed(group_by=grouping_keys(read)), once_per=fewest_tables(tree, listed))
