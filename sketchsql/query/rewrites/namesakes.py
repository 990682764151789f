"""Two things with one name stay two."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from sketchsql.data.schema import Table
from sketchsql.join.naming import column_stems, table_stems
from sketchsql.query import tree as q
from sketchsql.query.logic import all_of
from sketchsql.query.rewrites.grain import grain_of, identified_tables
from sketchsql.query.walk import named_tables
from sketchsql.query.writer.facts import aggregates_of, is_grouped, row_tables, row_values, tables_of
from sketchsql.query.writer.joins import fixed_by, key_columns
from sketchsql.query.writer.plan import Plan, Setting

_NAME_PARTS = {
    "first",
    "last",
    "full",
    "given",
    "family",
    "middle",
    "display",
    "legal",
    "short",
    "long",
    "f",
    "l",
}
_NAME_WORDS = {"name", "surname", "forename", "fname", "lname", "firstname", "lastname", "fullname"}


def group_by_identity(plan: Plan, setting: Setting) -> Plan:
    """Group by a table's key too, where its name stands for its rows and other rows are measured."""
    if not (plan.select.group_by and plan.joins.steps):
        return plan
    plan = _with_keys_of_targets(plan, setting)
    measured = {table for aggregate in aggregates_of(plan.select) for table in grain_of(aggregate, plan)}
    keys, identified = plan.select.group_by, identified_tables(plan, setting)
    for key in keys:
        if (
            isinstance(key, q.Column)
            and key.table not in identified
            and _names_a_row(key, setting)
            and measured - fixed_by(plan.joins, [key.table])
        ):
            keys = (*setting.identity(key.table), *keys)
    return plan.changed(group_by=tuple(dict.fromkeys(keys)))


def _with_keys_of_targets(plan: Plan, setting: Setting) -> Plan:
    """Grouping by `orders.customer_id` is grouping by customer, when customers are shown."""
    select, identified = plan.select, identified_tables(plan, setting)
    same: dict[q.Expression, q.Expression] = {}
    for step in (step if step.follows_key else step.reversed() for step in plan.joins.steps):
        sources, targets = key_columns(step)
        is_shown = step.table in row_tables(select) and step.parent not in identified
        if is_shown and set(sources) <= set(select.group_by):
            same.update(zip(sources, targets, strict=True))
    other_items = setting.spelled_out(tuple(item for item in select.items if item not in same))
    others = (*select.order_by, select.having, select.limit, *other_items)
    read = [value for part in others if part for value in row_values(part)]
    owners = {value.owner for value in read if isinstance(value, q.Related)}  # whose keys are read too
    if not same or any(value in same for value in read) or owners.intersection(tables_of(same)):
        return plan
    items, keys = (tuple(same.get(part, part) for part in parts) for parts in (select.items, select.group_by))
    return plan.changed(items=items, group_by=keys)


def compare_things_not_names(node: q.Node, setting: Setting) -> q.Node:
    """ "Customers except those with orders" must not lose a customer whose namesake has some."""
    if not isinstance(node, q.Compound) or not isinstance(node.right, q.Select):
        return node
    left, right, items = node.left, node.right, node.left.items
    if node.operator is q.SetOperator.UNION or items != right.items or right.order_by or left.order_by:
        return node
    columns = [item for item in items if isinstance(item, q.Column)]
    if (
        len(columns) < len(items)
        or len(tables_of(items)) > 1
        or not any(_names_a_row(c, setting) for c in columns)
    ):
        return node
    table, identity = columns[0].table, setting.identity(columns[0].table)
    if len(identity) != 1 or any(is_grouped(arm) or arm.limit for arm in (left, right)):
        return node
    if not any(setting.graph.join_tree(named_tables(arm)).repeats(table) for arm in (left, right)):
        return node  # with no other rows involved, the question is about the names themselves
    first, second = (
        q.InQuery(identity[0], replace(arm, items=identity, distinct=False)) for arm in (left, right)
    )
    kept = left.where if named_tables(left) == (table,) else first
    return q.Select(items, all_of([kept, q.Not(second) if node.operator is q.SetOperator.EXCEPT else second]))


def _names_a_row(column: q.Column, setting: Setting) -> bool:
    table = setting.schema.table(column.table)
    return setting.column(column).unique or column.name in _name_columns(table)


@lru_cache(maxsize=1024)
def _name_columns(table: Table) -> frozenset[str]:
    """A title serves only where there is no name: an employee's title is a job."""
    own = {*table_stems(table), *_NAME_PARTS}
    if len(table_stems(table)) == 1:
        own |= {table_stems(table)[0][:length] for length in range(1, 5)}  # as in `cust_name`
    rest = {name: set(words) - own for name, words in column_stems(table).items()}
    for marks in (_NAME_WORDS, {"title", "label"}, set()):
        if found := [name for name, words in rest.items() if words <= marks and (words or not marks)]:
            return frozenset(found)
    return frozenset()
