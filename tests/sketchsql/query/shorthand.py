"""Short ways to write a Query in a test."""

from datetime import date

from sketchsql.query import tree as q


def column(name):
    return q.Column(*name.split(".", 1))


def expression(value):
    if isinstance(value, int | float):
        return q.Number(value)
    if isinstance(value, str):
        return column(value) if "." in value else q.Rows(value)
    return value


def _aggregate(function):
    return lambda argument, **options: q.Aggregate(function, expression(argument), **options)


count, total, average = map(_aggregate, (q.Function.COUNT, q.Function.SUM, q.Function.AVG))
lowest, highest, median = map(_aggregate, (q.Function.MIN, q.Function.MAX, q.Function.MEDIAN))


def compare(left, comparator, right):
    right = (
        q.Flag(right)
        if isinstance(right, bool)
        else q.Text(right)
        if isinstance(right, str)
        else expression(right)
    )
    return q.Comparison(expression(left), q.Comparator(comparator), right)


def calculate(left, operation, right):
    return q.Arithmetic(q.Operation(operation), expression(left), expression(right))


def percent(part, whole):
    return calculate(calculate(100, "*", part), "/", whole)


def period(first, last=None):
    return q.Period(date.fromisoformat(first), date.fromisoformat(last or first))


def within(name, first, last=None):
    return q.Within(column(name), period(first, last))


def bucket(unit, name):
    return q.DateBucket(q.Unit(unit), column(name))


def part(which, name):
    return q.DatePart(q.Part(which), column(name))


def matching(name, position, text):
    return q.TextMatch(column(name), q.Position(position), q.Text(text))


def up(value):
    return q.SortKey(expression(value))


def down(value):
    return q.SortKey(expression(value), descending=True)


def select(*items, per=(), order=(), limit=None, **clauses):
    limit = q.Limit(limit) if isinstance(limit, int) else limit
    items, per = tuple(map(expression, items)), tuple(map(expression, per))
    return q.Select(items, group_by=per, order_by=tuple(order), limit=limit, **clauses)
