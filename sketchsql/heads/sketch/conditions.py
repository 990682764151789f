"""Filling the slots of WHERE, HAVING and the conditions inside aggregates."""

from __future__ import annotations

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, cast

from sketchsql.data.schema import ColumnType
from sketchsql.heads.grammar import Deciding
from sketchsql.heads.literals import Wanted, compared_with_literal
from sketchsql.heads.sketch import slots
from sketchsql.heads.sketch.expressions import ExpressionFiller
from sketchsql.heads.sketch.slots import Clause, Role
from sketchsql.query import tree as q

COMPARATORS = frozenset(q.Comparator)


class ConditionFiller(ExpressionFiller):
    @abstractmethod
    def subquery(self) -> Deciding[q.Query]: ...

    def conditions(self, clause: Clause, required: bool = False) -> Deciding[q.Condition | None]:
        self.enter(clause)
        self.nesting += 1
        aggregates = clause == Clause.HAVING
        columns = self.reachable(self.pool(aggregates))
        tests: list[tuple[int, q.Condition]] = []
        if not aggregates:
            most = 2 if self.nesting <= slots.MAX_NESTING else 0
            least = int(required and not columns)
            tables = yield from self.item_set(
                "related size", "related tables", self.scene.tables, least, most
            )
            for table in (yield from self.in_order(tables)):
                for _ in range((yield from self.number("uses", 1, 2, table))):
                    tests.append((table, (yield from self._related(table))))
        for anchor in (yield from self.clause_columns(clause, columns, int(required and not tests))):
            for _ in range((yield from self.number("uses", 1, slots.MAX_PER_COLUMN, anchor))):
                tests.append((anchor, (yield from self._test(anchor, aggregates))))
        self.nesting -= 1
        return (yield from self._connected(tests)) if tests else None

    def _connected(self, tests: list[tuple[int, q.Condition]]) -> Deciding[q.Condition]:
        allowed = slots.SLOTS["connector"][: {1: 1, 2: 2}.get(len(tests))]
        connector = yield from self.symbol("connector", allowed)
        outer, inner = (q.And, q.Or) if connector.startswith("and") else (q.Or, q.And)
        if " of " not in connector:
            return _joined(outer, [test for _, test in tests])
        brackets: dict[int, list[q.Condition]] = defaultdict(list)
        for anchor, test in tests:
            bracket = yield from self.number("bracket", 0, len(brackets), anchor)
            brackets[bracket].append(test)
        return _joined(outer, [_joined(inner, bracket) for bracket in brackets.values()])

    def _related(self, table: int) -> Deciding[q.Condition]:
        test = yield from self.symbol("related test", focus=table)
        owner = yield from self.item("related owner", self.reachable(self.scene.tables), table)
        self.use(owner)
        where = None
        with self.block(self.component):
            self.use(table)
            self.enter(role=Role.RELATED)
            can_filter = bool(self.reachable(self.scene.columns))
            if (yield from self.symbol("related filter", None if can_filter else ["no"], table)) == "yes":
                where = yield from self.conditions(Clause.WHERE, required=True)
        related = q.Related(self.scene.items[owner].table, self.scene.items[table].table, where)
        return related if test == "has" else q.Not(related)

    def _test(self, anchor: int, aggregates: bool) -> Deciding[q.Condition]:
        left = yield from self.expression(anchor, aggregates)
        left_type = self.type_of(left)
        test = yield from self.symbol("test", self._tests(left_type), anchor)
        column = left if isinstance(left, q.Column) else None
        ordering = test in ("<", "<=", ">", ">=", "between", "not between")
        wanted = Wanted.compared_with(left_type, ordering)
        if test in COMPARATORS:
            return (yield from self._comparison(anchor, left, q.Comparator(test), wanted, aggregates))
        condition: q.Between | q.TextMatch | q.InList | q.InQuery | q.Missing
        match test.removeprefix("not "):
            case "missing":
                condition = q.Missing(left)
            case "between":
                low = yield from self.literal("value", wanted, column, anchor)
                high = yield from self.literal("upper value", wanted, column, anchor)
                condition = q.Between(left, low, high)
            case "in list":
                values = []
                for _ in range(int((yield from self.symbol("list size", focus=anchor)))):
                    values.append((yield from self.literal("value", wanted, column, anchor)))
                condition = q.InList(left, tuple(dict.fromkeys(values)))
            case "in query":
                condition = q.InQuery(left, (yield from self.subquery()))
            case position:
                text = yield from self.literal("value", Wanted.WORDS, None, anchor)
                condition = q.TextMatch(left, q.Position(position), cast(q.Text, text))
        return q.Not(condition) if test.startswith("not ") else condition

    def _tests(self, left_type: ColumnType) -> list[str]:
        negatable = ["missing"]
        if self.nesting <= slots.MAX_NESTING:
            negatable.append("in query")
        if left_type != ColumnType.BOOLEAN:
            negatable += ["between", *q.Position]
            if not left_type.is_temporal:
                negatable.append("in list")
        comparators = ["=", "!="] if left_type == ColumnType.BOOLEAN else list(q.Comparator)
        return [*comparators, *negatable, *(f"not {test}" for test in negatable)]

    def _comparison(
        self, anchor: int, left: q.Expression, comparator: q.Comparator, wanted: Wanted, aggregates: bool
    ) -> Deciding[q.Condition]:
        allowed = None if self.nesting <= slots.MAX_NESTING else ["literal", "expression"]
        compared_with = yield from self.symbol("compared with", allowed, anchor)
        if compared_with == "query":
            return q.Comparison(left, comparator, (yield from self.subquery()))
        if compared_with == "expression":
            return q.Comparison(left, comparator, (yield from self.operand(anchor, aggregates)))
        value = yield from self.literal("value", wanted, left if isinstance(left, q.Column) else None, anchor)
        return compared_with_literal(left, comparator, value)


def _joined(connector: type[q.And | q.Or], conditions: Sequence[q.Condition]) -> q.Condition:
    flat: list[Any] = []
    for condition in conditions:
        flat += condition.conditions if isinstance(condition, connector) else [condition]
    unique = tuple(dict.fromkeys(flat))
    return cast(q.Condition, unique[0] if len(unique) == 1 else connector(unique))
