"""Corrects declared types from a bounded sample of each table's first and last rows.

`unique` and `nullable` stay as declared: a sample cannot promise either, and joins rely on both.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sketchsql.data import cells, date_forms
from sketchsql.data.database import Database, Row
from sketchsql.data.errors import QueryFailed
from sketchsql.data.quoting import quote, quote_table
from sketchsql.data.schema import Column, ColumnType, Schema, Table

GLANCE_ROWS = 24
"""Enough to see that most columns are what they claim to be."""
CELL_BUDGET = 2_000_000
"""Shared among all columns, to set how many rows a closer look covers."""
MIN_ROWS, MAX_ROWS = 100, 50_000
MAX_DISTINCT = 400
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
    tables, notes = [], list[str]()
    for table in schema.tables:
        with suppress(QueryFailed):  # a slow view, or a table that this user may not read, stays as declared
            table = _refine_table(_Sampler(database, table, depth), keys, notes)
        tables.append(table)
    return replace(schema, tables=tuple(tables)), notes


@dataclass(frozen=True)
class _Sampler:
    database: Database
    table: Table
    depth: int

    def glance(self, columns: list[Column]) -> list[Row]:
        return self._run(f"SELECT {self._names(columns)} FROM {self._source} LIMIT {GLANCE_ROWS}")

    def extremes(self, function: str, columns: list[Column]) -> Row:
        each = ", ".join(f"{function}({self._names([column])})" for column in columns)
        return self._run(f"SELECT {each} FROM {self._window(columns)}")[0]

    def distinct(self, column: Column) -> list[Any]:
        name = self._names([column])
        sql = f"SELECT DISTINCT {name} FROM {self._window([column])} WHERE {name} IS NOT NULL"
        found = [cell for (cell,) in self._run(f"{sql} LIMIT {MAX_DISTINCT}")]
        if len(found) == MAX_DISTINCT:  # '' and 'n/a' sort to the two ends
            found += (*self.extremes("min", [column]), *self.extremes("max", [column]))
        return found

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


def _refine_table(sampler: _Sampler, keys: set[tuple[str, str]], notes: list[str]) -> Table:
    table, loosely_typed = sampler.table, sampler.database.dialect == "sqlite"
    doubtful = [column for column in table.columns if _may_differ(column, loosely_typed)]
    if not doubtful or not (rows := sampler.glance(doubtful)):
        return table
    many_rows = len(rows) == GLANCE_ROWS
    seen = {column.name: list(cells_) for column, *cells_ in zip(doubtful, *rows, strict=True)}
    numeric = [column for column in doubtful if column.type is ColumnType.NUMBER]
    if loosely_typed and many_rows and numeric:  # SQLite sorts text above numbers, so max() finds any
        for column, largest in zip(numeric, sampler.extremes("max", numeric), strict=True):
            seen[column.name].append(largest)

    def judge(column: Column) -> Column:
        seen[column.name] = [cell for cell in dict.fromkeys(seen[column.name]) if cell is not None]
        is_key = (table.name, column.name) in keys
        return cells.judge(column, seen[column.name], is_key=is_key, many_rows=many_rows)

    judged = {}
    for column in doubtful:
        judged[column.name] = judge(column)
        if many_rows and (judged[column.name] != column or _says_little(seen[column.name])):
            seen[column.name] += sampler.distinct(column)
            judged[column.name] = judge(column)
    elsewhere = [column.date_format for column in judged.values() if column.date_format]
    for name, column in judged.items():
        if column.type is ColumnType.TEXT and not cells.names_a_code(name):
            judged[name] = _settle_day_and_month(sampler, column, seen[name], elsewhere, notes)
    return replace(table, columns=tuple(judged.get(column.name, column) for column in table.columns))


def _may_differ(column: Column, loosely_typed: bool) -> bool:
    if loosely_typed:
        return column.type is not ColumnType.OTHER
    declared = column.declared_type.lower()
    if column.type is ColumnType.NUMBER:
        return "int" in declared
    return column.type is ColumnType.TEXT and any(word in declared for word in ("char", "text", "enum"))


def _says_little(seen: list[Any]) -> bool:
    return all(isinstance(cell, str) and cell.strip().lower() in cells.PLACEHOLDERS for cell in seen)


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
