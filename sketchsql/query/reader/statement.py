"""Reading a whole statement: its text, its set operations and the subqueries in its FROMs."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, TypeVar

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from sketchsql.query import tree as q
from sketchsql.query.reader.blocks import read_block
from sketchsql.query.reader.derived import fold, from_first_subquery, has_window, inline_ctes, is_projection
from sketchsql.query.reader.expressions import FUNCTIONS
from sketchsql.query.reader.naming import with_names
from sketchsql.query.reader.scope import Scope, Setting
from sketchsql.query.reader.syntax import bare, bare_query, only_has, whole_number
from sketchsql.query.reader.unsayable import Cause, Unsayable
from sketchsql.query.writer.render import find_dialect

if TYPE_CHECKING:
    from sketchsql.join import KeyGraph

Rows = TypeVar("Rows", bound=q.Select | q.Compound)
LONGEST_SQL = 20_000
_MOST_JOINS_WITHOUT_ON = 8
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
    setting = Setting(graph, today or date.today(), exact_joins, read_query)
    try:
        query = read_query(inline_ctes(parse(sql, dialect)), Scope(setting))
        return with_names(query, graph, setting.today, dialect)
    except RecursionError:
        raise Unsayable(Cause.TOO_LARGE) from None


def parse(sql: str, dialect: str) -> exp.Expr:
    if len(sql) > LONGEST_SQL:
        raise Unsayable(Cause.TOO_LARGE, f"over {LONGEST_SQL:,} characters")
    language = find_dialect(dialect)
    try:
        tokens = language.tokenize(sql)
        _check_joins_have_conditions(tokens)
        parsed = language.parser().parse(tokens, sql)
    # Its builders index into the arguments of functions, and fail in their own ways on too few.
    except (SqlglotError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise Unsayable(Cause.SYNTAX, str(error).partition("\n")[0]) from None
    statements = [one for one in parsed if one and not isinstance(one, exp.Semicolon)]
    if len(statements) != 1:
        raise Unsayable(Cause.NOT_SELECT)
    if broken := next((node for node in statements[0].walk() if node.error_messages()), None):
        raise Unsayable(Cause.SYNTAX, f"{broken.key} lacks an argument")
    return statements[0]


def _check_joins_have_conditions(tokens: list[Token]) -> None:
    """sqlglot tries every way to nest a run of JOINs without ON, which takes exponential time."""
    run = 0
    for token in tokens:
        if token.token_type in (TokenType.ON, TokenType.USING):
            run = max(run - 1, 0)
        elif token.token_type is TokenType.JOIN and (run := run + 1) > _MOST_JOINS_WITHOUT_ON:
            raise Unsayable(Cause.TOO_LARGE, "many JOINs with no ON")


def read_query(node: exp.Expr, outer: Scope) -> q.Query:
    node = bare_query(node)
    if isinstance(node, exp.SetOperation):
        return _compound(node, outer)
    if not isinstance(node, exp.Select):
        raise Unsayable(Cause.NOT_SELECT)
    if not node.args.get("from_"):
        return read_query(from_first_subquery(node), outer)
    source = node.args["from_"].this
    if not isinstance(source, exp.Subquery):
        return read_block(node, Scope(outer.setting, outer))
    if node.args.get("joins") or source.alias_column_names:
        raise Unsayable(Cause.DERIVED_TABLE, source)
    inner = bare_query(source)
    if _clauses(node) == {"expressions", "from_"} and node.expressions == [exp.Star()]:
        return read_query(inner, outer)
    if summary := _summary(node, inner, outer):
        return summary
    if not isinstance(inner, exp.Select):
        raise Unsayable(Cause.DERIVED_TABLE, source)
    return read_query(fold(node, inner), outer)


def _clauses(select: exp.Select) -> set[str]:
    return {name for name, clause in select.args.items() if clause}


def _summary(node: exp.Select, inner: exp.Expr, outer: Scope) -> q.Summary | None:
    """Plain aggregates over one column of a subquery."""
    calls = [bare(item) for item in node.expressions]
    if not _clauses(node) <= {"expressions", "from_", "where"} or not calls:
        return None
    if not all(type(call) in FUNCTIONS and not call.expressions for call in calls):
        return None
    arguments = [
        bare(call.this) for call in calls if call.this and not call.this.is_star and not call.this.is_int
    ]
    if not all(isinstance(argument, exp.Column) for argument in arguments):
        return None
    names = {argument.name.lower() for argument in arguments}
    where = node.args.get("where")
    if len(names) > 1 or (is_projection(inner) and (where or has_window(inner) or (names and inner.is_star))):
        return None
    if not all(isinstance(call, exp.Count) or isinstance(bare(call.this), exp.Column) for call in calls):
        return None
    if where and not isinstance(inner, exp.Select):
        return None
    rows = (
        fold(exp.select("*").where(where.this), inner) if isinstance(inner, exp.Select) and where else inner
    )
    source = read_query(rows, outer)
    if isinstance(source, q.Summary):
        raise Unsayable(Cause.DERIVED_TABLE, inner)
    if names:
        source = _with_last(_position(arguments[0], inner), source)
        counts_values = any(isinstance(call, exp.Count) and call.this in arguments for call in calls)
        if counts_values and not _never_missing(source, outer):
            raise Unsayable(Cause.DERIVED_TABLE, "a count of a column that may be missing")
    return q.Summary(tuple(FUNCTIONS[type(call)] for call in calls), source)


def _position(key: exp.Expr, query: exp.Expr) -> int:
    """Which of a query's columns, from 0, a name or a number refers to."""
    for arm in _arms(query):
        for place, item in enumerate(arm.expressions):
            named = isinstance(key, exp.Column) and item.alias_or_name.lower() == key.name.lower()
            if named or bare(item) == key or (key.is_int and whole_number(key) == place + 1):
                return place
    raise Unsayable(Cause.UNKNOWN_COLUMN, key)


