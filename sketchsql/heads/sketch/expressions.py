"""Filling the slots of an expression."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import cast

from sketchsql.heads.builder import Builder
from sketchsql.heads.grammar import Deciding, Decision, Space
from sketchsql.heads.literals import Wanted, percentage
from sketchsql.heads.sketch import slots
from sketchsql.heads.sketch.slots import Clause, Role
from sketchsql.query import tree as q


class ExpressionFiller(Builder, ABC):
    nesting = 0

    @abstractmethod
    def conditions(self, clause: Clause, required: bool = False) -> Deciding[q.Condition | None]: ...

    def enter(self, clause: Clause | None = None, role: Role | None = None) -> None:
        self.place = (self.place[0] if clause is None else clause, self.place[1] if role is None else role)

    def item_set(
        self, size_slot: str, slot: str, pool: Sequence[int], least: int, most: int = slots.MAX_ITEMS
    ) -> Deciding[list[int]]:
        """How many of the pool, then which: the multi-label choice."""
        pool = self.reachable(pool)
        largest_part = max(Counter(map(self.scene.components.__getitem__, pool)).values(), default=0)
        size = yield from self.number(size_slot, least, min(most, largest_part))
        if not size:
            return []
        return list((yield Decision(slot, Space.ITEM, pool, self.place, self.progress, set_size=size)))

    def clause_columns(
        self, clause: Clause, pool: Sequence[int], least: int = 0, most: int = slots.MAX_ITEMS
    ) -> Deciding[list[int]]:
        """The clause's columns, in the order in which it lists them."""
        self.enter(clause)
        chosen = yield from self.item_set(f"{clause.name} size", "columns", pool, least, most)
        if chosen:
            self.use(*chosen)
        return (yield from self.in_order(chosen))

    def in_order(self, remaining: list[int]) -> Deciding[list[int]]:
        ordered = []
        while remaining:
            ordered.append((yield from self.item("next column", remaining, greedy=True)))
            remaining = [other for other in remaining if other != ordered[-1]]
        return ordered

    def pool(self, aggregates: bool) -> Sequence[int]:
        """Where nothing may be aggregated, a table's rows cannot stand."""
        return range(len(self.scene.items)) if aggregates else self.scene.columns

    def expression(
        self, anchor: int, aggregates: bool, *, star: bool = False, depth: int = 0
    ) -> Deciding[q.Expression]:
        """An expression whose first column is `anchor`."""
        item = self.scene.items[anchor]
        form = yield from self.symbol("form", self._forms(item, aggregates, star, depth), anchor)
        if form == "plain":
            return item
        if form == "aggregate":
            return (yield from self._aggregate(anchor, depth))
        if form == "arithmetic":
            return (yield from self._arithmetic(anchor, aggregates, depth + 1))
        if form in slots.BUCKET_FORMS:
            return q.DateBucket(slots.BUCKET_FORMS[form], cast(q.Column, item))
        if form in slots.PART_FORMS:
            return q.DatePart(slots.PART_FORMS[form], cast(q.Column, item))
        distinct = form == slots.COUNT_DISTINCT
        return q.Aggregate(q.Function.COUNT if distinct else q.Function(form), item, distinct)

    def _forms(self, item: q.Column | q.Rows, aggregates: bool, star: bool, depth: int) -> list[str]:
        if isinstance(item, q.Rows):
            forms = ["plain", "count"] if star else ["count"]
        else:
            forms = ["plain", *(slots.AGGREGATE_FORMS if aggregates else ())]
            if self.scene.type_of(item).is_temporal:
                forms += [*slots.BUCKET_FORMS, *slots.PART_FORMS]
        if aggregates:
            forms.append("aggregate")
        if depth < slots.MAX_ARITHMETIC_DEPTH:
            forms.append("arithmetic")
        return forms

    def _aggregate(self, anchor: int, depth: int) -> Deciding[q.Aggregate]:
        argument: q.Expression = self.scene.items[anchor]
        counts_rows = isinstance(argument, q.Rows)
        function = q.Function(
            (yield from self.symbol("function", ["count"] if counts_rows else None, anchor))
        )
        if not counts_rows:
            argument = yield from self.expression(anchor, aggregates=False, depth=depth)
        scopes = ["group"] if counts_rows or function == q.Function.MEDIAN else ["group", "distinct"]
        if function in (q.Function.COUNT, q.Function.SUM) and self.place[0] == Clause.SELECT:
            scopes.append("overall")
        scope = yield from self.symbol("aggregate scope", scopes, anchor)
        where = None
        can_filter = self.nesting < slots.MAX_NESTING
        if (yield from self.symbol("aggregate filter", None if can_filter else ["no"], anchor)) == "yes":
            place = self.place
            self.enter(role=Role.AGGREGATE_FILTER)
            where = yield from self.conditions(Clause.WHERE, required=True)
            self.place = place
        return q.Aggregate(function, argument, scope == "distinct", where, scope == "overall")

    def _arithmetic(self, anchor: int, aggregates: bool, depth: int) -> Deciding[q.Arithmetic]:
        operation = yield from self.symbol("operation", focus=anchor)
        operands = yield from self.symbol("operands", focus=anchor)
        left = yield from self.expression(anchor, aggregates, depth=depth)
        if operands == "expression right":
            right = yield from self.operand(anchor, aggregates, depth)
        else:
            wanted = Wanted.NUMBER_OR_DAY if self.type_of(left).is_temporal else Wanted.NUMBER
            right = cast(
                q.Number | q.Period, (yield from self.literal("operand value", wanted, focus=anchor))
            )
            if operands == "literal left":
                left, right = right, left
        if operation == slots.PERCENTAGE:
            return percentage(left, right)
        return q.Arithmetic(q.Operation(operation), left, right)

    def operand(self, beside: int, aggregates: bool, depth: int = 0) -> Deciding[q.Expression]:
        """An expression whose column no clause has chosen: the right side of a sum or a comparison."""
        anchor = yield from self.item("operand column", self.reachable(self.pool(aggregates)), beside)
        self.use(anchor)
        return (yield from self.expression(anchor, aggregates, depth=depth))
