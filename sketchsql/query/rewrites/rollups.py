"""Child tables are aggregated before the join, so they multiply neither each other nor their parent."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.join import JoinStep, JoinTree
from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, parts
from sketchsql.query.rewrites.grain import repeated_aggregates
from sketchsql.query.rewrites.repeated_rows import take_rows_once
from sketchsql.query.walk import named_tables
from sketchsql.query.writer.facts import aggregates_of, row_tables, tables_of
from sketchsql.query.writer.joins import branch, key_columns, spanning, without
from sketchsql.query.writer.plan import Plan, Rollup, Setting


def aggregate_before_joining(plan: Plan, setting: Setting) -> Plan:
    """This never forms the product of two child tables. What it cannot settle, `take_rows_once` does."""
    rolled = plan
    for step in plan.joins.steps if repeated_aggregates(plan, setting) else ():
        if step.to_many and step in rolled.joins.steps:
            rolled = _rolled_up(rolled, step, setting)
    return plan if rolled is plan or repeated_aggregates(rolled, setting) else rolled


def _rolled_up(plan: Plan, step: JoinStep, setting: Setting) -> Plan:
    select, side = plan.select, branch(plan.joins, step)
    inside, aggregates = set(side.tables), aggregates_of(select)
    measured = [each for each in aggregates if inside.intersection(named_tables(each))]
    own = [part for part in parts(select.where) if inside.intersection(named_tables(part))]
    asked = [condition for table, condition in plan.outer.items() if table in inside]
    if (
        not 0 < len(measured) < len(aggregates)
        or any(
            each.distinct or each.function is q.Function.MEDIAN or not named_tables(each.argument)
            for each in measured
        )
        or inside.intersection(row_tables(select))
        or not inside.issuperset(tables_of((*measured, *own, *asked)))
        or (own and not spanning(plan.joins, [step.table]).isdisjoint(plan.outer))
    ):
        return plan
    # An ON further up may ask about the branch too.
    for table, condition in plan.outer.items():
        if table not in inside and inside.intersection(tables_of([condition])):
            return plan

    link, pieces = key_columns(step)[1], {each: _parts(each) for each in measured}
    items = (*link, *dict.fromkeys(part for each in pieces.values() for part in each))
    rollup = Plan(
        q.Select(items, all_of([*own, plan.outer.get(step.table)]), group_by=link),
        side,
        link,
        outer={table: plan.outer[table] for table in side.tables[1:] if table in plan.outer},
        filters={at: members for at, members in plan.filters.items() if at.parent in inside},
    )
    rollup = take_rows_once(aggregate_before_joining(rollup, setting), setting)
    kept = without(plan.joins, side.tables[1:])
    return replace(
        plan.changed(where=all_of(part for part in parts(select.where) if part not in own)),
        joins=JoinTree(kept.root, tuple(replace(s, one_to_one=True) if s == step else s for s in kept.steps)),
        outer={
            table: None if table in inside else plan.outer[table]
            for table in kept.tables
            if table in plan.outer
        },
        filters={at: members for at, members in plan.filters.items() if at.parent not in inside},
        rollups={**plan.rollups, step.table: Rollup(rollup, pieces)},
    )


def _parts(aggregate: q.Aggregate) -> tuple[q.Aggregate, ...]:
    if aggregate.function is q.Function.AVG:
        return replace(aggregate, function=q.Function.SUM), replace(aggregate, function=q.Function.COUNT)
    return (aggregate,)
