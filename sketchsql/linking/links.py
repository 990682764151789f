"""What the linker finds in a question."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from sketchsql.query import tree as q


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    start: int
    end: int
    """Character offsets in the question."""


class NameMatch(IntEnum):
    """How well words match a name. Higher is better."""

    PARTIAL = 1
    EXACT = 2


@dataclass(frozen=True, slots=True)
class NameLink:
    """Tokens `start` up to `end` name a table (its `Rows`) or a column."""

    start: int
    end: int
    target: q.Column | q.Rows
    match: NameMatch


class CellMatch(IntEnum):
    """How well words match a column's cells. Higher is better."""

    PARTIAL = 1  # whole words of a longer cell
    FUZZY = 2  # a typo, a plural or another form of the word
    EXACT = 3  # equal but for case, accents and punctuation


@dataclass(frozen=True, slots=True)
class Cell:
    value: q.Text | q.Number
    """As the column stores it."""
    match: CellMatch


class LiteralKind(IntEnum):
    CONSTANT = 0  # 0, 1, 100, yes, no and today, which need no words
    SPAN = 1
    QUOTED = 2
    CELL = 3
    NUMBER = 4
    PERIOD = 5
    CALENDAR_NUMBER = 6  # a weekday, month or hour, as the number that a DatePart has for it


@dataclass(frozen=True, slots=True)
class Candidate:
    """A literal that a head may point at, read from tokens `start` up to `end` (none, for a constant)."""

    start: int
    end: int
    kind: LiteralKind
    value: q.Literal
    """As the question has it."""
    cells: Mapping[q.Column, Cell] = field(default_factory=dict)

    def value_for(self, column: q.Column | None) -> q.Literal:
        """The literal to compare with `column`: in its own spelling, if it holds it."""
        cell = self.cells.get(column) if column else None
        return cell.value if cell else self.value


@dataclass(frozen=True)
class Linking:
    question: str
    tokens: tuple[Token, ...]
    names: tuple[NameLink, ...]
    candidates: tuple[Candidate, ...]
    """Always begins with the constants, in the order 0, 1, 100, yes, no, today."""


def covered(spans: Iterable[NameLink | Candidate]) -> set[int]:
    """The positions of their tokens."""
    return {position for span in spans for position in range(span.start, span.end)}
