"""Aggregates, including those that need a look at the rows first: medians, and rows taken only once."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.writer.plan import Plan, aggregates_of
from sketchsql.query.writer.sources import Stage
from sketchsql.query.writer.syntax import Sql, binary, case_when, is_null, literal, window

if TYPE_CHECKING:
    from sketchsql.query.writer.block import Block

NATIVE_MEDIAN = frozenset(
    {"postgres", "duckdb", "snowflake", "redshift", "oracle", "databricks", "clickhouse"}
)
_FUNCTIONS: dict[q.Function, type[Sql]] = {
    q.Function.COUNT: exp.Count,
    q.Function.SUM: exp.Sum,
    q.Function.AVG: exp.Avg,
    q.Function.MIN: exp.Min,
    q.Function.MAX: exp.Max,
    q.Function.MEDIAN: exp.Median,
}


def apply_function(function: q.Function, value: Sql, dialect: str) -> Sql:
    if function is q.Function.MEDIAN and dialect == "postgres":
        order = exp.Order(expressions=[exp.Ordered(this=value, nulls_first=False)])
        return exp.WithinGroup(this=exp.PercentileCont(this=literal(0.5)), expression=order)
    return _FUNCTIONS[function](this=value)


def write_aggregate(aggregate: q.Aggregate, block: Block) -> Sql:
    if aggregate.overall:
        whole = q.Select((replace(aggregate, overall=False),), block.original.select.where)
        return exp.Subquery(this=block.statement.write_plan(Plan(whole, block.original.joins)))
    if aggregate in block.prepared:
        return block.prepared[aggregate].copy()
    value = _value(aggregate, block)
    if aggregate.distinct and not isinstance(aggregate.argument, q.Rows):
        value = exp.Distinct(expressions=[value])
    return apply_function(aggregate.function, value, block.setting.dialect)


def _value(aggregate: q.Aggregate, block: Block) -> Sql:
    """What the aggregate takes from each row: NULL from one that does not count."""
    tests = [block.write(aggregate.where)] if aggregate.where else []
    tests += [block.once[aggregate].copy()] if aggregate in block.once else []
    if isinstance(aggregate.argument, q.Rows):
        value = block.row_marker(aggregate.argument.table) or (literal(1) if tests else exp.Star())
    else:
        value = block.write(aggregate.argument)
    return case_when(tests[0] if len(tests) == 1 else binary(exp.And, *tests), value) if tests else value


def stage_aggregates(block: Block, select: Sql) -> Sql:
    """Put derived tables between the rows and the aggregates that need them. Returns the outermost SELECT."""
    aggregates = aggregates_of(block.plan.select)
    medians = [each for each in aggregates if each.function is q.Function.MEDIAN]
    repeated = [
        each for each in aggregates if each in block.plan.grains or (each in medians and each.distinct)
    ]
    if repeated:
        stage = Stage(block.source, select, block.statement)
        for aggregate in repeated:
            same = [*_group_keys(block), *_sameness(aggregate, block)]
            number = window(exp.RowNumber(), same, [block.statement.ordered(same[-1].copy())])
            block.once[aggregate] = binary(exp.EQ, stage.add(number, "occurrence"), 1)
        block.source, select = stage, stage.outer
    if block.setting.dialect in NATIVE_MEDIAN:
        for median in medians:
            block.prepared[median] = apply_function(
                median.function, _value(median, block), block.setting.dialect
            )
    elif medians:
        stage = Stage(block.source, select, block.statement)
        for median in medians:
            value = _value(median, block)
            in_middle = middle_rows(value, _group_keys(block), stage)
            block.prepared[median] = exp.Avg(this=case_when(in_middle, stage.add(value, "measured")))
        for aggregate in repeated:
            block.once[aggregate].set("this", stage.add(block.once[aggregate].this, "occurrence"))
        block.source, select = stage, stage.outer
    return select


def _group_keys(block: Block) -> list[Sql]:
    return [block.write(key) for key in block.plan.select.group_by]


def _sameness(aggregate: q.Aggregate, block: Block) -> list[Sql]:
    """Joined rows that agree in these are one row to the aggregate."""
    if aggregate.distinct and not isinstance(aggregate.argument, q.Rows):
        return [_value(aggregate, block)]
    tables = block.plan.grains[aggregate]
    same = [block.source.column(column) for table in tables for column in block.identity(table)]
    return [*same, case_when(block.write(aggregate.where), literal(1))] if aggregate.where else same


def middle_rows(value: Sql, partition: list[Sql], stage: Stage) -> Sql:
    """A test that picks the one or two rows in the middle of each partition, ordered by the value."""
    missing = case_when(is_null(value.copy()), literal(1))
    order = [stage.statement.ordered(value.copy())]
    place = stage.add(window(exp.RowNumber(), [*(key.copy() for key in partition), missing], order), "place")
    size = stage.add(window(exp.Count(this=value.copy()), partition), "size")
    return exp.Between(this=binary(exp.Mul, 2, place), low=size, high=binary(exp.Add, size.copy(), 2))
