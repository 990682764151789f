"""Query: the frozen, typed tree that SQL is read into, heads predict, and SQL is written from.

It has no FROM and no ON. The join package works those out from the tables that a block names.
"""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import TypeAlias

# Literals


@dataclass(frozen=True, slots=True)
class Text:
    value: str
    other_spellings: tuple[str, ...] = ()
    """Further ways in which the column stores this value. Equality matches them all."""


@dataclass(frozen=True, slots=True)
class Number:
    value: int | float


@dataclass(frozen=True, slots=True)
class Flag:
    """Yes or no, however the column spells it."""

    value: bool


@dataclass(frozen=True, slots=True)
class Period:
    """Whole days, both ends included. A single day, such as today, also serves as a date in arithmetic.

    In a comparison, `<` is before its first day, `>=` from that day, `>` after its last day and
    `<=` through that day. So "since March" is `>=` March. Equality is `Within`.
    """

    first: date
    last: date


Literal: TypeAlias = Text | Number | Flag | Period

# Expressions


@dataclass(frozen=True, slots=True)
class Column:
    table: str
    name: str


@dataclass(frozen=True, slots=True)
class Rows:
    """A table's rows: `*` when selected, `count(*)` when counted."""

    table: str


class Unit(StrEnum):
    YEAR = "year"
    QUARTER = "quarter"
    MONTH = "month"
    WEEK = "week"
    DAY = "day"


@dataclass(frozen=True, slots=True)
class DateBucket:
    unit: Unit
    column: Column


class Part(StrEnum):
    MONTH = "month"  # 1 to 12
    WEEKDAY = "weekday"  # 1 for Monday to 7 for Sunday
    HOUR = "hour"  # 0 to 23


@dataclass(frozen=True, slots=True)
class DatePart:
    part: Part
    column: Column


class Operation(StrEnum):
    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """One date less another is a number of days; a date plus or less a number moves by days.

    A percentage has the form `(100 * part) / whole`.
    """

    operation: Operation
    left: Expression
    right: Expression


class Function(StrEnum):
    COUNT = "count"
    SUM = "sum"
    AVG = "avg"
    MIN = "min"
    MAX = "max"
    MEDIAN = "median"


@dataclass(frozen=True, slots=True)
class Aggregate:
    function: Function
    argument: Expression
    distinct: bool = False
    where: Condition | None = None
    """Only the rows that meet this are aggregated."""
    overall: bool = False
    """Taken over all groups together (count and sum only): the whole in each group's share."""


Expression: TypeAlias = Column | Rows | DateBucket | DatePart | Arithmetic | Aggregate | Number | Period

# Conditions


class Comparator(StrEnum):
    EQ = "="
    NE = "!="
    LT = "<"
    LE = "<="
    GT = ">"
    GE = ">="


@dataclass(frozen=True, slots=True)
class Comparison:
    left: Expression
    comparator: Comparator
    right: Literal | Expression | Query


@dataclass(frozen=True, slots=True)
class Between:
    left: Expression
    low: Literal
    high: Literal


class Position(StrEnum):
    CONTAINS = "contains"
    STARTS = "starts with"
    ENDS = "ends with"


@dataclass(frozen=True, slots=True)
class TextMatch:
    left: Expression
    position: Position
    text: Text


@dataclass(frozen=True, slots=True)
class InList:
    left: Expression
    values: tuple[Literal, ...]


@dataclass(frozen=True, slots=True)
class InQuery:
    """Membership that does not follow a key. Along a key, it is `Related`."""

    left: Expression
    query: Query


@dataclass(frozen=True, slots=True)
class Missing:
    left: Expression


@dataclass(frozen=True, slots=True)
class Within:
    left: Expression
    period: Period


@dataclass(frozen=True, slots=True)
class Related:
    """The row of `owner` has rows of `table` related to it that meet `where`.

    `owner` belongs to the enclosing block. `table`, and whatever `where` names, do not.
    """

    owner: str
    table: str
    where: Condition | None = None


@dataclass(frozen=True, slots=True)
class Not:
    """Negation of one test. A comparison is negated by its comparator instead."""

    condition: Between | TextMatch | InList | InQuery | Missing | Within | Related


@dataclass(frozen=True, slots=True)
class And:
    conditions: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class Or:
    conditions: tuple[Condition, ...]


Test: TypeAlias = Comparison | Between | TextMatch | InList | InQuery | Missing | Within | Related
Condition: TypeAlias = Test | Not | And | Or

# Queries


@dataclass(frozen=True, slots=True)
class SortKey:
    expression: Expression
    descending: bool = False


@dataclass(frozen=True, slots=True)
class Limit:
    count: int
    per: Column | DateBucket | DatePart | None = None
    """Keep `count` rows within each value of this, instead of overall."""


@dataclass(frozen=True, slots=True)
class Select:
    """One block."""

    items: tuple[Expression, ...]
    where: Condition | None = None
    group_by: tuple[Expression, ...] = ()
    having: Condition | None = None
    order_by: tuple[SortKey, ...] = ()
    limit: Limit | None = None
    distinct: bool = False
    tables: tuple[str, ...] = ()
    """Tables that take part although no column names them and the join tree would not pass through them."""


class SetOperator(StrEnum):
    UNION = "union"
    INTERSECT = "intersect"
    EXCEPT = "except"


@dataclass(frozen=True, slots=True)
class Compound:
    """A set operation. A chain nests to the right, in the order written; SQL evaluates from the left."""

    operator: SetOperator
    left: Select
    right: Select | Compound


@dataclass(frozen=True, slots=True)
class Summary:
    """Aggregates over another query's rows: count counts them, and the others take its last item."""

    functions: tuple[Function, ...]
    source: Select | Compound


Query: TypeAlias = Select | Compound | Summary
Node: TypeAlias = Query | Condition | Expression | Literal | SortKey | Limit
