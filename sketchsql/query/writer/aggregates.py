"""Aggregates, including those that need a look at the rows first: medians, and rows taken only once."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlglot import exp

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.query.writer.facts import aggregates_of
from sketchsql.query.writer.sources import Stage
from sketchsql.query.writer.syntax import (
    Sql,
    binary,
    case_when,
    cast,
    chain,
    is_null,
    literal,
    or_else,
    unless_equal,
    window,
)

if TYPE_CHECKING:
    from sketchsql.query.writer.block import Block

NATIVE_MEDIAN = frozenset({"postgres", "duckdb", "snowflake", "oracle", "databricks"})
NULL_FOR_ZERO_DIVISOR = frozenset({"sqlite", "mysql"})  # and MariaDB mistakes NULLIF of a count in HAVING
_EXACT_AVERAGE = frozenset({"sqlite", "postgres", "duckdb"})
_FUNCTIONS: dict[q.Function, type[Sql]] = {
    q.Function.COUNT: exp.Count,
    q.Function.SUM: exp.Sum,
    q.Function.AVG: exp.Avg,
    q.Function.MIN: exp.Min,
    q.Function.MAX: exp.Max,
    q.Function.MEDIAN: exp.Median,
}


def apply_function(function: q.Function, value: Sql, dialect: str, distinct: bool = False) -> Sql:
    if function is q.Function.MEDIAN and dialect == "postgres":
        order = exp.Order(expressions=[exp.Ordered(this=value, nulls_first=False)])
        return exp.WithinGroup(this=exp.PercentileCont(this=literal(0.5)), expression=order)
    if function is q.Function.MEDIAN or (function is q.Function.AVG and dialect not in _EXACT_AVERAGE):
        value = cast(value, "DOUBLE")  # or the result is rounded to the scale of its input
    return _FUNCTIONS[function](this=exp.Distinct(expressions=[value]) if distinct else value)


def write_aggregate(aggregate: q.Aggregate, block: Block) -> Sql:
    plan, function = block.plan, aggregate.function
    if aggregate in plan.apart:
        return exp.Subquery(this=block.statement.write_plan(plan.apart[aggregate]))
    if aggregate in block.prepared:
        return block.prepared[aggregate].copy()
    if aggregate in plan.counted_by:
        key = block.source.column(plan.counted_by[aggregate])
        key = case_when(block.write(aggregate.where), key) if aggregate.where else key
        return apply_function(function, key, block.setting.dialect, distinct=True)
    for table, rollup in plan.rollups.items():
        if aggregate in rollup.parts:
            names = dict(
                zip(rollup.plan.select.items, block.statement.rollup_names(rollup.plan), strict=True)
            )
            parts = [block.source.column(q.Column(table, names[part])) for part in rollup.parts[aggregate]]
            return _combined(function, parts, block.setting.dialect)
    distinct = (
        aggregate.distinct
        and function is not q.Function.MEDIAN
        and not isinstance(aggregate.argument, q.Rows)
    )
    return apply_function(function, _value(aggregate, block), block.setting.dialect, distinct)


def _combined(function: q.Function, parts: list[Sql], dialect: str) -> Sql:
    """An aggregate, from the partial ones of a rollup."""
    if function is q.Function.AVG:
        total, count = (exp.Sum(this=part) for part in parts)
        return binary(
            exp.Div,
            cast(total, "DOUBLE"),
            count if dialect in NULL_FOR_ZERO_DIVISOR else unless_equal(count, 0),
        )
    if function is q.Function.COUNT:
        counted = or_else(exp.Sum(this=parts[0]), 0)
        return counted if dialect == "sqlite" else cast(counted, "BIGINT")
    return apply_function(function, parts[0], dialect)


def _value(aggregate: q.Aggregate, block: Block) -> Sql:
    """What the aggregate takes from each row: NULL from one that does not count."""
    argument, setting = aggregate.argument, block.setting
    tests = [block.write(aggregate.where)] if aggregate.where else []
    tests += [block.once[aggregate].copy()] if aggregate in block.once else []
    if isinstance(argument, q.Rows):
        value = block.row_marker(argument.table) or (literal(1) if tests else exp.Star())
    elif (
        aggregate.function is not q.Function.COUNT
        and setting.type_of(argument) is ColumnType.BOOLEAN
        and not setting.spider_form
    ):
        yes, no = (
            block.write(q.Comparison(argument, q.Comparator.EQ, q.Flag(flag))) for flag in (True, False)
        )
        value = exp.Case(ifs=[exp.If(this=yes, true=literal(1)), exp.If(this=no, true=literal(0))])
    else:
        value = block.write(argument)
    return case_when(chain(exp.And, tests), value) if tests else value


def stage_aggregates(block: Block, select: Sql) -> Sql:
    """Put derived tables between the rows and the aggregates that need them. Returns the outermost SELECT."""
    medians = [each for each in aggregates_of(block.plan.select) if each.function is q.Function.MEDIAN]
    repeated = [*block.plan.grains, *(median for median in medians if median.distinct)]
    if repeated:
        stage = Stage(block.source, select, block.statement)
        for aggregate in repeated:
            same = [*_group_keys(block), *_sameness(aggregate, block)]
            number = window(exp.RowNumber(), same, [block.statement.ordered(same[-1].copy())])
            block.once[aggregate] = binary(exp.EQ, stage.add(number, "occurrence"), 1)
        block.source, select = stage, stage.outer
    if medians and block.setting.dialect not in NATIVE_MEDIAN:
        stage = Stage(block.source, select, block.statement)
        for median in medians:
            value = _value(median, block)
            in_middle = middle_rows(value, _group_keys(block), stage)
            middle = case_when(in_middle, stage.add(value, "measured"))
            block.prepared[median] = apply_function(q.Function.AVG, middle, block.setting.dialect)
        for test in block.once.values():
            test.set("this", stage.add(test.this, "occurrence"))
        block.source, select = stage, stage.outer
    return select


def _group_keys(block: Block) -> list[Sql]:
    return [block.write(key) for key in block.plan.select.group_by]


def _sameness(aggregate: q.Aggregate, block: Block) -> list[Sql]:
    """Joined rows that agree in these are one row to the aggregate."""
    if aggregate not in block.plan.grains:
        return [_value(aggregate, block)]
    same = block.row_keys(block.plan.grains[aggregate])
    return [*same, case_when(block.write(aggregate.where), literal(1))] if aggregate.where else same


def middle_rows(value: Sql, partition: list[Sql], stage: Stage) -> Sql:
    """A test that picks the one or two rows in the middle of each partition, ordered by the value."""
    missing = case_when(is_null(value.copy()), literal(1))
    order = [stage.statement.ordered(value.copy())]
    place = stage.add(window(exp.RowNumber(), [*(key.copy() for key in partition), missing], order), "place")
    size = stage.add(window(exp.Count(this=value.copy()), partition), "size")
    return exp.Between(this=binary(exp.Mul, 2, place), low=size, high=binary(exp.Add, size.copy(), 2))
