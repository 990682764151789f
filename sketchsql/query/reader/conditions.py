"""Reading conditions."""

from __future__ import annotations

import re

from sqlglot import exp

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.query.logic import any_of, every, negate
from sketchsql.query.reader import dates, expressions, related
from sketchsql.query.reader.literals import constant, typed
from sketchsql.query.reader.scope import Scope
from sketchsql.query.reader.syntax import bare, only_has
from sketchsql.query.reader.unsayable import Cause, Unsayable

_COMPARATORS: dict[type[exp.Expr], q.Comparator] = {
    exp.EQ: q.Comparator.EQ,
    exp.NEQ: q.Comparator.NE,
    exp.LT: q.Comparator.LT,
    exp.LTE: q.Comparator.LE,
    exp.GT: q.Comparator.GT,
    exp.GTE: q.Comparator.GE,
}
_MIRRORED = str.maketrans("<>", "><")
_POSITIONS = {
    (True, True): q.Position.CONTAINS,
    (False, True): q.Position.STARTS,
    (True, False): q.Position.ENDS,
}


def read_condition(node: exp.Expr, scope: Scope) -> q.Condition:
    node = scope.resolve(node)
    if isinstance(node, exp.And):
        return every(read_condition(part, scope) for part in node.flatten(unnest=False))
    if isinstance(node, exp.Or):
        return any_of(read_condition(part, scope) for part in node.flatten(unnest=False))
    if isinstance(node, exp.Not):
        return negate(read_condition(node.this, scope))
    escape = None
    if isinstance(node, exp.Escape):
        node, escape = node.this, node.expression.name
    test = _like(node, escape, scope) if isinstance(node, exp.Like | exp.ILike) else _test(node, scope)
    return negate(test) if node.args.get("negate") else test


def _test(node: exp.Expr, scope: Scope) -> q.Condition:
    if type(node) in _COMPARATORS:
        return _comparison(node.this, _COMPARATORS[type(node)], node.expression, scope)
    if isinstance(node, exp.Between):
        return _between(node, scope)
    if isinstance(node, exp.In):
        return _in(node, scope)
    if isinstance(node, exp.Exists):
        return related.read_exists(node.this, scope)
    if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
        return q.Missing(expressions.read_expression(node.this, scope))
    if isinstance(node, exp.Is) and constant(node.expression, scope):
        return _comparison(node.this, q.Comparator.EQ, node.expression, scope)
    if isinstance(node, exp.Column):
        column = scope.column(node)
        if scope.schema.column(column.table, column.name).type is ColumnType.BOOLEAN:
            return q.Comparison(column, q.Comparator.EQ, q.Flag(True))
    raise Unsayable(Cause.CONDITION, node)


def _comparison(first: exp.Expr, comparator: q.Comparator, second: exp.Expr, scope: Scope) -> q.Condition:
    first, second = scope.resolve(first), scope.resolve(second)
    if constant(first, scope) or isinstance(first, exp.Subquery):
        first, comparator, second = second, q.Comparator(comparator.translate(_MIRRORED)), first
    if constant(first, scope):
        raise Unsayable(Cause.SCALAR_SUBQUERY if isinstance(second, exp.Subquery) else Cause.CONDITION, first)
    if year := dates.constant_year(second, scope.setting.today):
        second = exp.Literal.number(year)
    literal = constant(second, scope)
    if literal and (by_field := _field_comparison(first, comparator, literal, scope)):
        return by_field
    left = expressions.read_expression(first, scope)
    if isinstance(second, exp.Subquery):
        return q.Comparison(left, comparator, _one_column(second, scope))
    if (scaled := _scaled_subquery(second)) is not None:
        return q.Comparison(left, comparator, _one_column(scaled, scope))
    if isinstance(left, q.DateBucket) and (period := _bucket_period(left, first, second, scope)):
        return _period_comparison(left.column, comparator, period)
    if literal is None:
        return q.Comparison(left, comparator, expressions.read_expression(second, scope))
    value = typed(literal, left, comparator, scope)
    if isinstance(value, q.Period):
        return _period_comparison(left, comparator, value)
    return q.Comparison(left, comparator, value)


def _scaled_subquery(node: exp.Expr) -> exp.Expr | None:
    """`2 * (SELECT avg(x) ...)` as `(SELECT 2 * avg(x) ...)`."""
    if not isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Div):
        return None
    for side, other in (("this", "expression"), ("expression", "this")):
        select = node.args[side].unnest()
        if isinstance(select, exp.Select) and len(select.expressions) == 1 and node.args[other].is_number:
            select = select.copy()
            scaled = type(node)(**{side: bare(select.expressions[0]), other: node.args[other].copy()})
            select.set("expressions", [scaled])
            return select
    return None


def _period_comparison(left: q.Expression, comparator: q.Comparator, period: q.Period) -> q.Condition:
    if comparator is q.Comparator.EQ:
        return q.Within(left, period)
    if comparator is q.Comparator.NE:
        return q.Not(q.Within(left, period))
    return q.Comparison(left, comparator, period)


