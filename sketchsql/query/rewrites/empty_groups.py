"""Counts per thing include the things with none, and one child table never limits another."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.join.roles import qualifier
from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, parts
from sketchsql.query.rewrites.grain import grain_of, thing_of
from sketchsql.query.walk import named_tables
from sketchsql.query.wanted_rows import with_counts_above_zero
from sketchsql.query.writer.facts import aggregates_of, row_tables, tables_of
from sketchsql.query.writer.joins import branch, spanning
from sketchsql.query.writer.plan import Plan, Setting


def drop_unwanted_empty_groups(node: q.Node, setting: Setting) -> q.Node:
    return with_counts_above_zero(node) if isinstance(node, q.Select) else node


def include_empty_groups(plan: Plan, setting: Setting) -> Plan:
    """Such a branch goes under a LEFT JOIN, and takes its conditions along into ON."""
    select, tree = plan.select, plan.joins
    if not select.group_by or not any(step.to_many for step in tree.steps):
        return plan
    grains = {aggregate: grain_of(aggregate, plan) for aggregate in aggregates_of(select)}
    is_per_thing = thing_of(plan, setting) == tree.root and not setting.schema.table(tree.root).role_of
    where = list(parts(select.where))
    outer: dict[str, q.Condition | None] = {}
    for step in (step for step in reversed(tree.steps) if step.to_many):
        inside, above = set(branch(tree, step).tables), spanning(tree, [step.parent])
        measured = [aggregate for aggregate, grain in grains.items() if grain <= inside]
        own = [part for part in where if inside.intersection(named_tables(part))]
        if not measured or inside.intersection(row_tables(select)):
            continue
        asked = spanning(tree, tables_of(own)) - above
        if not asked <= inside or asked.intersection(outer):
            continue  # a condition spans two branches, so neither can take it
        if own and any(grain <= above for grain in grains.values()):
            continue  # the conditions also choose which of the rows above are measured
        has_sibling = any(grain - inside - above for grain in grains.values() if not grain & inside)
        counts_for_things = (
            is_per_thing
            and step.parent == tree.root
            and not qualifier(step.key)  # few employees are anybody's `support_rep`
            and any(aggregate.function is q.Function.COUNT for aggregate in measured)
            and not _rules_out_none(select, measured)
        )
        if has_sibling or counts_for_things:
            outer[step.table] = all_of(own)
            where = [part for part in where if part not in own]
    return replace(plan.changed(where=all_of(where)), outer=outer)


def _rules_out_none(select: q.Select, measured: list[q.Aggregate]) -> bool:
    """Whether the block wants only the highest figures, or counts above some number."""
    first = select.order_by[0] if select.order_by else None
    if select.limit and first and first.descending and first.expression in measured:
        return True
    for test in parts(select.having):
        match test:
            case q.Comparison(left, q.Comparator.GT | q.Comparator.GE as comparator, q.Number(least)) if (
                left in measured and (least >= 0 if comparator is q.Comparator.GT else least > 0)
            ):
                return True
    return False
