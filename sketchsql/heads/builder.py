"""The bookkeeping that every grammar's `build` needs: asking, and remembering what was pointed at."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sketchsql.data.schema import ColumnType
from sketchsql.heads.grammar import Deciding, Decision, Grammar, Progress, Space
from sketchsql.heads.literals import Wanted, fitting_literals, literal_value
from sketchsql.heads.scene import Scene
from sketchsql.query import tree as q

MAX_SYMBOLS = 150
"""After this many, each slot takes its simplest symbol, so that every tree closes."""


class Builder:
    def __init__(self, grammar: Grammar, scene: Scene) -> None:
        self.grammar = grammar
        self.scene = scene
        self.progress = Progress()
        self.place: tuple[int, ...] = ()
        self.component: int | None = None
        self._symbols_taken = 0

    def symbol(
        self, slot: str, allowed: Sequence[str] | None = None, focus: int | None = None
    ) -> Deciding[str]:
        """Choose among `allowed`, which lists the simplest first; by default, all the slot's symbols."""
        known = self.grammar.symbol_ids
        ids = [known[slot, s] for s in allowed or self.grammar.slots[slot] if (slot, s) in known]
        self._symbols_taken += 1
        if self._symbols_taken > MAX_SYMBOLS:
            ids = ids[:1]
        (chosen,) = yield Decision(slot, Space.SYMBOL, ids, self.place, self.progress, focus)
        return self.grammar.symbols[chosen][1]

    def number(self, slot: str, least: int, most: int, focus: int | None = None) -> Deciding[int]:
        return int((yield from self.symbol(slot, [str(n) for n in range(least, most + 1)], focus)))

    def reachable(self, positions: Sequence[int]) -> Sequence[int]:
        """Those of the items that can be joined to this block's."""
        if self.component is None or self.scene.is_connected:
            return positions
        components = self.scene.components
        return [position for position in positions if components[position] == self.component]

    def item(
        self, slot: str, allowed: Sequence[int], focus: int | None = None, greedy: bool = False
    ) -> Deciding[int]:
        (chosen,) = yield Decision(slot, Space.ITEM, allowed, self.place, self.progress, focus, greedy=greedy)
        return chosen

    def use(self, *positions: int) -> None:
        """Record that the items are part of this block."""
        self.progress = self.progress._replace(items=self.progress.items + positions)
        self.component = self.scene.components[positions[0]]

    def literal(
        self, slot: str, wanted: Wanted, column: q.Column | None = None, focus: int | None = None
    ) -> Deciding[q.Literal]:
        allowed = self.literal_choices(wanted, column)
        (chosen,) = yield Decision(
            slot, Space.LITERAL, allowed, self.place, self.progress, focus, compared_with=column
        )
        self.progress = self.progress._replace(literals=(*self.progress.literals, chosen))
        return literal_value(self.scene, chosen, wanted, column)

    def literal_choices(self, wanted: Wanted, column: q.Column | None) -> Sequence[int]:
        return fitting_literals(self.scene, wanted, column)

    @contextmanager
    def block(self, component: int | None = None) -> Iterator[None]:
        """Start a FROM of its own, and come back to the enclosing one afterwards."""
        items, outer_items, literals = self.progress
        enclosing, place = self.component, self.place
        self.progress, self.component = Progress((), outer_items + items, literals), component
        yield
        self.progress = Progress(items, outer_items + self.progress.items, self.progress.literals)
        self.component, self.place = enclosing, place

    def type_of(self, expression: q.Expression) -> ColumnType:
        match expression:
            case q.Column():
                return self.scene.type_of(expression)
            case q.Period() | q.DateBucket():
                return ColumnType.DATE
            case q.Aggregate(q.Function.MIN | q.Function.MAX, argument):
                return self.type_of(argument)
            case q.Arithmetic(q.Operation.ADD | q.Operation.SUBTRACT, left, right):
                moves_a_date = self.type_of(left).is_temporal != self.type_of(right).is_temporal
                return ColumnType.DATE if moves_a_date else ColumnType.NUMBER
        return ColumnType.NUMBER
