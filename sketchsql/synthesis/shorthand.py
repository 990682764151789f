"""The shorthand for SQL in businesses/*.tsv, which uses a blueprint's names and becomes a Query.

It is SQL without the leading SELECT, FROM or JOIN, and with these short forms:

    column                    needs its table only if several tables in the line have such a column
    customers                 selected, its display columns or `*`; counted, its rows; compared, its name
    manager, manager.salary   the role that the key `manager_id` leads to
    no GROUP BY               beside an aggregate, the other items are the groups; a table by its primary key
    it                        the last item, in ORDER BY
    top|bottom N [by X] [per G]   the N highest or lowest by X (by default `it`), within each G
    avg|max|count of QUERY    an aggregate over another query's rows
    has(T [, test])           the first table selected has related rows of T
    only(X, test)             the aggregate X, or the count of table X, over the rows that pass
    pct(X [, test])           the same as a percentage; with no test, each group's share of the total
    year|quarter|month|week|day|monthno|weekday|hour(column), today, a flag by itself
    ?                         the next blank of the question
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import count

import sqlglot
from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.walk import has_aggregate, named_tables
from sketchsql.synthesis.blueprints import PRIMARY_KEY
from sketchsql.synthesis.pair_names import PairNames
from sketchsql.synthesis.sample_rows import TODAY

FillBlank = Callable[[int, tuple[q.Column, ...]], tuple[q.Literal, ...]]
"""Given a blank's number and the columns that it is compared with, a literal for each of them."""

_SUMMARY = re.compile(r"(avg|max|min|count|median) of (.*)")
_RANKING = re.compile(r"\b(top|bottom) (\d+)(?: by (.+?))?(?: per (\S+))?$")
_COMPARATORS = dict(zip(("eq", "neq", "lt", "lte", "gt", "gte"), q.Comparator, strict=True))
_OPERATIONS = dict(zip(("add", "sub", "mul", "div"), q.Operation, strict=True))
_PARTS = {"monthno": q.Part.MONTH, "weekday": q.Part.WEEKDAY, "hour": q.Part.HOUR}


def read_shorthand(text: str, names: PairNames, fill: FillBlank) -> q.Query:
    reader = _Reader(names, fill)
    if summary := _SUMMARY.fullmatch(text):
        return q.Summary((q.Function(summary[1]),), reader.select(_parsed(summary[2])))
    return reader.select(_parsed(text))


@cache
def _parsed(text: str) -> exp.Expr:
    def ranking(match: re.Match[str]) -> str:
        end, size, key, within = match.groups()
        clauses = f"order by {key or 'it'} {'desc' if end == 'top' else 'asc'} limit {size}"
        return f"{clauses} by {within}" if within else clauses

    blanks = count()
    return sqlglot.parse_one(
        "select " + re.sub(r"\?", lambda _: f":b{next(blanks)}", _RANKING.sub(ranking, text))
    )


def _call_name(node: exp.Expr) -> str:
    return node.name.lower() if isinstance(node, exp.Anonymous) else node.key


