"""Reading values: columns, date buckets, arithmetic and aggregates."""

from __future__ import annotations

from dataclasses import replace

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of
from sketchsql.query.reader import conditions, dates
from sketchsql.query.reader.literals import constant
from sketchsql.query.reader.scope import Scope
from sketchsql.query.reader.syntax import bare, call
from sketchsql.query.reader.totals import read_total
from sketchsql.query.reader.unsayable import Cause, Unsayable
from sketchsql.query.walk import has_aggregate

_OPERATIONS: dict[type[exp.Expr], q.Operation] = {
    exp.Add: q.Operation.ADD,
    exp.Sub: q.Operation.SUBTRACT,
    exp.Mul: q.Operation.MULTIPLY,
    exp.Div: q.Operation.DIVIDE,
}
FUNCTIONS: dict[type[exp.Expr], q.Function] = {
    exp.Count: q.Function.COUNT,
    exp.Sum: q.Function.SUM,
    exp.Avg: q.Function.AVG,
    exp.Min: q.Function.MIN,
    exp.Max: q.Function.MAX,
    exp.Median: q.Function.MEDIAN,
}
_ZERO, _ONE, _HUNDRED = q.Number(0), q.Number(1), q.Number(100)


def read_expression(node: exp.Expr, scope: Scope) -> q.Expression:
    node = scope.resolve(node)
    if isinstance(literal := constant(node, scope), q.Number | q.Period):
        return literal
    if isinstance(node, exp.Column) and not node.is_star:
        return scope.column(node)
    if dated := _date_expression(node, scope):
        return dated
    if type(node) in _OPERATIONS:
        return _arithmetic(node, scope)
    if isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.NUMERIC_TYPES):
        return _cast(node, scope)
    if isinstance(node, exp.Coalesce) and [constant(other, scope) for other in node.expressions] == [_ZERO]:
        total = read_expression(node.this, scope)
        if isinstance(total, q.Aggregate) and total.function in (q.Function.SUM, q.Function.COUNT):
            return total
    if isinstance(node, exp.Window):
        return _overall(node, scope)
    if isinstance(node, exp.Subquery):
        return read_total(node, scope)
    return _aggregate(node, scope)


def _date_expression(node: exp.Expr, scope: Scope) -> q.Expression | None:
    if cut := dates.date_cut(node):
        unit, column = cut[0], read_expression(cut[1], scope)
        if unit is q.Unit.DAY and isinstance(column, q.Arithmetic) and scope.is_date(column):
            return column
        if not isinstance(column, q.Column) or not scope.is_date(column):
            raise Unsayable(Cause.DATE, node)
        return q.DateBucket(unit, column) if isinstance(unit, q.Unit) else q.DatePart(unit, column)
    if ends := dates.days_between(node):
        return q.Arithmetic(q.Operation.SUBTRACT, _date(ends[0], scope), _date(ends[1], scope))
    if moved := dates.shift(node):
        start, distance = moved
        if distance.years or distance.months:
            raise Unsayable(Cause.DATE, node)
        operation = q.Operation.SUBTRACT if distance.days < 0 else q.Operation.ADD
        return q.Arithmetic(operation, _date(start, scope), q.Number(abs(distance.days)))
    name, arguments = call(node)
    if name == "julianday" and len(arguments) == 1:
        return _date(arguments[0], scope)
    if (moment := dates.unconverted(node)) is not node:
        return _date(moment, scope)
    return None


def _date(node: exp.Expr, scope: Scope) -> q.Expression:
    """An operand of date arithmetic, which works in whole days."""
    if node.is_string and (day := dates.iso_day(node.name)):
        return q.Period(day, day)
    value = read_expression(node, scope)
    if isinstance(value, q.DateBucket) and value.unit is q.Unit.DAY:
        return value.column
    if not scope.is_date(value):
        raise Unsayable(Cause.DATE, node)
    return value


def _cast(node: exp.Cast, scope: Scope) -> q.Expression:
    """A cast to a number only serves the engine, unless it cuts off a fraction."""
    value = read_expression(node.this, scope)
    if node.to.is_type(*exp.DataType.INTEGER_TYPES):
        divides = isinstance(value, q.Arithmetic) and value.operation is q.Operation.DIVIDE
        if divides or (isinstance(value, q.Aggregate) and value.function is q.Function.AVG):
            raise Unsayable(Cause.FUNCTION, node)
    return value


def _arithmetic(node: exp.Expr, scope: Scope) -> q.Expression:
    operation, divisor = _OPERATIONS[type(node)], bare(node.expression)
    divides = operation is q.Operation.DIVIDE
    if divides and isinstance(divisor, exp.Nullif) and constant(divisor.expression, scope) == _ZERO:
        divisor = divisor.this
    left, right = read_expression(node.this, scope), read_expression(divisor, scope)
    if isinstance(left, q.DateBucket) or isinstance(right, q.DateBucket):
        left, right = _date(node.this, scope), _date(divisor, scope)
    return arithmetic(operation, left, right)


