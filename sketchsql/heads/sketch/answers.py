"""Taking a Query apart into the sketch's answers, in the order in which the fillers ask for them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias, TypeVar

from sketchsql.heads.grammar import GoldAnswer, HeadCannotSay
from sketchsql.heads.scene import Item
from sketchsql.heads.sketch import slots
from sketchsql.query import tree as q
from sketchsql.query.walk import walk

Answers: TypeAlias = Iterator[GoldAnswer]
N = TypeVar("N", bound=q.Node)


def query_answers(query: q.Query) -> Answers:
    match query:
        case q.Select():
            yield "block"
            yield from _block(query)
        case q.Compound(operator, left, right):
            yield operator
            yield from _block(left)
            yield from query_answers(right)
        case q.Summary(functions, source):
            yield from ("summary", str(len(functions)), *functions)
            yield from query_answers(source)


def _block(block: q.Select) -> Answers:
    yield from _clause(block.items, _expression)
    yield from _conditions(block.where)
    yield from _clause(block.group_by, _expression)
    if block.group_by:
        yield from _conditions(block.having, related=False)
    elif block.having:
        raise HeadCannotSay("HAVING without GROUP BY")
    yield from _clause(block.order_by, _sort_key)
    match block.limit:
        case None:
            yield "none"
        case q.Limit(count, None):
            yield from ("overall", q.Number(count))
        case q.Limit(count, per) if per:
            yield from ("per", q.Number(count))
            yield from _operand(per)
    yield slots.YES_NO[block.distinct]
    yield from _item_set([q.Rows(table) for table in block.tables])


def _anchor(node: q.Node) -> Item:
    """The first column or table that a node names, under which its clause files it."""
    for part in walk(node):
        if isinstance(part, q.Related):
            return q.Rows(part.table)
        if isinstance(part, q.Column | q.Rows):
            return part
    raise HeadCannotSay("an expression without a column")


def _by_anchor(nodes: Iterable[N]) -> dict[Item, list[N]]:
    grouped: dict[Item, list[N]] = {}
    for node in nodes:
        grouped.setdefault(_anchor(node), []).append(node)
    return grouped


def _item_set(items: Iterable[Item]) -> Answers:
    chosen = frozenset(items)
    yield str(len(chosen))
    if chosen:
        yield chosen


def _clause(nodes: Iterable[N], answers: Callable[[N], Answers]) -> Answers:
    grouped = _by_anchor(nodes)
    yield from _item_set(grouped)
    yield from grouped
    for uses in grouped.values():
        yield str(len(uses))
        for node in uses:
            yield from answers(node)


def _sort_key(key: q.SortKey) -> Answers:
    yield from _expression(key.expression)
    yield "desc" if key.descending else "asc"


def _operand(expression: q.Expression) -> Answers:
    yield _anchor(expression)
    yield from _expression(expression)


def _expression(expression: q.Expression) -> Answers:
    match expression:
        case q.Column() | q.Rows():
            yield "plain"
        case q.DateBucket(unit):
            yield f"by {unit}"
        case q.DatePart(part):
            yield f"{part} number"
        case q.Aggregate(function, q.Column() | q.Rows(), False, None, False):
            yield function
        case q.Aggregate(q.Function.COUNT, q.Column(), True, None, False):
            yield slots.COUNT_DISTINCT
        case q.Aggregate(function, argument, distinct, where, overall):
            yield from ("aggregate", function)
            if not isinstance(argument, q.Rows):
                yield from _expression(argument)
            yield "overall" if overall else "distinct" if distinct else "group"
            yield slots.YES_NO[where is not None]
            if where:
                yield from _conditions(where)
        case q.Arithmetic(q.Operation.DIVIDE, q.Arithmetic(q.Operation.MULTIPLY, q.Number(100), part), whole):
            yield from _arithmetic(slots.PERCENTAGE, part, whole)
        case q.Arithmetic(operation, left, right):
            yield from _arithmetic(operation, left, right)
        case _:
            raise HeadCannotSay("an expression without a column")


def _arithmetic(operation: str, left: q.Expression, right: q.Expression) -> Answers:
    yield from ("arithmetic", operation)
    if isinstance(left, q.Literal):
        yield from ("literal left", *_expression(right), left)
    elif isinstance(right, q.Literal):
        yield from ("literal right", *_expression(left), right)
    else:
        yield from ("expression right", *_expression(left), *_operand(right))


def _conditions(condition: q.Condition | None, related: bool = True) -> Answers:
    brackets = [_parts(bracket) for bracket in _parts(condition)] if condition else []
    tests = [test for bracket in brackets for test in bracket]
    relations = _by_anchor(test for test in tests if isinstance(_unnegated(test), q.Related))
    others = _by_anchor(test for test in tests if not isinstance(_unnegated(test), q.Related))
    if related:
        yield from _item_set(relations)
        yield from relations
        for uses in relations.values():
            yield str(len(uses))
            for test in uses:
                yield from _test(test)
    elif relations:
        raise HeadCannotSay("related rows in HAVING")
    yield from _clause((test for uses in others.values() for test in uses), _test)
    if not tests:
        return
    either = isinstance(condition, q.Or) and len(brackets) > 1
    if len(tests) == len(brackets):
        yield "or" if either else "and"
        return
    yield "or of ands" if either else "and of ors"
    bracket_of = {id(test): index for index, bracket in enumerate(brackets) for test in bracket}
    numbers: dict[int, int] = {}
    for uses in (*relations.values(), *others.values()):
        for test in uses:
            yield str(numbers.setdefault(bracket_of[id(test)], len(numbers)))


def _parts(condition: q.Condition) -> list[q.Condition]:
    """What a connector joins. Equalities on one column under OR are one test: a list."""
    if not isinstance(condition, q.And | q.Or):
        return [condition]
    equalities = [
        (part.left, part.right)
        for part in condition.conditions
        if isinstance(part, q.Comparison)
        and part.comparator == q.Comparator.EQ
        and isinstance(part.right, q.Text | q.Number)
    ]
    columns = {left for left, _ in equalities}
    if isinstance(condition, q.Or) and len(equalities) == len(condition.conditions) and len(columns) == 1:
        return [q.InList(columns.pop(), tuple(value for _, value in equalities))]
    return list(condition.conditions)


def _unnegated(condition: q.Condition) -> q.Condition:
    return condition.condition if isinstance(condition, q.Not) else condition


def _test(condition: q.Condition) -> Answers:
    test = _unnegated(condition)
    negated = test is not condition
    if isinstance(test, q.And | q.Or | q.Not):
        raise HeadCannotSay("conditions nested more than two deep")
    if isinstance(test, q.Related):
        yield from ("has no" if negated else "has", q.Rows(test.owner), slots.YES_NO[test.where is not None])
        if test.where:
            yield from _conditions(test.where)
        return
    yield from _expression(test.left)
    prefix = "not " if negated else ""
    match test:
        case q.Comparison(_, comparator, right) if isinstance(right, q.Literal):
            yield from (comparator, "literal", right)
        case q.Comparison(_, comparator, right) if isinstance(right, q.Query):
            yield from (comparator, "query", *query_answers(right))
        case q.Comparison(_, comparator, right) if isinstance(right, q.Expression):
            yield from (comparator, "expression", *_operand(right))
        case q.Within(_, value) | q.InList(_, (value,)):
            yield from ("!=" if negated else "=", "literal", value)
        case q.Between(_, low, high):
            yield from (f"{prefix}between", low, high)
        case q.TextMatch(_, position, text):
            yield from (f"{prefix}{position}", text)
        case q.InList(_, values):
            yield from (f"{prefix}in list", str(len(values)), *values)
        case q.InQuery(_, query):
            yield from (f"{prefix}in query", *query_answers(query))
        case q.Missing():
            yield f"{prefix}missing"
