"""Giving a literal the type of what it is compared with."""

from __future__ import annotations

import math
import re

from sqlglot import exp

from sketchsql.data.schema import Column, ColumnType
from sketchsql.query import tree as q
from sketchsql.query.reader.dates import constant_day, iso_day
from sketchsql.query.reader.scope import Scope
from sketchsql.query.reader.syntax import bare
from sketchsql.query.reader.unsayable import Cause, Unsayable

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?")
_EQUALITY = (q.Comparator.EQ, q.Comparator.NE)


def constant(node: exp.Expr, scope: Scope) -> q.Literal | None:
    """The literal as it is written."""
    node = scope.resolve(node)
    if isinstance(node, exp.Boolean):
        return q.Flag(node.this)
    if isinstance(node, exp.Literal):
        return q.Text(node.name) if node.is_string else number(node.name)
    if isinstance(node, exp.Neg) and (positive := bare(node.this)).is_number:
        inner = constant(positive, scope)
        return q.Number(-inner.value) if isinstance(inner, q.Number) else None
    day = constant_day(node, scope.setting.today)
    return q.Period(day, day) if day else None


def number(text: str) -> q.Number:
    """100.0 and 100 are one number."""
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise Unsayable(Cause.FUNCTION, text)
    if text.removeprefix("-").isdecimal():
        return q.Number(int(text))
    return q.Number(int(value) if value.is_integer() and abs(value) < 2**53 else value)


def typed(literal: q.Literal, left: q.Expression, comparator: q.Comparator, scope: Scope) -> q.Literal:
    """The literal that selects the same rows in `left comparator literal`, in the type of `left`."""
    column = scope.definition_of(left)
    if isinstance(literal, q.Period):
        if not scope.is_date(left):
            raise Unsayable(Cause.DATE, "a date is compared with something else")
        return literal
    if column and column.type is ColumnType.BOOLEAN:
        return _flag(literal, column) if comparator in _EQUALITY else literal
    if isinstance(literal, q.Flag):
        return q.Number(int(literal.value))
    if column and column.type.is_temporal:
        return _day(literal, column, comparator) or literal
    if column and column.type is ColumnType.TEXT and comparator in _EQUALITY:
        return q.Text(str(literal.value))
    if isinstance(literal, q.Text) and isinstance(left, q.DatePart) and literal.value.isdecimal():
        return number(literal.value)
    return (
        number(literal.value) if isinstance(literal, q.Text) and _NUMBER.fullmatch(literal.value) else literal
    )


def _flag(literal: q.Text | q.Number | q.Flag, column: Column) -> q.Literal:
    for truth, spellings in zip(
        (True, False), column.flag_values or ((1, "true"), (0, "false")), strict=True
    ):
        if str(literal.value).lower() in (str(spelling).lower() for spelling in spellings):
            return q.Flag(truth)
    return literal


def _day(literal: q.Text | q.Number, column: Column, comparator: q.Comparator) -> q.Period | None:
    """A timestamp is only compared by whole days where the comparison cuts at the start of one."""
    if not isinstance(literal, q.Text) or column.date_format:
        return None
    text = literal.value
    if column.type is ColumnType.TIMESTAMP:
        if comparator in (q.Comparator.GE, q.Comparator.LT):
            text = text.removesuffix(" 00:00:00")
        elif comparator in (q.Comparator.LE, q.Comparator.GT) and text.endswith(" 23:59:59"):
            text = text.removesuffix(" 23:59:59")
        else:
            return None
    day = iso_day(text)
    return q.Period(day, day) if day else None
