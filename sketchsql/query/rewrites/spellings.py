"""A value matches however the column spells it."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.query.writer.plan import Setting


def match_all_spellings(node: q.Node, setting: Setting) -> q.Node:
    match node:
        case q.Comparison(left, q.Comparator.EQ | q.Comparator.NE, q.Text() | q.Flag() | q.Number() as value):
            values = _spellings(value, left, setting)
            if len(values) == 1:
                return node if values[0] is value else replace(node, right=values[0])
            listed = q.InList(left, values)
            return listed if node.comparator is q.Comparator.EQ else q.Not(listed)
        case q.InList(left, values):
            return q.InList(
                left, tuple(dict.fromkeys(s for v in values for s in _spellings(v, left, setting)))
            )
    return node


def _spellings(value: q.Literal, left: q.Expression, setting: Setting) -> tuple[q.Literal, ...]:
    if isinstance(value, q.Text) and value.other_spellings:
        return tuple(map(q.Text, dict.fromkeys((value.value, *value.other_spellings))))
    if not isinstance(left, q.Column):
        return (value,)
    column = setting.column(left)
    if isinstance(value, q.Number) and column.type is ColumnType.BOOLEAN and value.value in (0, 1):
        value = q.Flag(bool(value.value))
    if isinstance(value, q.Flag) and column.flag_values and (stored := column.flag_values[not value.value]):
        return tuple(q.Text(each) if isinstance(each, str) else q.Number(each) for each in stored)
    if isinstance(value, q.Number) and column.type is ColumnType.TEXT and setting.dialect != "sqlite":
        return (q.Text(str(value.value)),)  # SQLite does this by itself
    return (value,)
