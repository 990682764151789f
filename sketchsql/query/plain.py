"""SQL that says a Query and no more, as published benchmarks expect it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sketchsql.query import tree as q
from sketchsql.query.writer.plan import Setting
from sketchsql.query.writer.statement import write_statement

if TYPE_CHECKING:
    from sketchsql.join import KeyGraph


def plain_sql(query: q.Query, graph: KeyGraph) -> str:
    """SQLite, with bare joins and no safety rewrites, in a form Spider's scorer reads wherever one exists."""
    return write_statement(query, Setting(graph, spider_form=True))
