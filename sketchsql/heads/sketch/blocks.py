"""Filling the sketch: once for a block, and again for each subquery or arm of a set operation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from sketchsql.heads.grammar import Deciding, GoldAnswer, Grammar
from sketchsql.heads.literals import Wanted, best_literal, fitting_literals
from sketchsql.heads.scene import Scene
from sketchsql.heads.sketch import slots
from sketchsql.heads.sketch.answers import query_answers
from sketchsql.heads.sketch.conditions import ConditionFiller
from sketchsql.heads.sketch.slots import Clause, Role
from sketchsql.query import tree as q
from sketchsql.query.walk import has_aggregate, named_tables

ANY_WIDTH = range(1, slots.MAX_ITEMS + 1)
ARM_WIDTH = range(1, slots.MAX_PER_COLUMN + 1)  # so narrow that one column can always match it


class SketchGrammar(Grammar):
    def __init__(self, paper: bool = False) -> None:
        super().__init__(slots.PAPER_SLOTS if paper else slots.SLOTS)
        self._filler = PaperFiller if paper else BlockFiller

    def build(self, scene: Scene) -> Deciding[q.Query]:
        return self._filler(self, scene).query(Role.TOP, ANY_WIDTH)

    def answers(self, query: q.Query, scene: Scene) -> Iterator[GoldAnswer]:
        return query_answers(query)


class BlockFiller(ConditionFiller):
    def subquery(self) -> Deciding[q.Query]:
        place = self.place
        query = yield from self.query(Role.SUBQUERY, range(1, 2))
        self.place = place
        return query

    def query(self, role: Role, width: range) -> Deciding[q.Query]:
        """A query with as many items as `width` allows."""
        self.place = (Clause.SELECT, role)
        kinds = ["block"]
        if self.nesting < slots.MAX_NESTING:
            kinds += q.SetOperator
            if role in (Role.TOP, Role.SUBQUERY):
                kinds.append("summary")
        kind = yield from self.symbol("kind", kinds)
        if kind == "block":
            return (yield from self._block(role, width))
        self.nesting += 1
        query = yield from self._summary(width) if kind == "summary" else self._compound(kind, role, width)
        self.nesting -= 1
        return query

    def _summary(self, width: range) -> Deciding[q.Query]:
        functions = []
        for _ in range((yield from self.number("summary size", 1, width[-1]))):
            functions.append(q.Function((yield from self.symbol("summary function"))))
        source = yield from self.query(Role.SUMMARISED, ANY_WIDTH)
        return q.Summary(tuple(functions), cast(q.Select | q.Compound, source))

    def _compound(self, kind: str, role: Role, width: range) -> Deciding[q.Query]:
        left_role = Role.RIGHT_ARM if role == Role.RIGHT_ARM else Role.LEFT_ARM
        left = yield from self._block(left_role, ARM_WIDTH if width == ANY_WIDTH else width)
        right = yield from self.query(Role.RIGHT_ARM, range(len(left.items), len(left.items) + 1))
        return q.Compound(q.SetOperator(kind), left, cast(q.Select | q.Compound, right))

    def _block(self, role: Role, width: range) -> Deciding[q.Select]:
        with self.block():
            self.enter(role=role)
            items = yield from self._items(width, star=role == Role.TOP)
            where = yield from self.conditions(Clause.WHERE)
            group_by = yield from self._group_keys()
            having = (yield from self.conditions(Clause.HAVING)) if group_by else None
            order_by = yield from self._sort_keys(bool(group_by) or any(map(has_aggregate, items)))
            limit = yield from self._limit(ordered=bool(order_by))
            self.enter(Clause.SELECT)
            distinct = (yield from self.symbol("distinct")) == "yes"
            block = q.Select(items, where, group_by, having, order_by, limit, distinct)
            return replace(block, tables=(yield from self._further_tables(named_tables(block))))

    def _items(self, width: range, star: bool) -> Deciding[tuple[q.Expression, ...]]:
        anchors = yield from self.clause_columns(Clause.SELECT, self.pool(aggregates=True), 1, width[-1])
        items: list[q.Expression] = []
        for done, anchor in enumerate(anchors, 1):
            later = len(anchors) - done
            least = max(1, width[0] - len(items) - later * slots.MAX_PER_COLUMN)
            for _ in range((yield from self.number("uses", least, width[-1] - len(items) - later, anchor))):
                items.append((yield from self.expression(anchor, aggregates=True, star=star)))
        return tuple(items)

    def _group_keys(self) -> Deciding[tuple[q.Expression, ...]]:
        keys = []
        for anchor in (yield from self.clause_columns(Clause.GROUP, self.scene.columns)):
            for _ in range((yield from self.number("uses", 1, 2, anchor))):
                keys.append((yield from self.expression(anchor, aggregates=False)))
        return tuple(keys)

    def _sort_keys(self, aggregates: bool) -> Deciding[tuple[q.SortKey, ...]]:
        keys = []
        for anchor in (yield from self.clause_columns(Clause.ORDER, self.pool(aggregates))):
            for _ in range((yield from self.number("uses", 1, 2, anchor))):
                expression = yield from self.expression(anchor, aggregates)
                direction = yield from self.symbol("direction", focus=anchor)
                keys.append(q.SortKey(expression, direction == "desc"))
        return tuple(keys)

    def _limit(self, ordered: bool) -> Deciding[q.Limit | None]:
        columns = self.reachable(self.scene.columns)
        kind = yield from self.symbol("limit", None if ordered and columns else ["none", "overall"])
        if kind == "none":
            return None
        count = cast(q.Number, (yield from self.literal("limit value", Wanted.ROW_COUNT)))
        if kind == "overall":
            return q.Limit(int(count.value))
        anchor = yield from self.item("limit column", columns)
        self.use(anchor)
        per = yield from self.expression(anchor, aggregates=False, depth=slots.MAX_ARITHMETIC_DEPTH)
        return q.Limit(int(count.value), cast(q.Column | q.DateBucket | q.DatePart, per))

    def _further_tables(self, named: Sequence[str]) -> Deciding[tuple[str, ...]]:
        self.enter(Clause.FROM)
        unnamed = [table for table in self.scene.tables if self.scene.items[table].table not in named]
        chosen = yield from self.item_set("FROM size", "columns", unnamed, 0)
        return tuple(self.scene.items[table].table for table in chosen)


class PaperFiller(BlockFiller):
    """The paper predicts no values, so each is the linker's best candidate for its column."""

    def literal_choices(self, wanted: Wanted, column: q.Column | None) -> Sequence[int]:
        choices = fitting_literals(self.scene, wanted, column)
        return [best_literal(self.scene, choices, column, self.progress.literals)]
