"""The joins start from the table that the result is about, so that the others can be optional."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.query.rewrites.grain import between, fewest_tables, thing_of
from sketchsql.query.writer.facts import (
    aggregates_of,
    row_tables,
    tables_of,
)
from sketchsql.query.writer.joins import spanning, without
from sketchsql.query.writer.plan import Plan, Setting


def choose_starting_table(plan: Plan, setting: Setting) -> Plan:
    select, tree = plan.select, plan.joins
    if not tree.steps:
        return plan
    aggregates, shown = aggregates_of(select), row_tables(select)
    if plan.link:
        root = tree.root
    elif select.group_by:
        root = thing_of(plan, setting) or tables_of(select.group_by)[0]
    else:
        subjects = shown or tables_of(each.argument for each in aggregates) or [tree.root]
        finest = fewest_tables(tree, between(tree, subjects))
        root = finest[0] if len(finest) == 1 else subjects[0]
    tree = tree.rooted_at(root)
    needed = spanning(tree, (*shown, *select.tables, *tables_of((*aggregates, select.where))))
    return replace(plan, joins=without(tree, set(tree.tables) - needed))
