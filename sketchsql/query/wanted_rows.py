"""Counts for only the things that have any. A block says so by naming the counted table in `tables` too.

Bare joins leave out the others anyway, so its plain SQL is the same either way.
"""

from __future__ import annotations

from dataclasses import replace

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of
from sketchsql.query.writer.facts import aggregates_of, row_tables, tables_of


def counted_tables(select: q.Select) -> list[str]:
    """The tables whose rows are counted for each group of other tables' rows."""
    counts = [each for each in aggregates_of(select) if each.function is q.Function.COUNT]
    counted = tables_of(each.argument for each in counts) if select.group_by else []
    return [table for table in counted if table not in row_tables(select)]


def with_counts_above_zero(select: q.Select) -> q.Select:
    """The same block, saying it with HAVING."""
    if not (wanted := select.tables and [t for t in counted_tables(select) if t in select.tables]):
        return select
    counts = (q.Aggregate(q.Function.COUNT, q.Rows(table)) for table in wanted)
    tests = (q.Comparison(count, q.Comparator.GT, q.Number(0)) for count in counts)
    others = tuple(table for table in select.tables if table not in wanted)
    return replace(select, having=all_of([select.having, *tests]), tables=others)
