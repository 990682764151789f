"""Comparing an enum or a UUID with text that is none of its values finds nothing, and is no error."""

from __future__ import annotations

import re

from sketchsql.query import tree as q
from sketchsql.query.writer.block import Block
from sketchsql.query.writer.syntax import Sql, cast

_UUID = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def compare_closed_types_as_text(node: q.Node, sql: Sql, block: Block) -> Sql:
    match node:
        case q.Comparison(q.Column() as left, q.Comparator.EQ | q.Comparator.NE, q.Text(text)):
            texts = [text]
        case q.InList(q.Column() as left, values) if all(isinstance(value, q.Text) for value in values):
            texts = [value.value for value in values if isinstance(value, q.Text)]
        case _:
            return sql
    declared = block.setting.column(left).declared_type.lower()
    may_fail = declared.startswith("enum") or (declared == "uuid" and not all(map(_UUID.fullmatch, texts)))
    if may_fail and block.setting.dialect in ("postgres", "duckdb"):
        sql.set("this", cast(sql.this, "TEXT"))
    return sql
