"""Corrects declared types from a bounded sample of each table's first and last rows.

`unique` and `nullable` stay as declared: a sample cannot promise either, and joins rely on both.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sketchsql.data import cells, date_forms
from sketchsql.data.database import Database, Row
from sketchsql.data.errors import QueryFailed
from sketchsql.data.findings import Findings
from sketchsql.data.quoting import quote, quote_table
from sketchsql.data.schema import Column, ColumnType, Schema, Table

GLANCE_ROWS = 24
"""Enough to see that most columns are what they claim to be."""
CELL_BUDGET = 2_000_000
"""Shared among all columns, to set how many rows a closer look covers."""
MIN_ROWS, MAX_ROWS = 100, 50_000
MAX_DISTINCT = 400
QUICK_WIDTH = 300
"""Up to this many columns, sampling again is as quick as remembering."""
RULES_VERSION = 1
"""Raise it when cells come to be judged differently, so that remembered types are worked out again."""
TABLE_SECONDS, VIEW_SECONDS = 5.0, 1.0


def refine_types(database: Database, schema: Schema) -> tuple[Schema, list[str]]:
    """The schema with its types corrected, and notes on dates that could be read in two ways."""
    width = sum(len(table.columns) for table in schema.tables)
    depth = max(MIN_ROWS, min(MAX_ROWS, CELL_BUDGET // max(width, 1)))
    keys = {(table.name, name) for table in schema.tables for name in table.primary_key}
    for key in schema.foreign_keys:
        keys |= {(key.table, name) for name in key.columns} | {
            (key.target, name) for name in key.target_columns
        }
    is_slow = width > QUICK_WIDTH or any(table.is_view for table in schema.tables)
    findings = Findings(database, "types")
    tables, notes = [], []
    for table in schema.tables:
        key_columns = [column.name for column in table.columns if (table.name, column.name) in keys]
        examine = partial(_examine, _Sampler(database, table, depth), key_columns)
        if is_slow:
            declared = [(column.name, column.declared_type) for column in table.columns]
            check = (RULES_VERSION, table.name, declared, key_columns, date_forms.chosen_order())
            outcome = findings.recall(str(check), examine)
        else:
            outcome = examine()
        changes, table_notes = outcome or ({}, [])
        columns = (_changed(c, changes[c.name]) if c.name in changes else c for c in table.columns)
        tables.append(replace(table, columns=tuple(columns)))
        notes += table_notes
    findings.save()
    return replace(schema, tables=tuple(tables)), notes


def _examine(sampler: _Sampler, keys: list[str]) -> tuple[dict[str, dict[str, Any]], list[str]] | None:
    """The fields that change in each column, and notes. What cannot be sampled stays as declared."""
    notes: list[str] = []
    try:
        judged = _judge_columns(sampler, keys, notes)
    except QueryFailed:
        return ({}, []) if sampler.table.is_view else None  # a slow view is not waited for in every process
    changes = {
        old.name: {field: value for field, value in vars(new).items() if value != getattr(old, field)}
        for old in sampler.table.columns
        if (new := judged.get(old.name, old)) != old
    }
    return changes, notes


def _changed(column: Column, fields: dict[str, Any]) -> Column:
    """JSON may have turned the type into text, and tuples into lists."""
    restored: dict[str, Any] = {"type": ColumnType(fields.get("type", column.type))}
    if spellings := fields.get("flag_values"):
        restored["flag_values"] = tuple(map(tuple, spellings))
    return replace(column, **fields | restored)


@dataclass(frozen=True)
class _Sampler:
    database: Database
    table: Table
    depth: int

    def glance(self, columns: list[Column]) -> list[Row]:
        return self._run(f"SELECT {self._names(columns)} FROM {self._source} LIMIT {GLANCE_ROWS}")

    def extremes(self, columns: list[Column]) -> tuple[Row, Row]:
        """The least and the greatest cells, which is where '' and 'n/a' sort."""
        each = ", ".join(f"min({name}), max({name})" for name in (self._names([c]) for c in columns))
        [row] = self._run(f"SELECT {each} FROM {self._window(columns)}")
        return row[::2], row[1::2]

    def distinct(self, column: Column) -> list[Any]:
        name = self._names([column])
        sql = f"SELECT DISTINCT {name} FROM {self._window([column])} WHERE {name} IS NOT NULL"
        return [cell for (cell,) in self._run(f"{sql} LIMIT {MAX_DISTINCT}")]

    def one_cell_a_day(self, column: Column) -> list[Any]:
        """From the whole table, since its first rows may all fall before the 13th of a month."""
        name = self._names([column])
        sql = f"SELECT min({name}) FROM {self._source} GROUP BY substr({name}, 1, 5) LIMIT {MAX_DISTINCT}"
        with suppress(QueryFailed):
            return [cell for (cell,) in self._run(sql)]
        return []

    @property
    def _source(self) -> str:
        return quote_table(self.table, self.database.dialect)

    def _names(self, columns: Iterable[Column]) -> str:
        return ", ".join(quote(column.name, self.database.dialect) for column in columns)

    def _window(self, columns: list[Column]) -> str:
        select = f"SELECT {self._names(columns)} FROM {self._source}"
        order = [quote(name, self.database.dialect) for name in self.table.primary_key]
        if not order and self.database.dialect == "sqlite" and not self.table.is_view:
            order = ["_rowid_"]
        if not order:
            return f"({select} LIMIT {self.depth}) AS cells"
        first = f"SELECT * FROM ({select} LIMIT {self.depth // 2}) AS head"
        last = (
            f"SELECT * FROM ({select} ORDER BY {' DESC, '.join(order)} DESC LIMIT {self.depth // 2}) AS tail"
        )
        return f"({first} UNION ALL {last}) AS cells"

    def _run(self, sql: str) -> list[Row]:
        return self.database.run(sql, timeout=VIEW_SECONDS if self.table.is_view else TABLE_SECONDS).rows


def _judge_columns(sampler: _Sampler, keys: list[str], notes: list[str]) -> dict[str, Column]:
    loosely_typed = sampler.database.dialect == "sqlite"
    doubtful = [column for column in sampler.table.columns if _may_differ(column, loosely_typed)]
    if not doubtful or not (rows := sampler.glance(doubtful)):
        return {}
    many_rows = len(rows) == GLANCE_ROWS
    if many_rows:
        rows += sampler.extremes(doubtful)
    judged, seen = {}, {}
    for column, *found in zip(doubtful, *rows, strict=True):
        judge = partial(cells.judge, column, is_key=column.name in keys, many_rows=many_rows)
        verdict = judge(distinct := _distinct(found))
        if many_rows and _needs_a_closer_look(column, verdict, distinct, sampler.depth):
            verdict = judge(distinct := _distinct(found + sampler.distinct(column)))
        judged[column.name], seen[column.name] = verdict, distinct
    elsewhere = [column.date_format for column in judged.values() if column.date_format]
    for name, column in judged.items():
        if column.type is ColumnType.TEXT and not cells.names_a_code(name):
            judged[name] = _settle_day_and_month(sampler, column, seen[name], elsewhere, notes)
    return judged


def _distinct(found: list[Any]) -> list[Any]:
    return [cell for cell in dict.fromkeys(found) if cell is not None]


def _needs_a_closer_look(declared: Column, verdict: Column, seen: list[Any], depth: int) -> bool:
    if depth == MIN_ROWS and verdict.type.is_temporal:  # on a very wide schema, it would add little
        return False
    if verdict.type is ColumnType.TEXT:  # one stray cell must not hide a column of numbers or dates
        texts = _texts(seen)
        return declared != verdict or len(texts) < 3 or all(text[0].isdigit() for text in texts[:3])
    return declared != verdict


def _may_differ(column: Column, loosely_typed: bool) -> bool:
    if loosely_typed:
        return column.type is not ColumnType.OTHER
    declared = column.declared_type.lower()
    if column.type is ColumnType.NUMBER:
        return "int" in declared
    return column.type is ColumnType.TEXT and any(word in declared for word in ("char", "text", "enum"))


def _settle_day_and_month(
    sampler: _Sampler, column: Column, seen: list[Any], elsewhere: list[str], notes: list[str]
) -> Column:
    if not (texts := _texts(seen)) or not date_forms.is_ambiguous(cells.fitting_date_patterns(texts)):
        return column
    patterns = cells.fitting_date_patterns(texts + _texts(sampler.one_cell_a_day(column)))
    if settled := date_forms.settle_order(patterns, elsewhere):
        return cells.with_date_pattern(column, settled[0])
    notes.append(f"{sampler.table.name}.{column.name} is read as text: {date_forms.ambiguity(texts[0])}")
    return column


def _texts(seen: list[Any]) -> list[str]:
    stripped = (cell.strip() for cell in seen if isinstance(cell, str))
    return [text for text in stripped if text.lower() not in cells.PLACEHOLDERS]
