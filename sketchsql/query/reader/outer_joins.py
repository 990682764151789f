"""The LEFT JOINs that `Query` can say."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from sqlglot import exp

from sketchsql.join import JoinTree
from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, parts
from sketchsql.query.reader.canonical import outside_aggregates
from sketchsql.query.reader.joins import add_tables, as_equality
from sketchsql.query.reader.scope import Scope
from sketchsql.query.reader.syntax import conjuncts, in_block
from sketchsql.query.reader.unsayable import Cause, Unsayable
from sketchsql.query.walk import named_tables, walk_block


def without_anti_joins(select: exp.Select, scope: Scope) -> exp.Select:
    """Write `LEFT JOIN t ON ... WHERE t.key IS NULL` as `NOT EXISTS`."""
    for place, join in reversed(list(enumerate(select.args.get("joins") or ()))):
        if join.side == "LEFT" and join.args.get("on") and select.args.get("where"):
            select = _as_not_exists(select.copy(), place, Scope(scope.setting, scope.outer)) or select
    return select


def _as_not_exists(select: exp.Select, place: int, scope: Scope) -> exp.Select | None:
    add_tables(select, scope)
    source, join = scope.sources[place + 1], select.args["joins"][place].pop()
    on = conjuncts(join.args["on"])
    never_null = {
        side.name for part in on for side in as_equality(part, scope) or () if side.source is source
    }
    never_null.update(source.table.primary_key, (c.name for c in source.table.columns if not c.nullable))
    for condition in conjuncts(select.args["where"]):
        if isinstance(condition, exp.Is) and isinstance(condition.expression, exp.Null):
            tested = None if condition.args.get("negate") else scope.find(condition.this)
            if tested and tested.source is source and tested.name in never_null:
                matches = exp.select("1").from_(join.this).where(*on)
                condition.replace(exp.Not(this=exp.Exists(this=matches)))
                used = (scope.find(part) for part in in_block(select))
                return None if any(one and one.source is source for one in used) else select
    return None


def without_left_joins(
    select: q.Select, left_joined: Mapping[str, q.Condition | None], tree: JoinTree, scope: Scope
) -> q.Select:
    """Move each ON's filter to WHERE. Refuses a LEFT JOIN that keeps rows which the block then would not."""
    for table, asked in left_joined.items():
        if any(_rejects_null(condition, table) for condition in parts(select.where)):
            continue
        key = next((step.key for step in tree.steps if step.table == table and step.follows_key), None)
        never_null = key and not any(scope.schema.column(key.table, name).nullable for name in key.columns)
        if key and never_null and not asked and key.table not in left_joined:
            continue
        if not _only_counted(table, left_joined, select, tree) or (asked and named_tables(asked) != (table,)):
            raise Unsayable(Cause.OUTER_JOIN, table)
    return replace(select, where=all_of([*left_joined.values(), select.where])) if left_joined else select


def _rejects_null(condition: q.Condition, table: str) -> bool:
    if isinstance(condition, q.And | q.Or):
        combine = any if isinstance(condition, q.And) else all
        return combine(_rejects_null(part, table) for part in condition.conditions)
    asks_for_nothing = isinstance(condition, q.Missing) or (
        isinstance(condition, q.Not) and isinstance(condition.condition, q.Related | q.InQuery)
    )
    return not asks_for_nothing and table in named_tables(condition)


def _only_counted(table: str, left_joined: Collection[str], select: q.Select, tree: JoinTree) -> bool:
    """Whether the table only leads to what is counted. Counts per thing include the things with none."""
    counts = [
        part.argument
        for part in walk_block(select)
        if isinstance(part, q.Aggregate) and part.function is q.Function.COUNT
    ]
    counted = [value.table for value in counts if isinstance(value, q.Column) and value.table in left_joined]
    return (
        bool(select.group_by)
        and not any(isinstance(value, q.Rows) for value in counts)
        and any(step.table == table for far in counted for step in tree.path(tree.root, far))
        and table not in named_tables(outside_aggregates(select))
    )
