"""What a block's aggregates and groups are of, for the rewrites that depend on it."""

from __future__ import annotations

from collections.abc import Iterable

from sketchsql.join import JoinTree
from sketchsql.query import tree as q
from sketchsql.query.walk import named_tables
from sketchsql.query.writer.facts import (
    aggregates_of,
    tables_of,
)
from sketchsql.query.writer.joins import fixed_by, key_columns, spanning
from sketchsql.query.writer.plan import Plan, Setting


def grain_of(aggregate: q.Aggregate, plan: Plan) -> set[str]:
    """The tables whose rows the aggregate takes: those of its argument, and those between them."""
    for table, rollup in plan.rollups.items():
        if aggregate in rollup.parts:
            return {table}
    return between(plan.joins, named_tables(aggregate.argument) or plan.joins.tables)


def between(tree: JoinTree, tables: Iterable[str]) -> set[str]:
    first, *others = tables
    return spanning(tree.rooted_at(first), others) if others else {first}


def identified_tables(plan: Plan, setting: Setting) -> list[str]:
    """The tables whose rows GROUP BY keeps apart."""
    keys = {key for key in plan.select.group_by if isinstance(key, q.Column)}
    unique = {key.table for key in keys if setting.column(key).unique and not setting.is_nullable(key)}
    return [
        table
        for table in tables_of(plan.select.group_by)
        if table in unique or ((identity := setting.identity(table)) and keys.issuperset(identity))
    ]


def fixed_in_groups(plan: Plan, setting: Setting) -> set[str]:
    """The tables that have one row in each group."""
    edges = (edge for step in plan.joins.steps for edge in (step, step.reversed()) if not edge.to_many)
    keyed = [edge.table for edge in edges if set(key_columns(edge)[0]) <= set(plan.select.group_by)]
    return fixed_by(plan.joins, {*identified_tables(plan, setting), *keyed})


def thing_of(plan: Plan, setting: Setting) -> str | None:
    """The table of which each group is one row."""
    grouped = tables_of(plan.select.group_by)
    things = (
        table
        for table in identified_tables(plan, setting)
        if fixed_by(plan.joins, [table]).issuperset(grouped)
    )
    return next(things, None)


def repeated_aggregates(plan: Plan, setting: Setting) -> list[q.Aggregate]:
    """Those that meet one of their rows more than once in a group, and would be changed by it."""
    if not plan.joins.steps:
        return []
    fixed = identified_tables(plan, setting)
    return [
        aggregate
        for aggregate in aggregates_of(plan.select)
        if aggregate.function not in (q.Function.MIN, q.Function.MAX)
        and (not aggregate.distinct or isinstance(aggregate.argument, q.Rows))
        and len(fixed_by(plan.joins, {*grain_of(aggregate, plan), *fixed})) < len(plan.joins.tables)
    ]


def fewest_tables(tree: JoinTree, tables: set[str]) -> tuple[str, ...]:
    """Some of the tables, whose rows fix those of the rest."""
    kept = [table for table in tree.tables if table in tables]
    for table in reversed(kept[:]):
        if table in fixed_by(tree, [other for other in kept if other != table]):
            kept.remove(table)
    return tuple(kept)