class _Reader:
    def __init__(self, names: PairNames, fill: FillBlank) -> None:
        self._names = names
        self._fill = fill

    def select(self, node: exp.Expr) -> q.Select:
        def clause(name: str) -> list[exp.Expr]:
            found = node.args.get(name)
            return [] if found is None else found.expressions or [found.this]

        plain = [item for item in node.expressions if not self._aggregates(self._expression(item))]
        last = self._expression(node.expressions[-1])
        owner = named_tables(self._expression(node.expressions[0]))[0]
        where, having = (
            next((self._test(c, owner) for c in clause(name)), None) for name in ("where", "having")
        )
        order_by = tuple(
            q.SortKey(
                last if key.this.name == "it" else self._expression(key.this), bool(key.args.get("desc"))
            )
            for key in clause("order")
        )
        ranks_groups = any(self._aggregates(key.expression) for key in order_by)
        is_grouped = having is not None or ranks_groups or len(plain) < len(node.expressions)
        group_by = self._groups(clause("group") or (plain if is_grouped else []))
        items = tuple(part for item in node.expressions for part in self._selected(item, is_grouped))
        limit = None
        if written := node.args.get("limit"):
            within = next(iter(self._groups(written.expressions)), None)
            assert within is None or isinstance(within, q.Column | q.DateBucket | q.DatePart)
            limit = q.Limit(int(written.expression.name), within)
        return q.Select(items, where, group_by, having, order_by, limit, bool(node.args.get("distinct")))

    def _aggregates(self, expression: q.Expression) -> bool:
        return has_aggregate(expression) or self._names.is_measure(expression)

    def _selected(self, node: exp.Expr, is_grouped: bool) -> tuple[q.Expression, ...]:
        item = self._expression(node)
        if isinstance(item, q.Rows) and not node.is_star:
            return self._names.display(node.name) or (self._names.label(node.name) if is_grouped else (item,))
        return (item,)

    def _groups(self, nodes: list[exp.Expr]) -> tuple[q.Expression, ...]:
        keys = [(node, self._expression(node)) for node in nodes]
        whole = {key.table for _, key in keys if isinstance(key, q.Rows)}
        return tuple(
            self._names.column(PRIMARY_KEY, node.name) if isinstance(key, q.Rows) else key
            for node, key in keys
            if not (isinstance(key, q.Column) and key.table in whole)
        )

    def _expression(self, node: exp.Expr) -> q.Expression:
        name = _call_name(node)
        if isinstance(node, exp.Paren):
            return self._expression(node.this)
        if isinstance(node, exp.Column):
            return (
                q.Period(TODAY, TODAY) if node.name == "today" else self._names.resolve(node.name, node.table)
            )
        if node.is_number:
            return q.Number(int(node.sql()) if node.is_int else float(node.sql()))
        if name in _OPERATIONS:
            return q.Arithmetic(
                _OPERATIONS[name], self._expression(node.this), self._expression(node.expression)
            )
        if name in tuple(q.Function):
            if isinstance(node.this, exp.Distinct):
                return q.Aggregate(q.Function(name), self._groups(node.this.expressions)[0], distinct=True)
            return q.Aggregate(q.Function(name), self._expression(node.this))
        if name in ("only", "pct"):
            return self._part_of_whole(name, *node.expressions)
        column = self._expression(next(node.find_all(exp.Column)))
        assert isinstance(column, q.Column)
        return q.DatePart(_PARTS[name], column) if name in _PARTS else q.DateBucket(q.Unit(name), column)

    def _part_of_whole(self, name: str, measure: exp.Expr, test: exp.Expr | None = None) -> q.Expression:
        measured = self._expression(measure)
        whole = measured if isinstance(measured, q.Aggregate) else q.Aggregate(q.Function.COUNT, measured)
        if test is None:
            part, whole = whole, replace(whole, overall=True)
        else:
            part = replace(whole, where=self._test(test, named_tables(whole)[0]))
        if name == "only":
            return part
        return q.Arithmetic(
            q.Operation.DIVIDE, q.Arithmetic(q.Operation.MULTIPLY, q.Number(100), part), whole
        )

    def _test(self, node: exp.Expr, owner: str) -> q.Condition:
        name = _call_name(node)
        if isinstance(node, exp.Paren):
            return self._test(node.this, owner)
        if isinstance(node, exp.And | exp.Or):
            parts = tuple(self._test(part, owner) for part in node.flatten())
            flat = (c for part in parts for c in (part.conditions if isinstance(part, q.And) else (part,)))
            return q.And(tuple(flat)) if isinstance(node, exp.And) else q.Or(parts)
        if isinstance(node, exp.Not):
            return _negated(self._test(node.this, owner))
        if isinstance(node, exp.Column):
            return q.Comparison(self._expression(node), q.Comparator.EQ, q.Flag(True))
        if name == "has":
            table, *tests = node.expressions
            where = self._test(tests[0], owner) if tests else None
            return q.Related(owner, self._names.table(table.name), where)
        if name in _COMPARATORS:
            return self._comparison(node.this, _COMPARATORS[name], node.expression)
        test = self._other_test(node)
        return _negated(test) if node.args.get("negate") else test

    def _other_test(self, node: exp.Expr) -> q.Condition:
        left = self._compared(node.this)[0]
        if isinstance(node, exp.Is):
            return q.Missing(left)
        if isinstance(node, exp.In):
            return q.InList(left, tuple(self._literal(value, left) for value in node.expressions))
        if isinstance(node, exp.Between):
            return q.Between(
                left, self._literal(node.args["low"], left), self._literal(node.args["high"], left)
            )
        assert isinstance(node, exp.Like), node.sql()
        pattern = node.expression.name
        position = q.Position.CONTAINS if pattern[-1] == "%" else q.Position.ENDS
        return q.TextMatch(
            left, position if pattern[0] == "%" else q.Position.STARTS, q.Text(pattern.strip("%"))
        )

    def _comparison(self, left: exp.Expr, comparator: q.Comparator, right: exp.Expr) -> q.Condition:
        compared = self._compared(left)
        if isinstance(right, exp.Subquery):
            return q.Comparison(compared[0], comparator, self.select(right.this))
        values = self._values(right, compared)
        tests = tuple(
            q.Within(side, value)
            if isinstance(value, q.Period) and comparator is q.Comparator.EQ
            else q.Comparison(side, comparator, value)
            for side, value in zip(compared, values, strict=True)
        )
        return tests[0] if len(tests) == 1 else q.And(tests)

    def _compared(self, node: exp.Expr) -> tuple[q.Expression, ...]:
        side = self._expression(node)
        return self._names.label(node.name) if isinstance(side, q.Rows) else (side,)

    def _values(
        self, node: exp.Expr, compared: tuple[q.Expression, ...]
    ) -> tuple[q.Literal | q.Expression, ...]:
        if isinstance(node, exp.Placeholder):
            columns = tuple(side.argument if isinstance(side, q.Aggregate) else side for side in compared)
            return self._fill(int(node.name[1:]), tuple(c for c in columns if isinstance(c, q.Column)))
        return (q.Text(node.name) if node.is_string else self._expression(node),)

    def _literal(self, node: exp.Expr, compared: q.Expression) -> q.Literal:
        (value,) = self._values(node, (compared,))
        assert isinstance(value, q.Literal)
        return value


def _negated(test: q.Condition) -> q.Condition:
    if isinstance(test, q.Comparison):
        assert test.right == q.Flag(True)
        return replace(test, right=q.Flag(False))
    assert not isinstance(test, q.Not | q.And | q.Or)
    return q.Not(test)
