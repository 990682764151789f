"""The LEFT JOINs that `Query` can say."""

from __future__ import annotations

from sqlglot import exp

from sketchsql.join import JoinTree
from sketchsql.query import tree as q
from sketchsql.query.logic import parts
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


def check_left_join(table: str, select: q.Select, tree: JoinTree, scope: Scope) -> None:
    """Refuse a LEFT JOIN, unless it keeps no more rows than the block does without saying so."""
    step = next((step for step in tree.steps if step.table == table), None)
    if any(_rejects_null(condition, table) for condition in parts(select.where)):
        return
    key = step.key if step and step.follows_key else None
    always_matches = key and not any(scope.schema.column(key.table, name).nullable for name in key.columns)
    if not always_matches and not _only_counted(table, select):
        raise Unsayable(Cause.OUTER_JOIN, table)


def _rejects_null(condition: q.Condition, table: str) -> bool:
    if isinstance(condition, q.And | q.Or):
        combine = any if isinstance(condition, q.And) else all
        return combine(_rejects_null(part, table) for part in condition.conditions)
    asks_for_nothing = isinstance(condition, q.Missing) or (
        isinstance(condition, q.Not) and isinstance(condition.condition, q.Related | q.InQuery)
    )
    return not asks_for_nothing and table in named_tables(condition)


def _only_counted(table: str, select: q.Select) -> bool:
    """Counts per thing include the things with none."""
    counts = [
        part.argument
        for part in walk_block(select)
        if isinstance(part, q.Aggregate) and part.function is q.Function.COUNT
    ]
    outside = outside_aggregates(select)
    return (
        bool(select.group_by and counts)
        and all(isinstance(counted, q.Column) for counted in counts)
        and any(table in named_tables(counted) for counted in counts)
        and table not in named_tables(outside)
    )
