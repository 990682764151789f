"""SQL that gives the rows a person means, on any engine."""

from __future__ import annotations

from datetime import date

from sketchsql.join import KeyGraph
from sketchsql.query import tree as q
from sketchsql.query.calendar import DEFAULT_CALENDAR, Calendar
from sketchsql.query.named import expand
from sketchsql.query.rewrites.aggregates_before_in import wrap_aggregates_before_in
from sketchsql.query.rewrites.closed_types import compare_closed_types_as_text
from sketchsql.query.rewrites.division import divide_exactly
from sketchsql.query.rewrites.empty_groups import drop_unwanted_empty_groups, include_empty_groups
from sketchsql.query.rewrites.empty_sums import sum_nothing_to_zero
from sketchsql.query.rewrites.exclusions import exclude_despite_nulls
from sketchsql.query.rewrites.loose_values import settle_loose_values
from sketchsql.query.rewrites.many_values import compare_with_all_values
from sketchsql.query.rewrites.missing_values import (
    count_blank_as_missing,
    rank_known_values_only,
    sort_missing_last,
)
from sketchsql.query.rewrites.namesakes import compare_things_not_names, group_by_identity
from sketchsql.query.rewrites.optional_joins import keep_unmatched_rows, reject_made_up_rows
from sketchsql.query.rewrites.repeated_rows import take_rows_once
from sketchsql.query.rewrites.roles import keep_rows_that_play_the_role
from sketchsql.query.rewrites.rollups import aggregate_before_joining
from sketchsql.query.rewrites.semi_joins import filter_without_joining
from sketchsql.query.rewrites.separate_totals import separate_totals
from sketchsql.query.rewrites.spellings import match_all_spellings
from sketchsql.query.rewrites.starting_table import choose_starting_table
from sketchsql.query.rewrites.stored_cells import list_cells_as_stored
from sketchsql.query.rewrites.stored_dates import read_stored_dates
from sketchsql.query.rewrites.stored_numbers import read_stored_numbers
from sketchsql.query.rewrites.text_matching import match_text_in_any_case
from sketchsql.query.rewrites.ties import keep_ties
from sketchsql.query.rewrites.time_order import order_by_time
from sketchsql.query.rewrites.time_zones import use_one_time_zone
from sketchsql.query.rewrites.whole_periods import widen_to_periods
from sketchsql.query.writer.plan import Setting
from sketchsql.query.writer.statement import write_statement

NODE_REWRITES = (
    compare_things_not_names,
    widen_to_periods,
    match_all_spellings,
    compare_with_all_values,
    drop_unwanted_empty_groups,
)
PLAN_REWRITES = (
    group_by_identity,
    settle_loose_values,
    group_by_identity,  # again, for the names that have just become grouping keys
    separate_totals,
    choose_starting_table,
    keep_rows_that_play_the_role,
    filter_without_joining,
    include_empty_groups,
    keep_unmatched_rows,
    rank_known_values_only,
    aggregate_before_joining,
    take_rows_once,
    keep_ties,
    order_by_time,
    list_cells_as_stored,
)
SQL_REWRITES = (
    read_stored_numbers,
    read_stored_dates,
    use_one_time_zone,
    divide_exactly,
    sum_nothing_to_zero,
    match_text_in_any_case,
    compare_closed_types_as_text,
    exclude_despite_nulls,
    wrap_aggregates_before_in,
    count_blank_as_missing,
    reject_made_up_rows,
    sort_missing_last,
)


def safe_sql(
    query: q.Query,
    graph: KeyGraph,
    dialect: str,
    calendar: Calendar = DEFAULT_CALENDAR,
    today: date | None = None,
) -> str:
    """The query in one of sqlglot's dialects, with the guarantees that docs/sql.md lists."""
    setting = Setting(graph, dialect, calendar, NODE_REWRITES, PLAN_REWRITES, SQL_REWRITES)
    return write_statement(expand(query, graph, today, dialect), setting)
