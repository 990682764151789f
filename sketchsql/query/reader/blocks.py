"""Reading one SELECT whose FROM holds only tables."""

from __future__ import annotations

from dataclasses import replace

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of
from sketchsql.query.reader import joins
from sketchsql.query.reader.canonical import (
    count_rows,
    distinct_for_grouping,
    shared_conditions_in_where,
    with_rows,
)
from sketchsql.query.reader.conditions import read_condition
from sketchsql.query.reader.expressions import read_expression
from sketchsql.query.reader.outer_joins import without_anti_joins, without_left_joins
from sketchsql.query.reader.related import subquery_links
from sketchsql.query.reader.roles import assign_roles
from sketchsql.query.reader.scope import Scope
from sketchsql.query.reader.syntax import bare, by_position, conjuncts, only_has, select_aliases, whole_number
from sketchsql.query.reader.totals import settle_totals
from sketchsql.query.reader.unsayable import Cause, Unsayable
from sketchsql.query.walk import has_aggregate, named_tables, walk_block

_CLAUSES = (
    "expressions",
    "distinct",
    "from_",
    "joins",
    "where",
    "group",
    "having",
    "qualify",
    "order",
    "limit",
    "offset",
)


def read_block(node: exp.Select, scope: Scope) -> q.Select:
    only_has(node, *_CLAUSES)
    node = without_anti_joins(node, scope)
    written = joins.read_from(node, scope)
    scope.aliases = select_aliases(node)
    assign_roles(scope, written.joins, subquery_links(written.filters, scope))
    tree = joins.tree_of([source.table.name for source in scope.sources], scope.setting.graph)
    extra = joins.check_joins(written, tree, scope)

    group_by = tuple(read_expression(key, scope) for key in _group_keys(node, scope))
    scope.grain = joins.grain(tree, scope, {table for key in group_by for table in named_tables(key)})
    if distinct := node.args.get("distinct"):
        only_has(distinct)
    select = q.Select(
        items=tuple(value for item in node.expressions for value in _items(item, replace(scope, aliases={}))),
        where=all_of([*(read_condition(part, scope) for part in written.filters), *extra]),
        group_by=group_by,
        having=all_of(read_condition(part, scope) for part in conjuncts(node.args.get("having"))),
        order_by=_sort_keys(node.args.get("order"), node, scope),
        limit=_limit(node),
        distinct=distinct is not None,
    )
    if node.args.get("qualify"):
        select = _ranked(select, node, scope)
    if scope.totals:
        select = settle_totals(select, scope.totals)
    totals = [part for part in walk_block(select) if isinstance(part, q.Aggregate)]
    on_rows = (select.where, *select.group_by, *(total.where for total in totals))
    if not select.items or any(has_aggregate(part) for part in on_rows if part):
        raise Unsayable(Cause.SYNTAX, "nothing selected, or an aggregate where single rows are meant")
    if not group_by and any(total.overall for total in totals):
        raise Unsayable(Cause.WINDOW, "a total over all groups, with no GROUP BY")
    left_joined = {
        source.table.name: all_of(read_condition(part, scope) for part in filters)
        for source, filters in written.optional.items()
    }
    select = without_left_joins(select, left_joined, tree, scope)
    select = shared_conditions_in_where(distinct_for_grouping(count_rows(select, tree, left_joined, scope)))
    return replace(select, tables=joins.unnamed_tables(named_tables(select), tree, scope))


def _items(node: exp.Expr, scope: Scope) -> list[q.Expression]:
    if isinstance(node, exp.Star | exp.Column) and node.is_star:
        only_has(node if isinstance(node, exp.Star) else node.this)
        if not (sources := scope.named(node.text("table"))):
            raise Unsayable(Cause.UNKNOWN_TABLE, node)
        return [q.Rows(source.table.name) for source in sources]
    if isinstance(bare(node), exp.Column) and scope.resolve(node).is_string:
        raise Unsayable(Cause.UNKNOWN_COLUMN, node)
    return [read_expression(node, scope)]


def _group_keys(node: exp.Select, scope: Scope) -> list[exp.Expr]:
    if not (group := node.args.get("group")):
        return []
    only_has(group, "expressions")
    return [by_position(key, node) for key in group.expressions]


def _sort_keys(order: exp.Order | None, select: exp.Select, scope: Scope) -> tuple[q.SortKey, ...]:
    keys: list[q.SortKey] = []
    for ordered in order.expressions if order else ():
        key = by_position(ordered.this, select)
        if isinstance(key, exp.Column) and not key.table:
            # Here an alias hides a column of the same name.
            key = scope.aliases.get(key.name.lower(), key)
        if _is_rank(key) and select.args.get("qualify") and not ordered.args.get("desc"):
            keys += _sort_keys(key.args.get("order"), select, scope)
            continue
        keys.append(q.SortKey(read_expression(key, scope), bool(ordered.args.get("desc"))))
    return tuple(keys)


def _limit(node: exp.Select) -> q.Limit | None:
    if (offset := node.args.get("offset")) and whole_number(offset.expression) != 0:
        raise Unsayable(Cause.CLAUSE, "OFFSET")
    if not (limit := node.args.get("limit")):
        return None
    if (options := limit.args.get("limit_options")) and options.args.get("percent"):
        raise Unsayable(Cause.CLAUSE, limit)
    count = whole_number(limit.args.get("count") or limit.expression)
    if count is None or count < 1:
        raise Unsayable(Cause.CLAUSE, limit)
    return q.Limit(count)


def _is_rank(node: exp.Expr) -> bool:
    return isinstance(node, exp.Window) and isinstance(node.this, exp.RowNumber | exp.Rank | exp.DenseRank)


def _ranked(select: q.Select, node: exp.Select, scope: Scope) -> q.Select:
    """`QUALIFY rank() OVER (PARTITION BY p ORDER BY k) <= n` is the top n by k for each p."""
    test = bare(node.args["qualify"].this)
    window, bound = (
        scope.resolve(test.this) if isinstance(test, exp.Binary) else test,
        whole_number(test.expression),
    )
    if not _is_rank(window):
        raise Unsayable(Cause.WINDOW, test)
    count = None
    if isinstance(test, exp.LTE) or (isinstance(test, exp.EQ) and bound == 1):
        count = bound
    elif isinstance(test, exp.LT) and bound:
        count = bound - 1
    partition = [read_expression(key, scope) for key in window.args.get("partition_by") or ()]
    per = partition[0] if partition else None
    order_by = _sort_keys(window.args.get("order"), node, scope)
    # The rows come back by `per` and then by rank, so the statement may ask for that order and no other.
    asked = tuple(key for key in select.order_by if key != (per and q.SortKey(per)))
    if (
        not count
        or count < 1
        or (count > 1 and isinstance(window.this, exp.DenseRank))
        or len(partition) > 1
        or not isinstance(per, q.Column | q.DateBucket | q.DatePart | None)
        or select.limit
        or not order_by
        or asked != order_by[: len(asked)]
    ):
        raise Unsayable(Cause.WINDOW, test)
    return replace(select, items=with_rows(select.items, scope), order_by=order_by, limit=q.Limit(count, per))
