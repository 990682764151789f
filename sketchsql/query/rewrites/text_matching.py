"""Contains, starts with and ends with ignore case, on every engine."""

from __future__ import annotations

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.rewrites.missing_values import holds_text
from sketchsql.query.writer.block import Block
from sketchsql.query.writer.conditions import PATTERNS, like
from sketchsql.query.writer.syntax import Sql, binary, cast


def match_text_in_any_case(node: q.Node, sql: Sql, block: Block) -> Sql:
    if not isinstance(node, q.TextMatch):
        return sql
    dialect, text, pattern = block.setting.dialect, node.text.value, PATTERNS[node.position]
    value = (sql.this if isinstance(sql, exp.Escape) else sql).this
    if isinstance(node.left, q.Column):
        value = block.source.column(node.left)  # its text, not the number or date that is read from it
    if dialect == "sqlite" and any(
        not letter.isascii() and letter.lower() != letter.upper() for letter in text
    ):
        # SQLite's LIKE folds only ASCII.
        return binary(exp.Glob, value, pattern.replace("%", "*").format("".join(map(_either_case, text))))
    if dialect != "sqlite" and not holds_text(node.left, block.setting):
        value = cast(value, "TEXT")
    if dialect in ("sqlite", "postgres", "duckdb"):
        return like(exp.Like if dialect == "sqlite" else exp.ILike, value, node.position, text, dialect)
    return like(exp.Like, exp.Lower(this=value), node.position, text.lower(), dialect)


def _either_case(letter: str) -> str:
    forms = "".join(
        dict.fromkeys(form for form in (letter, letter.lower(), letter.upper()) if len(form) == 1)
    )
    return f"[{forms}]" if len(forms) > 1 or letter in "*?[" else letter
