"""MariaDB 10.11 gets `COUNT(...) IN (SELECT ...)` wrong, as it does MAX, unless the aggregate is wrapped."""

from __future__ import annotations

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.writer.block import Block
from sketchsql.query.writer.syntax import Sql, call


def wrap_aggregates_before_in(node: q.Node, sql: Sql, block: Block) -> Sql:
    if isinstance(node, q.InQuery) and isinstance(sql.this, exp.AggFunc) and block.setting.dialect == "mysql":
        sql.set("this", call("COALESCE", sql.args["this"]))
    return sql