def _bucket_period(bucket: q.DateBucket, written: exp.Expr, value: exp.Expr, scope: Scope) -> q.Period | None:
    """The period that a bucket is compared with, as in `year(day) = 2024`; None if `value` varies by row."""
    literal, today = constant(value, scope), scope.setting.today
    if literal is None:
        cut = dates.date_cut(value)
        day = dates.day_of(cut[1], today) if cut and cut[0] is bucket.unit else None
        return dates.period_around(day, bucket.unit) if day else None
    label = literal.first.isoformat() if isinstance(literal, q.Period) else str(literal.value)
    if labelled := dates.labelled_period(label):
        unit, period = labelled
        whole = dates.period_around(period.first, bucket.unit)
        if unit is bucket.unit or (unit is q.Unit.DAY and whole.first == period.first):
            return whole
    raise Unsayable(Cause.DATE, f"{written} against {value}")


def _field_comparison(
    node: exp.Expr, comparator: q.Comparator, literal: q.Literal, scope: Scope
) -> q.Condition | None:
    """Tests of the quarter of the year, and of a weekday counted from Sunday: neither is a DatePart."""
    field = dates.date_field(bare(node.this) if isinstance(node, exp.Cast) else node)
    if not field or field[0] not in ("quarter", "dow") or isinstance(literal, q.Period):
        return None
    column, value = expressions.read_expression(dates.unconverted(field[1]), scope), str(literal.value)
    if (
        isinstance(column, q.Column)
        and scope.is_date(column)
        and comparator in (q.Comparator.EQ, q.Comparator.NE)
    ):
        if field[0] == "dow" and value in tuple("0123456"):
            return q.Comparison(q.DatePart(q.Part.WEEKDAY, column), comparator, q.Number(int(value) or 7))
        if field[0] == "quarter" and value in tuple("1234"):
            last = 3 * int(value)
            months = q.Between(q.DatePart(q.Part.MONTH, column), q.Number(last - 2), q.Number(last))
            return months if comparator is q.Comparator.EQ else q.Not(months)
    raise Unsayable(Cause.DATE, node)


def _between(node: exp.Between, scope: Scope) -> q.Condition:
    only_has(node, "this", "low", "high")
    low = _comparison(node.this, q.Comparator.GE, node.args["low"], scope)
    high = _comparison(node.this, q.Comparator.LE, node.args["high"], scope)
    match low, high:
        case q.Comparison(left, q.Comparator.GE, q.Period(first, _)), q.Comparison(_, _, q.Period(_, last)):
            return q.Within(left, q.Period(first, last))
        case q.Comparison(left, q.Comparator.GE, start), q.Comparison(_, q.Comparator.LE, end):
            if isinstance(start, q.Literal) and isinstance(end, q.Literal):
                if isinstance(start, q.Period) and isinstance(end, q.Text):
                    start = (
                        q.Text(scope.resolve(node.args["low"]).name) if node.args["low"].is_string else start
                    )
                return q.Between(left, start, end)
    return every([low, high])


def _in(node: exp.In, scope: Scope) -> q.Condition:
    only_has(node, "this", "expressions", "query")
    if subquery := node.args.get("query"):
        if along_key := related.read_membership(node.this, subquery, scope):
            return along_key
        return q.InQuery(expressions.read_expression(node.this, scope), _one_column(subquery, scope))
    if not node.expressions:
        raise Unsayable(Cause.CONDITION, node)
    return any_of(_comparison(node.this, q.Comparator.EQ, value, scope) for value in node.expressions)


def _one_column(node: exp.Expr, scope: Scope) -> q.Query:
    query = scope.setting.read_query(node, scope)
    if scope.width(query) != 1:
        raise Unsayable(Cause.SYNTAX, "a subquery in a condition selects several columns")
    return query


def _like(node: exp.Expr, escape: str | None, scope: Scope) -> q.Condition:
    pattern = constant(_any_case(node.expression), scope)
    if not isinstance(pattern, q.Text | q.Number):
        raise Unsayable(Cause.CONDITION, node)
    text, position = _pattern(str(pattern.value), escape)
    subject = _any_case(node.this)
    if position is None:
        return _comparison(subject, q.Comparator.EQ, exp.Literal.string(text), scope)
    left = expressions.read_expression(subject, scope)
    column = scope.definition_of(left)
    is_iso = column is not None and column.type.is_temporal and not column.date_format
    if is_iso and position is not q.Position.ENDS and (labelled := dates.labelled_period(text.rstrip("- "))):
        return q.Within(left, labelled[1])
    return q.TextMatch(left, position, q.Text(text))


def _any_case(node: exp.Expr) -> exp.Expr:
    """Matching text ignores case already."""
    node = bare(node)
    while isinstance(node, exp.Lower | exp.Upper) or (
        isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.TEXT_TYPES)
    ):
        node = bare(node.this)
    return node


def _pattern(pattern: str, escape: str | None) -> tuple[str, q.Position | None]:
    """The text of a LIKE pattern and where it must be. An underscore inside a word is taken for itself."""
    tokens: list[str] = re.findall(f"{re.escape(escape)}.|." if escape else ".", pattern, re.DOTALL)
    start, end = 0, len(tokens)
    while start < end and tokens[start] == "%":
        start += 1
    while start < end and tokens[end - 1] == "%":
        end -= 1
    body = tokens[start:end]
    wild = any(
        token == "%"
        or (
            token == "_" and not (0 < place < len(body) - 1 and (body[place - 1] + body[place + 1]).isalnum())
        )
        for place, token in enumerate(body)
    )
    if wild or not body:
        raise Unsayable(Cause.PATTERN, pattern)
    return "".join(token[-1] for token in body), _POSITIONS.get((start > 0, end < len(tokens)))
