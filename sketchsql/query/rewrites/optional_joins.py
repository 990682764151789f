"""A row is not lost for want of a related row that the question did not demand."""

from __future__ import annotations

from dataclasses import replace

from sqlglot import exp

from sketchsql.join import JoinTree
from sketchsql.query import tree as q
from sketchsql.query.rewrites.grain import grain_of, thing_of
from sketchsql.query.walk import has_aggregate, named_tables
from sketchsql.query.writer.block import Block
from sketchsql.query.writer.facts import (
    aggregates_of,
    row_tables,
    row_values,
    tables_of,
)
from sketchsql.query.writer.joins import branch, key_columns, spanning
from sketchsql.query.writer.plan import Plan, Setting
from sketchsql.query.writer.syntax import (
    Sql,
    binary,
    is_null,
    negation,
)


def keep_unmatched_rows(plan: Plan, setting: Setting) -> Plan:
    tree = plan.joins
    if not tree.steps:
        return plan
    demanded = _demanded(plan, setting)
    for table, asked in plan.outer.items():
        inside = branch(tree, tree.path(tree.root, table)[-1]).tables
        demanded |= _needed_by(asked, tree).intersection(inside)
    for step in reversed(tree.steps):
        if step.table in demanded and step.table not in plan.outer:
            demanded.add(step.parent)

    outer, certain = dict(plan.outer), {tree.root}
    for step in (step for step in tree.steps if step.table not in plan.outer):
        always_matches = step.follows_key and not any(map(setting.is_nullable, key_columns(step)[0]))
        if step.table not in demanded and not (always_matches and step.parent in certain):
            outer[step.table] = None
        elif step.parent in certain:
            certain.add(step.table)
    return replace(plan, outer=outer)


def _demanded(plan: Plan, setting: Setting) -> set[str]:
    """The tables without a row of which a row of the join is of no use."""
    select, tree = plan.select, plan.joins
    demanded = {*select.tables, *_needed_by(select.where, tree)}
    if select.group_by and thing_of(plan, setting) != tree.root:
        demanded.update(tables_of(select.group_by))
    if aggregates := aggregates_of(select):
        if not plan.outer:
            demanded |= set.intersection(*(spanning(tree, grain_of(each, plan)) for each in aggregates))
        return demanded
    shown = tables_of(value for item in select.items for value in row_values(item))
    listed = spanning(tree, row_tables(select))
    demanded.update(step.table for step in tree.steps if step.to_many and step.table in listed)
    return demanded if tree.root in shown else demanded.union(shown[:1])


def _needed_by(condition: q.Condition | None, tree: JoinTree) -> set[str]:
    """The tables that must have a row for the condition to hold."""
    match condition:
        case None:
            return set()
        case q.And(parts):
            return set.union(*(_needed_by(part, tree) for part in parts))
        case q.Or(parts):
            return set.intersection(*(_needed_by(part, tree) for part in parts))
    if _holds_without_a_row(condition):
        return spanning(tree, _child_tables_behind(condition, tree))
    return spanning(tree, named_tables(condition))


def _holds_without_a_row(node: q.Node) -> bool:
    return isinstance(node, q.Missing) or (
        isinstance(node, q.Not) and isinstance(node.condition, q.Related | q.InQuery)
    )


def _child_tables_behind(node: q.Node, tree: JoinTree) -> list[str]:
    """A customer with no city has no city name, but one with no orders has no unshipped order."""
    reached = spanning(tree, named_tables(node))
    return [step.table for step in tree.steps if step.to_many and step.table in reached]


def reject_made_up_rows(node: q.Node, sql: Sql, block: Block) -> Sql:
    """The empty row that a LEFT JOIN makes up for a child table passes no test."""
    if not (block.plan.outer and _holds_without_a_row(node)) or has_aggregate(node):
        return sql
    children = _child_tables_behind(node, block.plan.joins)
    marker = block.row_marker(children[-1]) if children else None
    return binary(exp.And, negation(is_null(marker)), sql) if marker else sql
