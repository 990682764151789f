"""Reading `IN (SELECT key ...)` and `EXISTS` as "has related rows"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of
from sketchsql.query.reader import conditions, joins
from sketchsql.query.reader.roles import Equality, assign_roles, column_pair, key_pairs
from sketchsql.query.reader.scope import Scope
from sketchsql.query.reader.syntax import aggregates, bare, bare_query, in_block
from sketchsql.query.reader.unsayable import Cause, Unsayable
from sketchsql.query.walk import named_tables

_PLAIN_CLAUSES = {"expressions", "from_", "joins", "where", "distinct"}


def read_membership(left: exp.Expr, subquery: exp.Expr, scope: Scope) -> q.Related | None:
    """`left IN subquery`, if it follows a key."""
    opened = _open(subquery, scope, left)
    return _related(*opened, scope) if opened else None


def read_exists(subquery: exp.Expr, scope: Scope) -> q.Related | q.InQuery:
    if not (opened := _open(subquery, scope)):
        raise Unsayable(Cause.CORRELATED, subquery)
    if related := _related(*opened, scope):
        return related
    inner, written, links = opened
    if len(links) > 1 or written.optional:
        raise Unsayable(Cause.CORRELATED, subquery)
    [(own, far)] = links
    tree = joins.tree_of([source.table.name for source in inner.sources], scope.setting.graph)
    values = q.Select((far.column,), _where(inner, written, joins.check_joins(written, tree, inner)))
    return q.InQuery(
        own.column, replace(values, tables=joins.unnamed_tables(named_tables(values), tree, inner))
    )


def subquery_links(filters: list[exp.Expr], scope: Scope) -> Iterator[Equality]:
    """The equalities that tie the block's tables to those of its IN and EXISTS subqueries."""
    for node in (part for condition in filters for part in in_block(condition)):
        opened = None
        if isinstance(node, exp.In) and node.args.get("query"):
            opened = _open(node.args["query"], scope, node.this)
        elif isinstance(node, exp.Exists):
            opened = _open(node.this, scope)
        yield from opened[2] if opened else ()


def _open(
    subquery: exp.Expr, scope: Scope, left: exp.Expr | None = None
) -> tuple[Scope, joins.From, list[Equality]] | None:
    """The scope and FROM of a subquery that only filters, and its links (outer, inner) with `scope`."""
    select = bare_query(subquery)
    if not isinstance(select, exp.Select) or aggregates(select) or not select.args.get("from_"):
        return None
    if any(value and name not in _PLAIN_CLAUSES for name, value in select.args.items()):
        return None
    if not isinstance(select.args["from_"].this, exp.Table):
        return None
    inner = Scope(scope.setting, scope)
    written = joins.read_from(select, inner)
    links = []
    if left is not None:
        outer_sides = left.expressions if isinstance(left, exp.Tuple) else [left]
        if len(outer_sides) != len(select.expressions):
            return None
        for outer_side, inner_side in zip(outer_sides, select.expressions, strict=True):
            own, far = scope.find(outer_side), inner.find(inner_side)
            if not own or not far:
                return None
            links.append((own, far))
    filters = []
    for condition in written.filters:
        link = _correlation(condition, inner, scope)
        links += [link] if link else []
        filters += [] if link else [condition]
    return (inner, replace(written, filters=filters), links) if links else None


def _correlation(node: exp.Expr, inner: Scope, outer: Scope) -> Equality | None:
    if isinstance(node := bare(node), exp.EQ):
        for outer_side, inner_side in ((node.this, node.expression), (node.expression, node.this)):
            own, far = outer.find(outer_side), inner.find(inner_side)
            if own and far and not inner.find(outer_side):
                return own, far
    return None


def _related(inner: Scope, written: joins.From, links: list[Equality], scope: Scope) -> q.Related | None:
    """None unless the join tree from the owner goes through exactly the subquery's tables, by `links`."""
    graph = scope.setting.graph
    assign_roles(inner, [*written.joins, *links], subquery_links(written.filters, inner))
    owner = links[0][0].column.table
    tables = [source.table.name for source in inner.sources]
    if written.optional or owner in tables or len({graph.component(table) for table in [owner, *tables]}) > 1:
        return None
    tree = joins.tree_of([owner, *tables], graph)
    leaving = [step.key for step in tree.steps if owner in (step.key.table, step.key.target)]
    if len(tree.tables) != len(tables) + 1 or len(leaving) != 1:
        return None
    if set(key_pairs(leaving[0])) != set(map(column_pair, links)):
        return None
    where = _where(inner, written, joins.check_joins(written, joins.tree_of(tables, graph), inner))
    named = named_tables(where) if where else ()
    farthest_first = sorted(
        tables, key=lambda table: (-len(joins.tree_of([owner, table], graph).tables), table)
    )
    for table in farthest_first:
        if joins.same_tree(joins.tree_of([owner, table, *named], graph), tree):
            return q.Related(owner, table, where)
    return None


def _where(inner: Scope, written: joins.From, extra: list[q.Condition]) -> q.Condition | None:
    return all_of([*(conditions.read_condition(node, inner) for node in written.filters), *extra])
