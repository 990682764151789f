"""Recognising the long formulas that `plain_sql` writes for quarters, weeks and weekdays."""

from __future__ import annotations

from functools import cache

import sqlglot
from sqlglot import exp

from sketchsql.data.schema import Column, ColumnType, Schema, Table
from sketchsql.join import KeyGraph
from sketchsql.query import tree as q
from sketchsql.query.plain import plain_sql

_MOMENT = q.Column("events", "moment")


@cache
def _formulas() -> dict[exp.Expr, q.Unit | q.Part]:
    """Asks the writer, so that the two cannot drift apart."""
    graph = KeyGraph(Schema("", (Table(_MOMENT.table, (Column(_MOMENT.name, ColumnType.DATE),)),)))
    cuts: tuple[q.Unit | q.Part, ...] = (q.Unit.QUARTER, q.Unit.WEEK, q.Part.WEEKDAY)
    items = [
        q.DateBucket(cut, _MOMENT) if isinstance(cut, q.Unit) else q.DatePart(cut, _MOMENT) for cut in cuts
    ]
    select = sqlglot.parse_one(plain_sql(q.Select(tuple(items)), graph), read="sqlite")
    return {item.unalias(): cut for item, cut in zip(select.expressions, cuts, strict=True)}


def own_cut(node: exp.Expr) -> tuple[q.Unit | q.Part, exp.Expr] | None:
    """The bucket or part, and the column that it is taken of."""
    if not any(type(node) is type(formula) for formula in _formulas()):
        return None
    if len(columns := set(node.find_all(exp.Column))) != 1:
        return None
    shape = node.transform(lambda part: exp.column(_MOMENT.name) if isinstance(part, exp.Column) else part)
    cut = _formulas().get(shape)
    return None if cut is None else (cut, columns.pop())
