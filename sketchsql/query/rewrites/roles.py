"""A role holds only the rows that play it: not every employee is a manager."""

from __future__ import annotations

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, any_of
from sketchsql.query.walk import walk, walk_block
from sketchsql.query.writer.plan import Plan, Setting


def keep_rows_that_play_the_role(plan: Plan, setting: Setting) -> Plan:
    tree = plan.joins
    for table in tree.tables[1:] if plan.link else tree.tables:
        keys = setting.graph.role_keys(table) if setting.schema.table(table).role_of else ()
        if keys and tree.keys.isdisjoint(keys) and not _asks_who_plays(table, plan, setting):
            plays_it = any_of(q.Related(table, key.table) for key in keys)
            plan = plan.changed(where=all_of([plan.select.where, plays_it]))
    return plan


def _asks_who_plays(role: str, plan: Plan, setting: Setting) -> bool:
    """Those who manage nobody are looked for among all employees."""
    for node in walk_block(plan.select):
        if isinstance(node, q.Related) and node.owner == role:
            if not setting.graph.join_tree((role, node.table)).keys.isdisjoint(setting.graph.role_keys(role)):
                return True
        elif (
            isinstance(node, q.InQuery)
            and node.left in setting.identity(role)
            and node.left in walk(node.query)
        ):
            return True
    return False