def _arms(query: exp.Expr) -> list[exp.Select]:
    """The SELECTs that name a query's columns."""
    query = bare_query(query)
    if isinstance(query, exp.SetOperation):
        return _arms(query.this) + _arms(query.expression)
    if not isinstance(query, exp.Select):
        return []
    if query.expressions == [exp.Star()] and query.args.get("from_") and not query.args.get("joins"):
        return _arms(query.args["from_"].this)
    return [] if any(item.is_star for item in query.expressions) else [query]


def _with_last(place: int, query: Rows) -> Rows:
    """The query with one of its columns moved to the end."""
    if isinstance(query, q.Compound):
        return replace(query, left=_with_last(place, query.left), right=_with_last(place, query.right))
    items = query.items
    return replace(query, items=(*items[:place], *items[place + 1 :], *items[place : place + 1]))


def _never_missing(query: q.Select | q.Compound, scope: Scope) -> bool:
    if isinstance(query, q.Compound):
        return _never_missing(query.left, scope) and _never_missing(query.right, scope)
    item = query.items[-1]
    if isinstance(item, q.Column):
        table = scope.schema.table(item.table)
        return item.name in table.primary_key or not table.column(item.name).nullable
    return isinstance(item, q.Aggregate) and item.function is q.Function.COUNT


def _compound(node: exp.SetOperation, outer: Scope) -> q.Compound:
    if not node.args.get("distinct") or node.args.get("limit"):
        raise Unsayable(Cause.SET_OPERATION, "ALL, or a LIMIT on the whole")
    only_has(node, "this", "expression", "distinct", "order")
    left, right = read_query(node.this, outer), read_query(node.expression, outer)
    if isinstance(left, q.Summary) or not isinstance(right, q.Select):
        raise Unsayable(Cause.SET_OPERATION, node)
    if outer.width(left) != outer.width(right):
        raise Unsayable(Cause.SYNTAX, "the two sides select different numbers of columns")
    if not right.limit:
        right = replace(right, order_by=())
    if order := node.args.get("order"):
        # The last arm's order, if it has no limit, is that of the whole.
        if right.limit or any(isinstance(item, q.Rows) for item in right.items):
            raise Unsayable(Cause.SET_OPERATION, order)
        keys = [
            q.SortKey(right.items[_position(key.this, node)], bool(key.args.get("desc")))
            for key in order.expressions
        ]
        right = replace(right, order_by=tuple(keys))
    return _extended(left, _OPERATORS[type(node)], right)


def _extended(chain: q.Select | q.Compound, operator: q.SetOperator, last: q.Select) -> q.Compound:
    if isinstance(chain, q.Select):
        return q.Compound(operator, chain if chain.limit else replace(chain, order_by=()), last)
    return replace(chain, right=_extended(chain.right, operator, last))
