"""Every slot of the sketch, in the order of filling, with its symbols (simplest first).

query      kind -> block | block query | summary functions query
block      SELECT  how many columns, which; for each: how many items, each an expression
           WHERE   conditions
           GROUP   how many columns, which; for each: how many keys, each an expression
           HAVING  conditions
           ORDER   how many columns, which; for each: how many keys, an expression and a direction
           limit, distinct, how many further tables, which
conditions how many related tables, which; for each: has or has no, owner, conditions
           how many columns, which; for each: how many tests, an expression, a test and its operand
           connector
expression a form around its first column, which the clause has already chosen
"""

from __future__ import annotations

from enum import IntEnum

from sketchsql.query import tree as q


class Clause(IntEnum):
    """Each has its own column attention."""

    SELECT = 0
    WHERE = 1
    GROUP = 2
    HAVING = 3
    ORDER = 4
    FROM = 5


class Role(IntEnum):
    """What the block being filled is to its parent."""

    TOP = 0
    LEFT_ARM = 1
    RIGHT_ARM = 2
    SUBQUERY = 3
    SUMMARISED = 4
    RELATED = 5
    AGGREGATE_FILTER = 6


def _counts(least: int, most: int) -> tuple[str, ...]:
    return tuple(map(str, range(least, most + 1)))


MAX_PER_COLUMN = 4
MAX_ITEMS = 12
MAX_NESTING = 3
MAX_ARITHMETIC_DEPTH = 3

COUNT_DISTINCT = "count distinct"
PERCENTAGE = "percentage"
AGGREGATE_FORMS = (*q.Function, COUNT_DISTINCT)
BUCKET_FORMS = {f"by {unit}": unit for unit in q.Unit}
PART_FORMS = {f"{part} number": part for part in q.Part}
NEGATABLE_TESTS = ("missing", "between", *q.Position, "in list", "in query")
YES_NO = ("no", "yes")

SLOTS: dict[str, tuple[str, ...]] = {
    "kind": ("block", *q.SetOperator, "summary"),
    "summary size": _counts(1, 3),
    "summary function": tuple(q.Function),
    "SELECT size": _counts(1, 8),
    "WHERE size": _counts(0, 5),
    "GROUP size": _counts(0, 3),
    "HAVING size": _counts(0, 2),
    "ORDER size": _counts(0, 3),
    "FROM size": _counts(0, 3),
    "columns": (),
    "next column": (),
    "uses": _counts(1, MAX_PER_COLUMN),
    "form": ("plain", *AGGREGATE_FORMS, *BUCKET_FORMS, *PART_FORMS, "aggregate", "arithmetic"),
    "function": tuple(q.Function),
    "aggregate scope": ("group", "distinct", "overall"),
    "aggregate filter": YES_NO,
    "operation": (*q.Operation, PERCENTAGE),
    "operands": ("literal right", "literal left", "expression right"),
    "operand column": (),
    "related size": _counts(0, 2),
    "related tables": (),
    "related test": ("has", "has no"),
    "related owner": (),
    "related filter": YES_NO,
    "test": (*q.Comparator, *NEGATABLE_TESTS, *(f"not {test}" for test in NEGATABLE_TESTS)),
    "compared with": ("literal", "expression", "query"),
    "list size": _counts(2, 8),
    "value": (),
    "upper value": (),
    "operand value": (),
    "connector": ("and", "or", "and of ors", "or of ands"),
    "bracket": _counts(0, 3),
    "direction": ("asc", "desc"),
    "limit": ("none", "overall", "per"),
    "limit value": (),
    "limit column": (),
    "distinct": YES_NO,
}

# The published sketch: flat, with no HAVING, LIMIT, DISTINCT, OR or further tables.
PAPER_SLOTS = SLOTS | {
    "kind": ("block",),
    "HAVING size": ("0",),
    "FROM size": ("0",),
    "form": ("plain", "count", "sum", "avg", "min", "max"),
    "related size": ("0",),
    "test": tuple(q.Comparator),
    "compared with": ("literal",),
    "connector": ("and",),
    "limit": ("none",),
    "distinct": ("no",),
}
