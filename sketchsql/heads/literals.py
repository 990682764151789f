"""Which of the linker's candidates can stand in a given place, and as what value."""

from __future__ import annotations

from enum import Enum, auto

from sketchsql.data.schema import ColumnType
from sketchsql.heads.scene import Scene
from sketchsql.linking.links import Candidate, LiteralKind
from sketchsql.query import tree as q

MAX_LIMIT = 10**9


class Wanted(Enum):
    NUMBER = auto()
    ROW_COUNT = auto()
    NUMBER_OR_DAY = auto()
    MOMENT = auto()
    FLAG = auto()
    TEXT = auto()
    TEXT_OR_NUMBER = auto()
    """Ordering a text column by a number keeps the number: the column may hold numbers after all."""
    WORDS = auto()
    """Part of a text, as the question has it rather than as a whole cell."""

    @classmethod
    def compared_with(cls, column_type: ColumnType, ordering: bool) -> Wanted:
        if column_type.is_temporal:
            return cls.MOMENT
        text = cls.TEXT_OR_NUMBER if ordering else cls.TEXT
        return {ColumnType.NUMBER: cls.NUMBER, ColumnType.BOOLEAN: cls.FLAG}.get(column_type, text)


def fitting_literals(scene: Scene, wanted: Wanted, column: q.Column | None) -> list[int]:
    """Never empty: one of the constants fits everywhere."""
    return [index for index, literal in enumerate(scene.literals) if _fits(literal, wanted, column)]


def _fits(candidate: Candidate, wanted: Wanted, column: q.Column | None) -> bool:
    value = candidate.value_for(column) if candidate.cells else candidate.value
    if wanted in (Wanted.TEXT, Wanted.TEXT_OR_NUMBER, Wanted.WORDS):
        return isinstance(value, q.Text | q.Number)
    match value:
        case q.Number(number) if wanted is Wanted.ROW_COUNT:
            return 1 <= number <= MAX_LIMIT and number == int(number)
        case q.Number():
            return wanted in (Wanted.NUMBER, Wanted.NUMBER_OR_DAY)
        case q.Period(first, last):
            return wanted is Wanted.MOMENT or (wanted is Wanted.NUMBER_OR_DAY and first == last)
        case q.Flag():
            return wanted is Wanted.FLAG
    return wanted is Wanted.MOMENT and (column in candidate.cells or candidate.kind == LiteralKind.QUOTED)


def literal_value(scene: Scene, index: int, wanted: Wanted, column: q.Column | None) -> q.Literal:
    candidate = scene.literals[index]
    value = candidate.value if wanted is Wanted.WORDS else candidate.value_for(column)
    if isinstance(value, q.Number) and wanted in (Wanted.TEXT, Wanted.WORDS):
        return q.Text(str(value.value))
    return value


def compared_with_literal(left: q.Expression, comparator: q.Comparator, value: q.Literal) -> q.Condition:
    """To equal a period is to lie within it."""
    if isinstance(value, q.Period) and comparator in (q.Comparator.EQ, q.Comparator.NE):
        within = q.Within(left, value)
        return within if comparator == q.Comparator.EQ else q.Not(within)
    return q.Comparison(left, comparator, value)


def percentage(part: q.Expression, whole: q.Expression) -> q.Arithmetic:
    return q.Arithmetic(q.Operation.DIVIDE, q.Arithmetic(q.Operation.MULTIPLY, q.Number(100), part), whole)


def best_literal(scene: Scene, choices: list[int], column: q.Column | None, taken: tuple[int, ...]) -> int:
    """The linker's own pick: a cell of the column, else the surest kind, nearest to the column's name."""
    named_at = [link.end for link in scene.linking.names if link.target == column] or [0]

    def rank(index: int) -> tuple[bool, int, bool, int]:
        candidate = scene.literals[index]
        cell = candidate.cells.get(column) if column else None
        distance = min(abs(candidate.start - position) for position in named_at)
        return index not in taken, cell.match if cell else 0, candidate.kind > LiteralKind.SPAN, -distance

    return max(choices, key=rank)