def arithmetic(operation: q.Operation, left: q.Expression, right: q.Expression) -> q.Expression:
    """Drops `* 1.0`, and puts a percentage in the form `(100 * part) / whole`."""
    if operation is q.Operation.MULTIPLY:
        if _ONE in (left, right):
            return right if left == _ONE else left
        if _HUNDRED in (left, right):
            ratio = right if left == _HUNDRED else left
            if isinstance(ratio, q.Arithmetic) and ratio.operation is q.Operation.DIVIDE:
                return replace(ratio, left=q.Arithmetic(operation, _HUNDRED, ratio.left))
    if operation is q.Operation.DIVIDE:
        match left:
            case q.Arithmetic(q.Operation.MULTIPLY, part, q.Number(100)):
                left = q.Arithmetic(q.Operation.MULTIPLY, _HUNDRED, part)
    return q.Arithmetic(operation, left, right)


def _overall(node: exp.Window, scope: Scope) -> q.Aggregate:
    """`sum(count(*)) OVER ()`: the total of all groups."""
    windowed = any(node.args.get(name) for name in ("partition_by", "order", "spec", "alias"))
    if not windowed and isinstance(node.this, exp.Sum):
        total = read_expression(node.this.this, scope)
        if isinstance(total, q.Aggregate) and total.function in (q.Function.COUNT, q.Function.SUM):
            return replace(total, overall=True)
    raise Unsayable(Cause.WINDOW, node)


def _aggregate(node: exp.Expr, scope: Scope) -> q.Expression:
    where = None
    if isinstance(node, exp.Filter):
        node, where = node.this, conditions.read_condition(node.expression.this, scope)
    if isinstance(node, exp.CountIf):
        counted = conditions.read_condition(node.this, scope)
        return q.Aggregate(q.Function.COUNT, q.Rows(scope.grain), where=all_of([where, counted]))
    function, argument = _aggregate_call(node)
    distinct = isinstance(argument, exp.Distinct)
    if distinct:
        if len(argument.expressions) != 1:
            raise Unsayable(Cause.FUNCTION, node)
        argument = argument.expressions[0]
    argument = scope.resolve(argument)
    if argument.is_star and not isinstance(argument, exp.Query):
        sources = scope.named(argument.text("table"))
        if function is not q.Function.COUNT or distinct or not sources:
            raise Unsayable(Cause.FUNCTION, node)
        return q.Aggregate(
            function, q.Rows(sources[0].table.name if argument.text("table") else scope.grain), where=where
        )
    own, argument, zero_otherwise = _conditional(argument, scope)
    written = constant(argument, scope)
    value = _ONE if function is q.Function.COUNT and written else read_expression(argument, scope)
    if has_aggregate(value) or (distinct and isinstance(value, q.Number)):
        raise Unsayable(Cause.FUNCTION, node)
    counted_rows = q.Aggregate(q.Function.COUNT, q.Rows(scope.grain), where=all_of([where, own]))
    if zero_otherwise and function is q.Function.AVG and value in (_ONE, _HUNDRED):
        part = arithmetic(q.Operation.MULTIPLY, value, counted_rows)
        return q.Arithmetic(q.Operation.DIVIDE, part, replace(counted_rows, where=where))
    if zero_otherwise and function is not q.Function.SUM:
        raise Unsayable(Cause.FUNCTION, node)
    if isinstance(value, q.Number):
        if function not in (q.Function.COUNT, q.Function.SUM):
            raise Unsayable(Cause.FUNCTION, node)
        return arithmetic(q.Operation.MULTIPLY, value, counted_rows)
    return q.Aggregate(function, value, distinct, counted_rows.where)


def _aggregate_call(node: exp.Expr) -> tuple[q.Function, exp.Expr]:
    """The function and its argument."""
    half = exp.Literal.number("0.5")
    if isinstance(node, exp.WithinGroup) and node.this == exp.PercentileCont(this=half):
        return q.Function.MEDIAN, node.expression.expressions[0].this
    if isinstance(node, exp.PercentileCont) and node.expression == half:
        return q.Function.MEDIAN, node.this
    if type(node) not in FUNCTIONS or node.expressions:
        raise Unsayable(Cause.DATE if dates.date_field(node) else Cause.FUNCTION, node)
    return FUNCTIONS[type(node)], node.this or exp.Star()


def _conditional(node: exp.Expr, scope: Scope) -> tuple[q.Condition | None, exp.Expr, bool]:
    """An aggregate's argument as its condition, its value, and whether other rows give 0, not NULL."""
    if isinstance(node, exp.Cast) and isinstance(bare(node.this), exp.Case | exp.If | exp.Predicate):
        node = bare(node.this)
    if isinstance(node, exp.Predicate | exp.Connector | exp.Not):
        return conditions.read_condition(node, scope), exp.Literal.number(1), True
    if isinstance(node, exp.Case) and len(node.args["ifs"]) == 1:
        branch, otherwise = node.args["ifs"][0], node.args.get("default")
        test = (
            branch.this if node.this is None else exp.EQ(this=node.this.copy(), expression=branch.this.copy())
        )
    elif isinstance(node, exp.If):
        branch, otherwise, test = node, node.args.get("false"), node.this
    else:
        return None, node, False
    condition, value = conditions.read_condition(test, scope), branch.args["true"]
    if otherwise is None or isinstance(bare(otherwise), exp.Null):
        return condition, value, False
    if constant(otherwise, scope) == _ZERO:
        return condition, value, True
    raise Unsayable(Cause.FUNCTION, node)
