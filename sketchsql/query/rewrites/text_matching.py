"""Contains, starts with and ends with ignore case, and treat no character of the text as a wildcard."""

from __future__ import annotations

import re

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.rewrites.missing_values import holds_text
from sketchsql.query.writer.block import Block
from sketchsql.query.writer.conditions import PATTERNS
from sketchsql.query.writer.syntax import (
    Sql,
    binary,
    cast,
    literal,
)

_ESCAPE = "!"  # a backslash would need escaping in its turn on some engines


def match_text_literally(node: q.Node, sql: Sql, block: Block) -> Sql:
    if not isinstance(node, q.TextMatch):
        return sql
    dialect, value, text, pattern = block.setting.dialect, sql.this, node.text.value, PATTERNS[node.position]
    if isinstance(node.left, q.Column):
        value = block.source.column(node.left)  # its text, not the number or date that is read from it
    if dialect == "sqlite" and any(
        not letter.isascii() and letter.lower() != letter.upper() for letter in text
    ):
        # SQLite's LIKE folds only ASCII.
        return binary(exp.Glob, value, pattern.replace("%", "*").format("".join(map(_either_case, text))))
    if dialect != "sqlite" and not holds_text(node.left, block.setting):
        value = cast(value, "TEXT")
    escaped = re.sub(r"[%_!\[]" if dialect == "tsql" else r"[%_!]", rf"{_ESCAPE}\g<0>", text)
    if dialect == "sqlite":
        like = binary(exp.Like, value, pattern.format(escaped))
    elif dialect in ("postgres", "duckdb"):
        like = binary(exp.ILike, value, pattern.format(escaped))
    else:
        like = binary(exp.Like, exp.Lower(this=value), pattern.format(escaped.lower()))
    return (
        like if escaped == text and "\\" not in text else exp.Escape(this=like, expression=literal(_ESCAPE))
    )


def _either_case(letter: str) -> str:
    forms = "".join(
        dict.fromkeys(form for form in (letter, letter.lower(), letter.upper()) if len(form) == 1)
    )
    return f"[{forms}]" if len(forms) > 1 or letter in "*?[" else letter
