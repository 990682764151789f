"""MariaDB 10.11 takes a bare count to be 0 in `COUNT(...) IN (SELECT ...)`. A wrapped one it gets right."""

from __future__ import annotations

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.writer.block import Block
from sketchsql.query.writer.syntax import Sql, or_else


def wrap_counts_before_in(node: q.Node, sql: Sql, block: Block) -> Sql:
    if isinstance(node, q.InQuery) and isinstance(sql.this, exp.Count) and block.setting.dialect == "mysql":
        sql.set("this", or_else(sql.this, 0))
    return sql
