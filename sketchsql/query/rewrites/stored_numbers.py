"""Numbers stored as text compare, sort and add as numbers. A cell that holds none is missing."""

from __future__ import annotations

from functools import reduce

from sqlglot import exp

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.query.writer.block import Block
from sketchsql.query.writer.syntax import (
    Sql,
    binary,
    call,
    case_when,
    cast,
    matches,
)

_DECORATIONS = "$€£,"
_NUMBER = f"^ *[-+]?[{_DECORATIONS}0-9]*[.]?[0-9]+([eE][-+]?[0-9]+)? *$"


def read_stored_numbers(node: q.Node, sql: Sql, block: Block) -> Sql:
    setting = block.setting
    match node:
        case q.Column():
            column = setting.column(node)
            if column.stored_as_text and column.type is ColumnType.NUMBER:
                is_money = column.declared_type.lower() == "money"
                return _as_number(cast(sql, "TEXT") if is_money else sql, setting.dialect)
        case q.Comparison(q.Column() as left, _, q.Number()) | q.Between(
            q.Column() as left, q.Number(), q.Number()
        ):
            if setting.type_of(left) is ColumnType.TEXT and not isinstance(sql, exp.EQ | exp.NEQ):
                sql.set("this", _as_number(sql.this, setting.dialect))
    return sql


def _as_number(text: Sql, dialect: str) -> Sql:
    digits = reduce(lambda value, mark: call("REPLACE", value, mark, ""), _DECORATIONS, text.copy())
    if dialect == "sqlite":
        numeric = exp.DataType(
            this=exp.DataType.Type.USERDEFINED, kind="NUMERIC"
        )  # keeps whole numbers whole
        return case_when(binary(exp.Glob, text, "*[0-9]*"), exp.Cast(this=digits, to=numeric))
    return case_when(matches(text, _NUMBER, dialect), cast(digits, "DOUBLE"))
