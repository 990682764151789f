"""Aggregates over another query's rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.writer.aggregates import NATIVE_MEDIAN, apply_function, middle_rows
from sketchsql.query.writer.labels import FUNCTION_LABELS
from sketchsql.query.writer.names import unused
from sketchsql.query.writer.sources import Stage
from sketchsql.query.writer.syntax import Sql, case_when

if TYPE_CHECKING:
    from sketchsql.query.writer.statement import Statement


class _Derived:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement

    def column(self, column: q.Column) -> Sql:
        return self.statement.column(column.name)


def write_summary(summary: q.Summary, statement: Statement, names: Sequence[str] | None) -> Sql:
    setting, functions = statement.setting, summary.functions
    if setting.spider_form and functions == (q.Function.COUNT,) and not names:
        unnamed = exp.Subquery(this=statement.write(summary.source))
        return exp.Select(expressions=[exp.Count(this=exp.Star())], from_=exp.From(this=unnamed))

    columns = statement.distinct_names(summary.source)
    rows = statement.derived(statement.write_unordered(summary.source, columns), statement.alias("q"))
    select: Sql = exp.Select(from_=exp.From(this=rows))
    value, in_middle = statement.column(columns[-1]), None
    if q.Function.MEDIAN in functions and setting.dialect not in NATIVE_MEDIAN:
        stage = Stage(_Derived(statement), select, statement)
        in_middle = middle_rows(value, [], stage)
        select, value = stage.outer, stage.column(q.Column("", columns[-1]))

    taken: set[str] = set()
    result: Sql
    for place, function in enumerate(functions):
        if function is q.Function.COUNT:
            result, name = exp.Count(this=exp.Star()), "row_count"
        else:
            name = f"{FUNCTION_LABELS[function]}_{columns[-1]}"
            if function is q.Function.MEDIAN and in_middle:
                result = apply_function(
                    q.Function.AVG, case_when(in_middle.copy(), value.copy()), setting.dialect
                )
            else:
                result = apply_function(function, value.copy(), setting.dialect)
        taken.add((name := names[place] if names else unused(name, taken)).lower())
        select.append("expressions", statement.named(result, name))
    return select
