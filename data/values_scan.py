"""Reading the distinct values of a source's columns, within limits of size and time."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from sqlglot import exp

from sketchsql.data.database import Database
from sketchsql.data.errors import QueryFailed
from sketchsql.data.schema import Column, ColumnType, Table

Value = str | int | float
LONGEST_CELL = 250


@dataclass(frozen=True)
class Limits:
    small_table: int = 5_000
    """Rows. A table within this is read by one query; a larger one takes a query for each column."""
    texts_per_column: int = 2_000_000
    numbers_per_column: int = 2_000
    values: int = 3_000_000
    seconds: float = 40.0


@dataclass(frozen=True)
class ColumnValues:
    table: str
    column: str
    values: list[Value]
    complete: bool


def table_reference(table: Table) -> exp.Table:
    return exp.table_(table.stored_name or table.role_of or table.name, db=table.namespace, quoted=True)


def is_indexed(column: Column) -> bool:
    return column.type in (ColumnType.TEXT, ColumnType.NUMBER) and column.definition is None


def scan(database: Database, tables: Iterable[Table], limits: Limits) -> Iterator[ColumnValues]:
    """The values of each text and number column. Small tables come first, so that limits cut only large ones."""
    deadline = time.monotonic() + limits.seconds
    room = limits.values
    large: list[tuple[Table, Column, ColumnValues]] = []

    def read(
        table: Table, columns: list[Column], most: int, *, distinct: bool
    ) -> list[tuple[object, ...]] | None:
        if (seconds := deadline - time.monotonic()) <= 0 or most <= 0:
            return None
        # Writing this through a sqlglot tree would take longer than running it, on a schema of many tables.
        names = ", ".join(_quoted(column.name, database.dialect) for column in columns)
        source = table_reference(table).sql(database.dialect)
        sql = f"SELECT {'DISTINCT ' * distinct}{names} FROM {source} LIMIT {most + 1}"
        try:
            return database.run(sql, timeout=seconds).rows
        except (
            QueryFailed
        ):  # a broken view, no permission or no time: such values are looked up when asked for
            return None

    for table in sorted(tables, key=lambda table: table.is_view):
        columns = [column for column in table.columns if is_indexed(column)]
        rows = read(table, columns, min(limits.small_table, room), distinct=False) if columns else None
        if rows is None:
            continue
        whole = len(rows) <= min(limits.small_table, room)
        for position, column in enumerate(columns):
            found = _values(table, column, {_plain(row[position]) for row in rows}, complete=whole)
            if whole or (column.type is ColumnType.NUMBER and len(found.values) > limits.numbers_per_column):
                room -= len(found.values)
                yield found
            else:
                large.append((table, column, found))

    # Columns of few values first: they are cheap to keep, and questions name them most.
    large.sort(key=lambda item: (item[0].is_view, item[1].type is ColumnType.NUMBER, len(item[2].values)))
    for table, column, found in large:
        most = min(
            room, limits.texts_per_column if column.type is ColumnType.TEXT else limits.numbers_per_column
        )
        if (rows := read(table, [column], most, distinct=True)) is not None:
            found = _values(table, column, {_plain(row[0]) for row in rows}, complete=len(rows) <= most)
            del rows
        room -= len(found.values)
        yield found


def _quoted(name: str, dialect: str) -> str:
    quote = "`" if dialect in ("mysql", "sqlite") else '"'
    return quote + name.replace(quote, quote * 2) + quote


def _plain(cell: object) -> Value | None:
    if isinstance(cell, str | int):
        return cell if isinstance(cell, str) or abs(cell) < 2**63 else None
    if isinstance(cell, float | Decimal) and math.isfinite(number := float(cell)):
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return None if cell is None or isinstance(cell, bytes | memoryview | list | dict) else str(cell)


def _values(table: Table, column: Column, cells: set[Value | None], *, complete: bool) -> ColumnValues:
    cells.discard(None)
    kept = [
        cell
        for cell in cells
        if cell is not None and not (isinstance(cell, str) and len(cell) > LONGEST_CELL)
    ]
    return ColumnValues(table.name, column.name, kept, complete and len(kept) == len(cells))
