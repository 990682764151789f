"""Reading a whole statement: its text, its set operations and the subqueries in its FROMs."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from sketchsql.query import tree as q
from sketchsql.query.reader.blocks import read_block
from sketchsql.query.reader.expressions import aggregate_call
from sketchsql.query.reader.scope import Scope, Setting
from sketchsql.query.reader.syntax import bare, bare_query, only_has
from sketchsql.query.reader.unsayable import Cause, Unsayable

if TYPE_CHECKING:
    from sketchsql.join import KeyGraph

LONGEST_SQL = 20_000
_OPERATORS = {
    exp.Union: q.SetOperator.UNION,
    exp.Intersect: q.SetOperator.INTERSECT,
    exp.Except: q.SetOperator.EXCEPT,
}


def read_sql(
    sql: str,
    graph: KeyGraph,
    dialect: str = "sqlite",
    today: date | None = None,
    *,
    exact_joins: bool = False,
) -> q.Query:
    """The `Query` that means what one SELECT does, in canonical form. Raises `Unsayable` if there is none.

    Training sets join the right tables by a wrong key column now and then, or forget an ON. Such a join
    is read as the one along the keys, unless `exact_joins` is set.
    """
    try:
        return read_query(
            parse(sql, dialect), Scope(Setting(graph, today or date.today(), exact_joins, read_query))
        )
    except RecursionError:
        raise Unsayable(Cause.TOO_LARGE) from None


def parse(sql: str, dialect: str) -> exp.Expr:
    if len(sql) > LONGEST_SQL:
        raise Unsayable(Cause.TOO_LARGE, f"over {LONGEST_SQL:,} characters")
    try:
        statements = [
            one for one in sqlglot.parse(sql, read=dialect) if one and not isinstance(one, exp.Semicolon)
        ]
    except SqlglotError as error:
        raise Unsayable(Cause.SYNTAX, str(error).partition("\n")[0]) from None
    if len(statements) != 1:
        raise Unsayable(Cause.NOT_SELECT)
    return statements[0]


def read_query(node: exp.Expr, outer: Scope) -> q.Query:
    node = bare_query(node)
    if isinstance(node, exp.SetOperation):
        return _compound(node, outer)
    if not isinstance(node, exp.Select):
        raise Unsayable(Cause.NOT_SELECT)
    source = node.args.get("from_")
    if source and isinstance(source.this, exp.Subquery):
        only_has(node, "expressions", "from_")
        inner = read_query(source.this, outer)
        if isinstance(inner, q.Summary) or not all(
            isinstance(bare(item), exp.Count) and bare(item).this.is_star for item in node.expressions
        ):
            raise Unsayable(Cause.DERIVED_TABLE)
        return q.Summary((q.Function.COUNT,), inner)
    return read_block(node, Scope(outer.setting, outer))


def _compound(node: exp.SetOperation, outer: Scope) -> q.Compound:
    if not node.args.get("distinct") or any(node.args.get(name) for name in ("order", "limit", "offset")):
        raise Unsayable(Cause.SET_OPERATION, "ALL, or an ORDER BY or LIMIT of the whole")
    only_has(node, "this", "expression", "distinct")
    left, right = read_query(node.this, outer), read_query(node.expression, outer)
    if isinstance(left, q.Summary) or not isinstance(right, q.Select):
        raise Unsayable(Cause.SET_OPERATION, node)
    return _extended(left, _OPERATORS[type(node)], right)


def _extended(chain: q.Select | q.Compound, operator: q.SetOperator, last: q.Select) -> q.Compound:
    if isinstance(chain, q.Select):
        return q.Compound(operator, chain, last)
    return replace(chain, right=_extended(chain.right, operator, last))
