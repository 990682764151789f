"""Dates stored as text or as 20240131 compare and sort as dates. A cell that holds none is missing."""

from __future__ import annotations

import re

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
    literal,
    matches,
)

_DIGITS = "0123456789"
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_MONTHS = "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC"
_PIECES = re.compile(r"%(.)([^%]*)")
_SHAPES = {
    "Y": "[1-9][0-9]{3}",
    "y": "[0-9]{2}",
    "m": "(0?[1-9]|1[0-2])",
    "d": "(0?[1-9]|[12][0-9]|3[01])",
    **dict.fromkeys("HIMS", "[0-9]{1,2}"),
    **dict.fromkeys("bBp", "[A-Za-z]+"),
}
_POSTGRES_CODES = {"Y": "YYYY", "y": "YY", "m": "MM", "d": "DD", "b": "Mon", "B": "FMMonth"}
_POSTGRES_CODES |= {"H": "HH24", "I": "HH12", "M": "MI", "S": "SS", "p": "AM"}
_MYSQL_CODES = {"B": "%M", "M": "%i", "S": "%s", "I": "%h"}


def read_stored_dates(node: q.Node, sql: Sql, block: Block) -> Sql:
    if not isinstance(node, q.Column):
        return sql
    column, dialect = block.setting.column(node), block.setting.dialect
    if not column.type.is_temporal or column.zoned or not (column.stored_as_text or column.date_format):
        return sql
    type_name = (
        "DATE" if column.type is ColumnType.DATE else "DATETIME" if dialect == "mysql" else "TIMESTAMP"
    )
    if not column.date_format:
        if dialect != "sqlite":
            return iso_as(sql, type_name, dialect)
        # ISO text is SQLite's own form.
        return (
            case_when(binary(exp.Glob, sql, "[1-9][0-9][0-9][0-9]-*"), sql.copy())
            if column.has_placeholders
            else sql
        )
    if dialect == "sqlite":
        return _parsed_by_sqlite(sql, column.date_format, column.type is ColumnType.TIMESTAMP)
    text = exp.Trim(this=sql) if column.stored_as_text else cast(sql, "TEXT")
    return cast(_parsed(text, column.date_format, dialect), type_name)


def iso_as(text: Sql, type_name: str, dialect: str) -> Sql:
    return case_when(
        matches(text, "^ *[1-9][0-9]{3}-[01][0-9]-[0-3][0-9]", dialect), cast(text.copy(), type_name)
    )


def _parsed(text: Sql, pattern: str, dialect: str) -> Sql:
    if dialect == "duckdb":
        return call("TRY_STRPTIME", text, pattern)
    shape = _PIECES.sub(lambda piece: _SHAPES[piece[1]] + piece[2].replace(".", "[.]"), pattern)
    if dialect == "postgres":
        parsed = call(
            "TO_TIMESTAMP", text.copy(), re.sub("%(.)", lambda code: _POSTGRES_CODES[code[1]], pattern)
        )
    elif dialect == "mysql":
        parsed = call(
            "STR_TO_DATE",
            text.copy(),
            re.sub("%(.)", lambda code: _MYSQL_CODES.get(code[1], code[0]), pattern),
        )
    else:
        parsed = exp.StrToTime(this=text.copy(), format=literal(pattern))
    return case_when(matches(text, f"^{shape}$", dialect), parsed)


def _parsed_by_sqlite(cell: Sql, pattern: str, with_time: bool) -> Sql:
    """SQLite has no strptime. Each field is read from the front of what the earlier ones leave."""
    rest = call("UPPER", call("TRIM", cell)) if re.search("%[bBp]", pattern) else call("TRIM", cell)
    fields: dict[str, Sql] = {}
    for code, separator in _PIECES.findall(pattern):
        width = 4 if code == "Y" else 2
        if code in "bB":
            place = call("INSTR", _MONTHS, call("SUBSTR", rest.copy(), 1, 3))
            fields["m"] = binary(exp.Div, binary(exp.Add, place, 2), 3)
        elif code == "p":
            fields["p"] = exp.Paren(this=binary(exp.Like, rest.copy(), "P%"))
        else:
            fields[code] = cast(rest.copy() if separator else call("SUBSTR", rest.copy(), 1, width), "INT")
        if separator:
            rest = call("LTRIM", call("LTRIM", rest, _LETTERS if code in "bB" else _DIGITS), separator)
        else:
            rest = call("SUBSTR", rest, width + 1)
    if "y" in fields:  # 69 is 1969 and 68 is 2068, as for strptime
        fields["Y"] = binary(exp.Add, binary(exp.Mod, binary(exp.Add, fields["y"], 31), 100), 1969)
    if "I" in fields:
        afternoon = binary(exp.Mul, 12, fields.get("p", 0))
        fields["H"] = binary(exp.Add, binary(exp.Mod, fields["I"], 12), afternoon)
    if not with_time:
        return call("DATE", call("PRINTF", "%04d-%02d-%02d", *(fields.get(code, 1) for code in "Ymd")))
    parts = (fields.get(code, int(code in "md")) for code in "YmdHMS")
    return call("DATETIME", call("PRINTF", "%04d-%02d-%02d %02d:%02d:%02d", *parts))
