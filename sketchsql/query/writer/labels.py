"""Names for the columns of a result."""

from __future__ import annotations

import re
from collections import Counter

from sketchsql.query import tree as q
from sketchsql.query.walk import walk_block
from sketchsql.query.writer.names import unused
from sketchsql.query.writer.plan import Setting

LONGEST_LABEL = 56  # bytes; PostgreSQL cuts names at 63
FUNCTION_LABELS = {function: function.value for function in q.Function} | {q.Function.SUM: "total"}
_OPERATIONS = {"+": "plus", "-": "minus", "*": "times", "/": "per"}


def column_names(select: q.Select, setting: Setting) -> list[str]:
    """A different name for each column. A stored column keeps its own unless another item shares it."""
    items = setting.spelled_out(select.items)
    uses = Counter(item.name.lower() for item in items if isinstance(item, q.Column))
    # An alias that is also a column's name would capture that name in GROUP BY or ORDER BY.
    stored = {part.name.lower() for part in walk_block(select) if isinstance(part, q.Column)} | set(uses)
    names: list[str] = []
    for item in items:
        if isinstance(item, q.Column) and uses[item.name.lower()] == 1:
            names.append(item.name)
            continue
        wanted = _snake(f"{item.table}_{item.name}") if isinstance(item, q.Column) else label(item)
        short = wanted.encode()[:LONGEST_LABEL].decode(errors="ignore") or "value"
        names.append(unused(short, stored | {name.lower() for name in names}))
    return names


def label(node: q.Node) -> str:
    match node:
        case q.Column(_, name) | q.Rows(name):
            return _snake(name)
        case q.DateBucket(unit, column) | q.DatePart(unit, column):
            return f"{label(column)}_{unit.value}"
        case q.Aggregate(function, argument, _, where):
            parts = [FUNCTION_LABELS[function], label(argument)]
            if function is q.Function.COUNT:
                parts.reverse()
            elif parts == ["total", "total"]:
                parts[0] = "sum"
            return "_".join(dict.fromkeys([*(["overall"] * node.overall), *parts, *_qualifiers(where)]))
        case q.Arithmetic(q.Operation.DIVIDE, q.Arithmetic(q.Operation.MULTIPLY, q.Number(100))):
            return "percent"
        case q.Arithmetic(operation, left, right):
            return f"{label(left)}_{_OPERATIONS[operation]}_{label(right)}"
        case q.Period(first, last):
            return (
                str(first.year)
                if first.year == last.year and (last - first).days > 363
                else _snake(str(first))
            )
        case q.Text(value) | q.Number(value) | q.Flag(value):
            return _snake(str(value))
    return "value"


def _qualifiers(where: q.Condition | None) -> list[str]:
    """Words that tell "A" from "B" in "A against B"."""
    match where:
        case None:
            return []
        case q.Comparison(_, q.Comparator.EQ, q.Text() | q.Number() | q.Period() as value) | q.Within(
            _, value
        ):
            return [label(value)]
        case q.Comparison(column, q.Comparator.EQ, q.Flag(yes)):
            return [label(column) if yes else f"not_{label(column)}"]
    return ["matching"]


def _snake(name: str) -> str:
    return re.sub(r"\W+|(?<=[a-z])(?=[A-Z])", "_", name).strip("_").lower()
