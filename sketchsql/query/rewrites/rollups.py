"""Child tables are aggregated before the join, so they multiply neither each other nor their parent."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.join import JoinStep, JoinTree
from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, parts
from sketchsql.query.rewrites.grain import grain_of, repeated_aggregates
from sketchsql.query.rewrites.repeated_rows import take_rows_once
from sketchsql.query.walk import named_tables
from sketchsql.query.writer.facts import aggregates_of, row_tables, tables_of
from sketchsql.query.writer.joins import branch, fixed_by, key_columns, spanning, without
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
    if not 0 < len(measured) < len(aggregates) or not all(_adds_up(each, step, plan) for each in measured):
        return plan
    if not _is_self_contained(inside, (*measured, *own), plan):
        return plan
    if own and not spanning(plan.joins, [step.table]).isdisjoint(plan.outer):
        return plan  # in WHERE, they also choose rows that the branch has no part in

    link, pieces = key_columns(step)[1], {each: _parts(each) for each in measured}
    items: tuple[q.Expression, ...] = (
        *link,
        *dict.fromkeys(part for each in pieces.values() for part in each),
    )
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


def _adds_up(aggregate: q.Aggregate, step: JoinStep, plan: Plan) -> bool:
    """Whether it can be put together from its values for each parent. No row may count for two of them."""
    if aggregate.function in (q.Function.MIN, q.Function.MAX):
        return bool(named_tables(aggregate.argument))
    is_simple = not aggregate.distinct and aggregate.function is not q.Function.MEDIAN
    return (
        is_simple
        and bool(named_tables(aggregate.argument))
        and step.parent in fixed_by(plan.joins, grain_of(aggregate, plan))
    )


def _is_self_contained(inside: set[str], own: tuple[q.Node, ...], plan: Plan) -> bool:
    """Whether the branch asks nothing about other tables, and nothing else asks about it."""
    asked_inside = (condition for table, condition in plan.outer.items() if table in inside)
    asked_outside = (condition for table, condition in plan.outer.items() if table not in inside)
    wanted_outside = (*row_tables(plan.select), *tables_of(asked_outside))
    return inside.issuperset(tables_of((*own, *asked_inside))) and inside.isdisjoint(wanted_outside)


def _parts(aggregate: q.Aggregate) -> tuple[q.Aggregate, ...]:
    if aggregate.function is q.Function.AVG:
        return replace(aggregate, function=q.Function.SUM), replace(aggregate, function=q.Function.COUNT)
    return (aggregate,)
