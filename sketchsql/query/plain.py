"""SQL that says a Query and no more, as published benchmarks expect it."""

from __future__ import annotations

from datetime import date

from sketchsql.join import KeyGraph
from sketchsql.query import tree as q
from sketchsql.query.named import expand
from sketchsql.query.writer.plan import Setting
from sketchsql.query.writer.statement import write_statement


def plain_sql(query: q.Query, graph: KeyGraph, today: date | None = None) -> str:
    """SQLite, with bare joins and no safety rewrites, in a form Spider's scorer reads wherever one exists."""
    return write_statement(expand(query, graph, today), Setting(graph, spider_form=True))
