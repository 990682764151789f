"""Every value that a grouped block shows has one value in each group, as all engines but SQLite demand."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of, parts
from sketchsql.query.rewrites.grain import fixed_in_groups
from sketchsql.query.walk import has_aggregate, named_tables, stored_columns
from sketchsql.query.writer.facts import aggregates_of, is_grouped, row_values
from sketchsql.query.writer.legal import grouping_keys
from sketchsql.query.writer.plan import Plan, Setting


def settle_loose_values(plan: Plan, setting: Setting) -> Plan:
    if not is_grouped(plan.select):
        return plan
    select = plan.select
    having = [part for part in parts(select.having) if has_aggregate(part)]
    where = all_of([select.where, *(part for part in parts(select.having) if part not in having)])
    select = replace(select, where=where, having=all_of(having))
    fixed = fixed_in_groups(plan, setting)

    def varies(expression: q.Expression) -> bool:
        values = () if expression in select.group_by else row_values(expression)
        return any(value not in select.group_by and named_tables(value)[0] not in fixed for value in values)

    shown = grouping_keys(setting.spelled_out(select.items))
    if any(map(varies, shown)):
        if listing := _rows_of_chosen_groups(select):
            return replace(plan, select=listing)
        select = _row_of_the_extreme(select)
    order_by = tuple(
        _by_group(key)
        if key.expression not in shown and varies(key.expression) and not has_aggregate(key)
        else key
        for key in select.order_by
    )
    tested = [value for part in having for value in row_values(part)]
    # A test of related rows reads its owner's keys.
    owners = [value.owner for value in tested if isinstance(value, q.Related)]
    read = (*(v for v in tested if not isinstance(v, q.Related)), *(key.expression for key in order_by))
    keys = (
        *select.group_by,
        *shown,
        *grouping_keys(read),
        *(c for t in owners for c in stored_columns(setting.schema.table(t))),
    )
    return replace(plan, select=replace(select, group_by=tuple(dict.fromkeys(keys)), order_by=order_by))


def _rows_of_chosen_groups(select: q.Select) -> q.Select | None:
    """Groups that only choose rows, as in "people in the commonest town", must not be split."""
    chooses = select.limit == q.Limit(1) if select.order_by else select.having and not select.limit
    if not chooses or len(select.group_by) != 1 or any(map(has_aggregate, select.items)):
        return None
    groups = replace(select, items=select.group_by, distinct=False)
    where = all_of([select.where, q.InQuery(select.group_by[0], groups)])
    return q.Select(select.items, where, distinct=True, tables=select.tables)


def _row_of_the_extreme(select: q.Select) -> q.Select:
    """A name beside a lone `max` is that of the row that has it, as SQLite reads it."""
    aggregates = aggregates_of(select)
    if len(aggregates) != 1 or aggregates[0].function not in (q.Function.MIN, q.Function.MAX):
        return select
    per = select.group_by[0] if select.group_by else None
    if (
        select.order_by
        or select.limit
        or len(select.group_by) > 1
        or not isinstance(per, q.Column | q.DateBucket | q.DatePart | None)
    ):
        return select
    key = q.SortKey(aggregates[0], descending=aggregates[0].function is q.Function.MAX)
    return replace(select, order_by=(key,), limit=q.Limit(1, per))


def _by_group(key: q.SortKey) -> q.SortKey:
    """A group takes the place of its first row."""
    return replace(
        key, expression=q.Aggregate(q.Function.MAX if key.descending else q.Function.MIN, key.expression)
    )
