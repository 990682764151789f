"""A Query as a SemQL tree, in published productions wherever they suffice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sketchsql.data.schema import Schema
from sketchsql.heads.grammar import HeadCannotSay
from sketchsql.heads.semql.grouping import inferred_groups
from sketchsql.heads.semql.productions import LIKES, Child, Tree, node
from sketchsql.query import tree as q
from sketchsql.query.logic import parts
from sketchsql.query.walk import has_aggregate, named_tables

MOST_ITEMS = 5
_LIKE_WORDS = {position: word for word, position in LIKES.items()}


class Wording:
    """The inverse of Meaning. It names a grouping key only where inference would find another."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    def tree(self, query: q.Query) -> Tree:
        match query:
            case q.Compound(operator, left, right):
                return node("Z", operator, self._block(left), self._block(right))
            case q.Summary((*functions, last), source):
                listed = node("F", last)
                for function in reversed(functions):
                    listed = node("F", function, listed)
                return node("Z", "summary", listed, self._block(source))
        return node("Z", "", self._block(query))

    def _block(self, block: q.Query) -> Tree:
        if not isinstance(block, q.Select):
            return node("R", "", self.tree(block))
        clauses = [node("Select", "distinct" if block.distinct else "", self._items(block.items))]
        filters = [self._filter(part) for part in parts(block.where)]
        for part in parts(block.having):
            tree = self._filter(part)
            filters.append(tree if has_aggregate(part) else node("Filter", "having", tree))
        if filters:
            clauses.append(_connected("and", filters))
        if block.order_by:
            descending, key = block.order_by[0].descending, self._expression(block.order_by[0].expression)
            if block.limit:
                count = q.Number(block.limit.count)
                clauses.append(node("Superlative", "most" if descending else "least", key, count))
            else:
                clauses.append(node("Order", "desc" if descending else "asc", key))
        return node("R", "", *clauses, self._rest(block))

    def _items(self, items: Sequence[q.Expression]) -> Tree:
        more = [self._items(items[MOST_ITEMS:])] if items[MOST_ITEMS:] else []
        return node("N", "", *map(self._expression, items[:MOST_ITEMS]), *more)

    def _rest(self, block: q.Select) -> Tree:
        links: list[tuple[str, list[Child]]] = []
        if not all(map(named_tables, block.items)):
            raise HeadCannotSay("an expression without a column")
        if block.group_by != inferred_groups(block, self._schema):
            links += [("group", [self._expression(key)]) for key in block.group_by] or [("ungrouped", [])]
        for key in block.order_by[1:]:
            links.append(("desc" if key.descending else "asc", [self._expression(key.expression)]))
        if block.limit and not block.order_by:
            links.append(("limit", [q.Number(block.limit.count)]))
        if block.limit and block.limit.per:
            links.append(("per", [self._expression(block.limit.per)]))
        links += [("join", [q.Rows(table)]) for table in block.tables]
        rest = node("Rest", "end")
        for word, children in reversed(links):
            rest = node("Rest", word, *children, rest)
        return rest

    def _filter(self, condition: q.Condition, negated: bool = False) -> Tree:
        prefix = "not " if negated else ""
        match condition:
            case q.And(conditions) | q.Or(conditions):
                word = "and" if isinstance(condition, q.And) else "or"
                return _connected(word, [self._filter(part) for part in conditions])
            case q.Not(test):
                return self._filter(test, negated=True)
            case q.Related(owner, table, where):
                inner = [self._filter(where)] if where else []
                return node("Filter", f"{prefix}related", q.Rows(owner), q.Rows(table), *inner)
        left, equality = self._expression(condition.left), "!=" if negated else "="
        match condition:
            case q.Comparison(_, comparator, right):
                return node("Filter", comparator, left, self._compared_with(right))
            case q.Within(_, period):
                return node("Filter", equality, left, period)
            case q.InList(_, values):
                tests = [node("Filter", equality, left, value) for value in values]
                return _connected("and" if negated else "or", tests)
            case q.Between(_, low, high):
                return node("Filter", f"{prefix}between", left, low, high)
            case q.TextMatch(_, position, text):
                return node("Filter", prefix + _LIKE_WORDS[position], left, text)
            case q.InQuery(_, query):
                return node("Filter", f"{prefix}in", left, self._block(query))
        return node("Filter", f"{prefix}missing", left)

    def _compared_with(self, right: q.Literal | q.Expression | q.Query) -> Child:
        if isinstance(right, q.Literal):
            return right
        return self._block(right) if isinstance(right, q.Query) else self._expression(right)

    def _expression(self, expression: q.Expression) -> Tree:
        match expression:
            case q.Column() | q.Rows():
                return _pointing("none", expression)
            case q.DateBucket(unit, column):
                return _pointing(f"by {unit}", column)
            case q.DatePart(part, column):
                return _pointing(f"{part} number", column)
            case q.Aggregate():
                return self._aggregate(expression)
            case q.Arithmetic(q.Operation.DIVIDE, q.Arithmetic(q.Operation.MULTIPLY, q.Number(100), share)):
                return node("A", "percentage", self._expression(share), self._expression(expression.right))
            case q.Arithmetic(operation, left, right):
                return node("A", operation, self._expression(left), self._expression(right))
        return node("A", "value", expression)

    def _aggregate(self, aggregate: q.Aggregate) -> Tree:
        if aggregate.where:
            return node(
                "A", "where", self._aggregate(replace(aggregate, where=None)), self._filter(aggregate.where)
            )
        if aggregate.overall:
            return node("A", "overall", self._aggregate(replace(aggregate, overall=False)))
        if aggregate.distinct:
            return node("A", "distinct", self._aggregate(replace(aggregate, distinct=False)))
        if isinstance(aggregate.argument, q.Column | q.Rows):
            return _pointing(aggregate.function, aggregate.argument)
        return node("A", aggregate.function, self._expression(aggregate.argument))


def _pointing(word: str, item: q.Column | q.Rows) -> Tree:
    return node("A", word, item, q.Rows(item.table))


def _connected(word: str, filters: Sequence[Tree]) -> Tree:
    first, *others = filters
    return node("Filter", word, first, _connected(word, others)) if others else first
